// Package platform loads and validates the templates and plugins that accounts
// are made from.
package platform

import (
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/schema"
	"github.com/sitedesk/sitedesk-account/internal/planner/settings"
)

// Paths in a platform directory.
const (
	schemaFile     = "templates/account-schema/SCHEMA.md"
	adminFile      = "templates/agents/admin/AGENTS.md"
	specialistsDir = "templates/specialists/agents"
	settingsDir    = "templates/settings"
	pluginsDir     = "plugins"
	ownedFile      = "owned.json"
)

// Platform is read-only once loaded. Its fields are hidden so that the public
// type that shares them promises nothing.
type Platform struct {
	dir    string
	texts  Texts
	admin  string
	schema *schema.Doc
	plugin []Plugin // by name
}

// Texts are the templates that an upgrade merges, as they were saved.
type Texts struct {
	Schema      string
	Specialists map[string]string // by name
	Settings    settings.Pair
}

// Plugin is a folder under plugins/.
type Plugin struct {
	Name     string
	Declares bool // it has an owned.json
	Always   bool
	Dirs     []schema.Entry
	Files    []schema.Entry
}

// Dir is the platform's directory with links resolved, or "" for the embedded defaults.
func (p *Platform) Dir() string { return p.dir }

// Texts returns the templates.
func (p *Platform) Texts() Texts { return p.texts }

// Admin is the template of the admin agent's AGENTS.md.
func (p *Platform) Admin() string { return p.admin }

// Schema is the parsed template of SCHEMA.md.
func (p *Platform) Schema() *schema.Doc { return p.schema }

// Plugins lists the plugins by name.
func (p *Platform) Plugins() []Plugin { return p.plugin }

// Plugin returns the plugin of this name, or nil.
func (p *Platform) Plugin(name string) *Plugin {
	if i, ok := slices.BinarySearchFunc(p.plugin, name, func(p Plugin, name string) int { return strings.Compare(p.Name, name) }); ok {
		return &p.plugin[i]
	}
	return nil
}

// DeclaresPlugins reports whether a directory was given and has an owned.json.
func (p *Platform) DeclaresPlugins() bool {
	return p.dir != "" && slices.ContainsFunc(p.plugin, func(p Plugin) bool { return p.Declares })
}
