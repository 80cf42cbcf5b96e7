package templates

import (
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/placeholder"
	"github.com/sitedesk/sitedesk-account/internal/format/schema"
	"github.com/sitedesk/sitedesk-account/internal/memo"
	"github.com/sitedesk/sitedesk-account/internal/settings"
)

// Platform is the templates and plugins of one release. It is read-only once loaded.
type Platform struct {
	dir      string
	builtIn  bool
	files    Files
	id       string
	version  string
	renamed  map[string]string
	texts    texts
	entries  map[string]Entry
	schema   *schema.Doc
	plugins  []Plugin // by name
	contents contents
	warnings []error

	tiers         map[string]*Tier
	defaultTier   string
	tierDefaults  *memo.Cache[string, renderedDefaults]
	withValues    map[string]*placeholder.Template // by the account's file
	valueNames    []string                         // sorted
	defaultValues map[string]string
	// profileFaults are those of the tiers and the values. They hold no row back, but no account can be rendered.
	profileFaults []error
	profileErr    error
}

// texts are the templates that the lint and Compare look into, as they were saved.
type texts struct {
	Schema      string
	Specialists map[string]string // by name
	Settings    settings.Pair
}

// Plugin is a folder under plugins/.
type Plugin struct {
	Name       string
	Declares   bool // it has an owned.json
	HasBadKeys bool // its owned.json has an unknown or repeated key, so a name missing there keeps its row
	Always     bool
	Dirs       []schema.Entry
	Files      []schema.Entry
	Content    string // the digest of its folder, if that is in Claude Code's layout

	lines map[string]int // where owned.json gives each name
}

// Dir is the directory that the platform was read from, with links resolved.
// It is "" for the built-in platform and for a stored release.
func (p *Platform) Dir() string { return p.dir }

// IsBuiltIn reports whether this is the built-in platform, of this or another version of the program.
func (p *Platform) IsBuiltIn() bool { return p.builtIn }

// lacks reports whether the built-in platform stands in for a file, such as schemaSource.
func (p *Platform) lacks(file string) bool {
	_, standsIn := p.files[builtIn+file]
	return standsIn
}

// Files returns what FromFiles needs to make the platform again.
func (p *Platform) Files() Files { return p.files }

// ID is the id of the platform's release.
func (p *Platform) ID() string { return p.id }

// Version is the one that release.json gives, or "".
func (p *Platform) Version() string { return p.version }

// Renamed maps specialists' former names to those that the platform has now.
func (p *Platform) Renamed() map[string]string { return p.renamed }

// Warnings are the defects that only the lint objects to.
func (p *Platform) Warnings() []error { return p.warnings }

// Specialists returns the specialists' templates, by name. The caller must not change the map.
func (p *Platform) Specialists() map[string]string { return p.texts.Specialists }

// Schema is the parsed template of SCHEMA.md.
func (p *Platform) Schema() *schema.Doc { return p.schema }

// Plugins lists the plugins by name.
func (p *Platform) Plugins() []Plugin { return p.plugins }

// Plugin returns the plugin of this name, or nil.
func (p *Platform) Plugin(name string) *Plugin {
	byName := func(p Plugin, name string) int { return strings.Compare(p.Name, name) }
	i, found := slices.BinarySearchFunc(p.plugins, name, byName)
	if found {
		return &p.plugins[i]
	}
	return nil
}

// DeclaresPlugins reports whether the platform is not the built-in one, and has an owned.json.
func (p *Platform) DeclaresPlugins() bool {
	return !p.IsBuiltIn() && slices.ContainsFunc(p.plugins, func(p Plugin) bool { return p.Declares })
}
