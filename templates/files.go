package templates

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/settings"
)

// Paths in a platform directory.
const (
	templatesDir   = "templates"
	agentsDir      = templatesDir + "/agents"
	specialistsDir = templatesDir + "/specialists/agents"
	pluginsDir     = "plugins"

	schemaSource   = templatesDir + "/account-schema/SCHEMA.md"
	adminSource    = agentsDir + "/admin/AGENTS.md"
	contractSource = templatesDir + "/settings/" + settings.ContractFile
	defaultsSource = templatesDir + "/settings/" + settings.DefaultsFile
	releaseFile    = templatesDir + "/release.json"
	ownedFile      = "owned.json"
)

// requiredSources lists the templates for which the built-in platform stands in.
func requiredSources() (sources []string) {
	for _, file := range RequiredFiles() {
		sources = append(sources, SourceOf(file))
	}
	return sources
}

// builtIn starts the path of a file that came from the built-in platform.
const builtIn = "built-in/"

// executableMark starts the path of an empty member of Files, which says that
// the file at the rest of the path is executable. A platform that has no such
// file has no mark, so modes do not enter its id.
const executableMark = "executable/"

// valuesMark is executableMark for a template that takes values. Files has that without its suffix.
const valuesMark = "values/"

// Files is all that the tool takes from a platform, as bytes by path. It holds
// the built-in files that fill gaps too, so that a stored release means the
// same to every version of the program. A plugin without an owned.json is its
// folder's path with a slash.
type Files map[string]string

// ID is twelve hex digits of a SHA-256 over the paths and their bytes.
func (f Files) ID() string {
	sum := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(f)) {
		fmt.Fprintf(sum, "%s\x00%d\x00%s", name, len(f[name]), f[name])
	}
	return hex.EncodeToString(sum.Sum(nil)[:6])
}

// Executable reports whether the file at a path in the platform is executable.
func (f Files) Executable(name string) bool {
	_, marked := f[executableMark+name]
	return marked
}

// TakesValues reports whether the name of the template at a path had the suffix .tmpl.
func (f Files) TakesValues(name string) bool {
	_, marked := f[valuesMark+name]
	return marked
}

func (f Files) markExecutable(name string) { f[executableMark+name] = "" }

// Plain gives each file the path that it would have in a platform directory.
func (f Files) Plain() Files {
	plain := make(Files, len(f))
	for name, data := range f {
		if !strings.HasPrefix(name, executableMark) && !strings.HasPrefix(name, valuesMark) {
			plain[strings.TrimPrefix(name, builtIn)] = data
		}
	}
	return plain
}
