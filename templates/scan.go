package templates

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/specialist"
)

// maxDepth bounds the walk below templates/, where a link may lead in a circle.
const maxDepth = 12

// scan takes the files that the tool uses from a tree.
func (l *loader) scan(tree fs.FS) Files {
	s := scanner{l, tree, Files{}}
	for _, name := range parts {
		if _, err := fs.Stat(tree, path.Dir(name)); !s.read(name) && err == nil {
			l.refuse(name, "it is missing from its folder", cureCopy)
		}
	}
	s.read(releaseFile)
	for _, e := range s.list(specialistsDir) {
		if _, ok := specialist.NameOf(e.Name()); ok && !s.read(specialistsDir+"/"+e.Name()) { // a link that leads nowhere
			l.refuse(specialistsDir+"/"+e.Name(), "it is missing from its folder", cureCopy)
		}
	}
	for _, e := range s.list(pluginsDir) {
		if info, err := fs.Stat(tree, pluginsDir+"/"+e.Name()); e.Name()[0] != '.' && (err != nil || info.IsDir()) {
			s.plugin(e.Name())
		}
	}
	s.walk(templatesDir)
	return s.files
}

type scanner struct {
	*loader
	tree  fs.FS
	files Files
}

func (s scanner) plugin(name string) {
	dir := pluginsDir + "/" + name
	if s.read(ownedPath(name)) {
		return
	}
	s.files[dir+"/"] = ""
	entries, _ := fs.ReadDir(s.tree, dir)
	for _, e := range entries {
		if strings.HasPrefix(strings.ToLower(e.Name()), "own") {
			s.warn(dir+"/"+e.Name(), &text.Error{Cause: "nothing reads it", Cure: "the nearest right name is " + ownedPath(name)})
		}
	}
}

// walk takes the agents' files, and warns of every other file that nothing has read.
func (s scanner) walk(dir string) {
	entries, _ := fs.ReadDir(s.tree, dir)
	for _, e := range entries {
		name := dir + "/" + e.Name()
		if _, taken := s.files[name]; taken || s.refused[name] || isLeftover(e.Name()) {
			continue
		}
		switch info, err := fs.Stat(s.tree, name); {
		case err == nil && info.IsDir() && strings.Count(name, "/") < maxDepth:
			s.walk(name)
		case strings.HasPrefix(name, agentsDir+"/"):
			s.agentFile(name)
		default:
			s.warn(
				name,
				&text.Error{Cause: "nothing reads it", Cure: "the nearest right name is " + text.Printable(nearestPath(name))},
			)
		}
	}
}

// agentFile passes over what is no text, which cannot be merged.
func (s scanner) agentFile(name string) {
	data, err := readText(s.tree, name)
	if err != nil {
		s.warn(
			name,
			&text.Error{Cause: "no account gets it (" + causeOf(err) + ")", Cure: "only text is merged; move it out of " +
				agentsDir},
		)
		return
	}
	s.files[name] = data
	if _, err := fs.Stat(s.tree, path.Dir(AdminFile)); err != nil && strings.EqualFold(name, AdminFile) {
		s.warn(
			name,
			&text.Error{Cause: "it is not taken for the admin agent's file", Cure: "the nearest right name is " + AdminFile},
		)
	}
}

// isLeftover reports the files that editors and systems leave about.
func isLeftover(name string) bool {
	return name[0] == '.' || strings.HasPrefix(name, "~$") || strings.HasSuffix(name, "~") || name == "Thumbs.db" ||
		slices.Contains([]string{".bak", ".old", ".orig", ".rej"}, path.Ext(name))
}

func nearestPath(name string) string {
	stem, _, _ := strings.Cut(path.Base(name), ".")
	return text.Nearest(name, append([]string{releaseFile, specialist.PathIn(specialistsDir, stem)}, parts...))
}

// read takes a file, and reports whether it exists.
func (s scanner) read(name string) bool {
	data, err := readText(s.tree, name)
	if errors.Is(err, fs.ErrNotExist) {
		return false
	}
	s.fail(name, err)
	if err == nil {
		s.files[name] = data
	}
	return true
}

func readText(tree fs.FS, name string) (string, error) {
	raw, err := fs.ReadFile(tree, name)
	if err != nil {
		return "", err
	}
	decoded, _, err := text.Decode(string(raw))
	if err == nil && text.Blank(decoded) {
		err = &text.Error{Cause: "it is empty", Cure: cureCopy}
	}
	return string(raw), err
}

func (s scanner) list(dir string) []fs.DirEntry {
	if info, err := fs.Stat(s.tree, dir); err == nil && !info.IsDir() {
		s.refuse(dir, "it is not a directory", cureCopy)
		return nil
	}
	entries, err := fs.ReadDir(s.tree, dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		s.refuse(dir, "cannot list it: "+errors.Unwrap(err).Error(), "check its permissions")
	}
	return entries
}
