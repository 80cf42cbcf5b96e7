package templates

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/schema"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/plugin"
	"github.com/sitedesk/sitedesk-account/internal/specialist"
)

// contentMember is the member of Files that stands for a plugin's content, and holds its digest.
const contentMember = ".content"

// refusedContent takes the place of the digest of content that has a fault. Only LoadRows gives such a platform.
const refusedContent = "refused"

func contentPath(name string) string { return path.Join(pluginsDir, name, contentMember) }

// contents are the plugins of a platform that are in Claude Code's layout.
type contents struct {
	sound  []*plugin.Content // by name; none for a stored release
	faults []error
}

// pluginFolder is where one plugin's files are read from.
type pluginFolder struct {
	name  string
	shown string // its path in messages
	tree  fs.FS
}

// readContents adds the content of a directory's plugins to its files.
func (l *loader) readContents(files Files, resolved string) contents {
	var folders []pluginFolder
	for _, name := range pluginNames(files) {
		// A link to the plugin is resolved once, so that swapping it cannot mix two versions.
		dir, err := filepath.EvalSymlinks(filepath.Join(resolved, pluginsDir, name))
		if err != nil {
			continue
		}
		folder := pluginFolder{name, filepath.Join(l.dir, pluginsDir, name), os.DirFS(dir)}
		if plugin.HasContent(folder.tree) {
			folders = append(folders, folder)
		} else {
			l.warnings = append(l.warnings, plugin.Misnamed(folder.shown, folder.tree)...)
		}
	}
	c := l.seal(folders)
	l.faults = append(l.faults, c.faults...)
	for _, folder := range folders {
		files[contentPath(folder.name)] = refusedContent
	}
	for _, content := range c.sound {
		files[contentPath(content.Name)] = content.Digest
	}
	return c
}

// readBuiltInContents is readContents for the built-in platform.
func (l *loader) readBuiltInContents(files Files, tree fs.FS) contents {
	var folders []pluginFolder
	for _, name := range pluginNames(files) {
		dir := path.Join(pluginsDir, name)
		if sub, err := fs.Sub(tree, dir); err == nil && plugin.HasContent(sub) {
			folders = append(folders, pluginFolder{name, builtIn + dir, sub})
		}
	}
	c := l.seal(folders)
	l.faults = append(l.faults, c.faults...)
	for _, content := range c.sound {
		files[builtIn+contentPath(content.Name)] = content.Digest
	}
	return c
}

// seal lists every folder before it reads any file, so that a platform over a limit is refused at once.
func (l *loader) seal(folders []pluginFolder) (c contents) {
	var budget plugin.Budget
	var listed []*plugin.Content
	for _, folder := range folders {
		content, err := plugin.List(folder.name, folder.shown, folder.tree, &budget)
		if err == nil {
			listed = append(listed, content)
			continue
		}
		c.faults = append(c.faults, err)
		if errors.Is(err, plugin.ErrTooLarge) {
			return c
		}
	}
	readings := make([]reading, len(listed))
	plugin.InParallel(len(listed), func(i int) { readings[i] = readPlugin(listed[i]) })
	namespaces := map[string]string{specialist.TopDir: "the account's specialists"}
	for i, r := range readings {
		if r.parts != nil {
			r.faults = append(r.faults, checkNamespace(r.parts, namespaces)...)
		}
		c.faults, l.warnings = append(c.faults, r.faults...), append(l.warnings, r.warnings...)
		if len(r.faults) == 0 {
			c.sound = append(c.sound, listed[i])
		}
	}
	return c
}

// reading is what was found in one plugin. It has no parts if its files could not be sealed.
type reading struct {
	parts            *plugin.Parts
	faults, warnings []error
}

func readPlugin(content *plugin.Content) (r reading) {
	r.faults = content.Seal()
	if len(r.faults) == 0 {
		r.parts = content.Parts()
		r.faults, r.warnings = r.parts.Lint()
	}
	return r
}

// checkNamespace refuses a name under which Claude Code would load only one of two plugins.
func checkNamespace(parts *plugin.Parts, taken map[string]string) []error {
	fault := &text.Error{File: parts.Dir, Cure: "rename its folder"}
	if parts.Namespace != parts.Name {
		fault.File, fault.Cure = parts.Path(plugin.ManifestFile), `change its "name"`
	}
	key := strings.ToLower(parts.Namespace)
	other, isTaken := taken[key]
	why := schema.CheckName(parts.Namespace)
	switch {
	case isTaken:
		fault.Cause = fmt.Sprintf("the name %q is taken by %s", parts.Namespace, other)
	case why != "":
		fault.Cause = fmt.Sprintf("%q cannot be a plugin's name: %s", parts.Namespace, why)
	case strings.ContainsAny(parts.Namespace, " :@"):
		fault.Cause = fmt.Sprintf("%q cannot be a plugin's name: it holds a space, a colon or an @", parts.Namespace)
	default:
		taken[key] = fmt.Sprintf("the plugin in %s/%s", pluginsDir, parts.Name)
		return nil
	}
	return []error{fault}
}

// Contents returns the plugins' content that the platform has at hand. A stored release has none.
func (p *Platform) Contents() []*plugin.Content { return p.contents.sound }

// WithContents returns a stored release with the content of its plugins, for Compare and Diff.
func (p *Platform) WithContents(all []*plugin.Content) *Platform {
	with := *p
	with.contents = contents{sound: all}
	return &with
}

// contentFiles gives the files and links of all plugins, by their path in the platform.
func (p *Platform) contentFiles() map[string]contentFile {
	files := map[string]contentFile{}
	for _, content := range p.contents.sound {
		for _, e := range content.Entries {
			if e.Kind != plugin.Folder {
				files[path.Join(pluginsDir, content.Name, e.Path)] = contentFile{e, content}
			}
		}
	}
	return files
}

type contentFile struct {
	plugin.Entry
	in *plugin.Content
}

// withoutDigests returns the files that a platform directory holds.
func withoutDigests(files Files) Files {
	plain := files.Plain()
	maps.DeleteFunc(plain, func(name, _ string) bool {
		return strings.HasPrefix(name, pluginsDir+"/") && path.Base(name) == contentMember
	})
	return plain
}
