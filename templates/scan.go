package templates

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/sitedesk/sitedesk-account/internal/fileio"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/specialist"
)

// maxDepth bounds the walk below templates/, where a link may lead in a circle.
const maxDepth = 12

// scan takes the files that the tool uses from a tree.
func (l *loader) scan(tree fs.FS) Files {
	s := scanner{l, tree, Files{}}
	for _, source := range requiredSources() {
		exists := s.read(s.sourceIn(source))
		if !exists && s.exists(path.Dir(source)) {
			l.refuse(source, "it is missing from its folder", cureCopy)
		}
	}
	s.read(releaseFile)
	s.read(tiersFile)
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

// walk takes the templates below a folder, and warns of every other file that nothing has read.
func (s scanner) walk(dir string) {
	for _, e := range s.list(dir) {
		name := dir + "/" + e.Name()
		info, err := fs.Stat(s.tree, name)
		isDir := err == nil && info.IsDir()
		source := name
		if !isDir {
			source = withoutSuffix(name)
		}
		if source != name && s.exists(source) {
			s.refuse(name, "there is also "+text.Printable(path.Base(source))+", and both would make one file", "remove one of the two")
		}
		_, taken := s.files[source]
		if taken || s.refused[name] {
			continue
		}
		kind := kindOfSource(source)
		switch {
		case isLeftover(e.Name()), e.Name()[0] == '.' && kind == nil && !isDir:
			s.passOver(name)
		case isSystemFault(err):
			s.fail(name, fileio.Fault(name, "read", errors.Unwrap(err)))
		case kind != nil && !kind.Verbatim:
			s.readListed(name)
		case isDir && strings.Count(name, "/") < maxDepth, holdsKind(name) && err == nil:
			s.walk(name)
		case kind != nil:
			s.readVerbatim(name, err == nil && info.Mode()&0o100 != 0)
		default:
			s.warn(name, &text.Error{Cause: "nothing reads it", Cure: cureUnread(name)})
		}
	}
}

// isSystemFault reports an error that says nothing about a file, such as one of I/O or of
// permissions. To go on without that file would make another release, which lacks it.
func isSystemFault(err error) bool {
	errno, ok := errors.AsType[unix.Errno](err)
	return ok && errno != unix.ENOENT && errno != unix.ELOOP
}

// holdsKind reports whether a path in a platform is the folder of a kind.
func holdsKind(dir string) bool {
	return slices.ContainsFunc(kinds, func(k *Kind) bool { return k.source == dir+"/" })
}

func (s scanner) exists(name string) bool {
	_, err := fs.Stat(s.tree, name)
	return err == nil
}

// readListed takes a text that its folder lists. It can still be missing, as a link that leads nowhere.
func (s scanner) readListed(name string) {
	if !s.read(name) {
		s.refuse(name, "it is missing from its folder", cureCopy)
	}
}

// readVerbatim takes a file whatever it holds.
func (s scanner) readVerbatim(name string, executable bool) {
	data, err := fs.ReadFile(s.tree, name)
	if isSystemFault(err) {
		s.fail(name, err)
		return
	}
	if err != nil {
		s.warn(name, &text.Error{Cause: "no account gets it (" + causeOf(err) + ")", Cure: "mend it, or remove it"})
		return
	}
	s.take(name, string(data))
	if executable {
		s.files.markExecutable(withoutSuffix(name))
	}
	if strings.EqualFold(name, adminSource) && !s.exists(path.Dir(adminSource)) {
		s.warn(name, &text.Error{
			Cause: "it is not taken for the admin agent's file",
			Cure:  "the nearest right name is " + adminSource,
		})
	}
}

// cureUnread suggests a right name for a file that nothing reads, if one is near.
func cureUnread(name string) string {
	stem, _, _ := strings.Cut(path.Base(name), ".")
	known := append(requiredSources(), releaseFile, tiersFile, specialist.PathIn(specialistsDir, stem))
	if near := text.Near(name, known); near != "" {
		return "the nearest right name is " + text.Printable(near)
	}
	return "move it below " + agentsDir + " for accounts to get it, or out of " + templatesDir
}

// read takes a file, and reports whether it exists.
func (s scanner) read(name string) bool {
	data, err := readText(s.tree, name)
	if errors.Is(err, fs.ErrNotExist) {
		return false
	}
	s.fail(name, err)
	if err == nil {
		s.take(name, data)
	}
	return true
}

// take adds a file. A template that takes values goes under the name of what it makes, with a mark.
func (s scanner) take(name, data string) {
	source := withoutSuffix(name)
	s.files[source] = data
	if source == name {
		return
	}
	if s.suffixed == nil {
		s.suffixed = map[string]bool{}
	}
	s.files[valuesMark+source], s.suffixed[source] = "", true
}

// sourceIn returns the name under which the tree has a template: with the suffix, or else without.
func (s scanner) sourceIn(source string) string {
	if !s.exists(source) && s.exists(source+valuesSuffix) {
		return source + valuesSuffix
	}
	return source
}

// withoutSuffix cuts valuesSuffix from the name of a template.
func withoutSuffix(name string) string {
	source := strings.TrimSuffix(name, valuesSuffix)
	if kindOfSource(source) == nil {
		return name
	}
	return source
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
