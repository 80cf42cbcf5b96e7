package templates

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plugin"
)

// findUnused returns the names outside templates/ that reach no account, each as high up as it can be given.
// A platform may well hold its own code and notes, so the warnings are only for what is plainly meant for agents.
func findUnused(dir string, p *Platform) (unused []string, warnings []error) {
	tree := os.DirFS(dir)
	note := func(name, cure string) {
		if cure == "" {
			unused = append(unused, filepath.Join(dir, name))
		} else {
			warnings = append(warnings, &text.Error{File: filepath.Join(dir, name), Cause: "no account gets it", Cure: cure})
		}
	}
	for _, name := range namesIn(tree, ".") {
		if name != templatesDir && name != pluginsDir && name != layout.GitDir {
			note(name, cureAtTop(tree, name))
		}
	}
	for _, name := range namesIn(tree, pluginsDir) {
		folder := path.Join(pluginsDir, name)
		info, err := fs.Stat(tree, folder)
		switch known := p.Plugin(name); {
		case known == nil:
			note(folder, "")
		case err != nil || !info.IsDir():
			note(folder, "it leads nowhere: mend the link, or "+cureCopy)
		case known.Content == "":
			for _, inner := range namesIn(tree, folder) {
				if inner != ownedFile {
					note(path.Join(folder, inner), cureNested(tree, path.Join(folder, inner)))
				}
			}
		}
	}
	return unused, warnings
}

func namesIn(tree fs.FS, dir string) (names []string) {
	entries, _ := fs.ReadDir(tree, dir) // The scan has reported a folder that it needs and cannot list.
	for _, e := range entries {
		names = append(names, e.Name())
	}
	return names
}

// cureAtTop says where a name at the platform's top belongs, if it is meant for agents.
func cureAtTop(tree fs.FS, name string) string {
	if near := text.Near(name, []string{templatesDir, pluginsDir}); near != "" && len(namesIn(tree, name)) > 0 {
		return "the nearest right name is " + near
	}
	// A repository's dot-names configure the agents of those who work on it.
	if slices.Contains([]string{"skills", "commands", "agents"}, name) && len(namesIn(tree, name)) > 0 {
		return "move it into a plugin's folder, as " + path.Join(pluginsDir, "NAME", name)
	}
	return ""
}

// cureNested is for a plugin that lies one folder too deep, as in a clone below plugins/.
func cureNested(tree fs.FS, name string) string {
	_, err := fs.Stat(tree, path.Join(name, plugin.ManifestFile))
	if err != nil || strings.HasPrefix(path.Base(name), ".") {
		return ""
	}
	return "it is a plugin inside another folder: move it to " + path.Join(pluginsDir, path.Base(name))
}
