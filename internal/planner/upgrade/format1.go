package upgrade

import (
	"cmp"
	"slices"

	"github.com/sitedesk/sitedesk-account/internal/format/schema"
	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/platform"
	"github.com/sitedesk/sitedesk-account/internal/state"
)

// Format 1 kept the bases, and where they came from, in these two files. They
// stay until a run changes a base, so that its history can be undone until then.
const (
	format1Source    = layout.StateDir + "/source.json"
	format1Templates = layout.StateDir + "/templates.json"
)

// format1BuiltIn are the ids of the built-in schema and contract of that time.
var format1BuiltIn = map[string]bool{"ec800cb07ea04ddf8f659bde": true, "9e4f22d2d47608e1f4c85b4e": true}

func (b *bases) readFormat1() error {
	var old struct {
		state.Versioned
		Source source                 `json:"source"`
		Files  map[string]state.Bytes `json:"files"`
	}
	err := cmp.Or(
		state.Read(b.d, format1Source, &old, "delete it, and run upgrade with --platform"),
		state.Read(b.d, format1Templates, &old, "restore it from a backup, or delete it and give --base"))
	b.Source, b.format1 = cmp.Or(b.Source, old.Source), old.Format != 0
	for key, template := range old.Files {
		if templatePath(key) != "" && template != "" {
			id := b.add(string(template))
			b.Files[key] = fileRecord{Base: id, BuiltIn: isPart(key) && (old.Source != fromPlatform || format1BuiltIn[id])}
		}
	}
	return err
}

// rememberFormat1 keeps the templates of an account that has no release yet, for
// a rollback. Where a conflict is open, the base is still partly the one before.
func (b *bases) rememberFormat1() {
	if b.Release != "" || len(b.Unfinished) > 0 || b.Format1 != nil || b.Source == "" || len(b.Files) == 0 {
		return
	}
	b.Format1 = map[string]string{}
	for key, f := range b.Files {
		b.Format1[key] = f.Base
	}
	open, _ := readConflicts(b.d) // this run writes a damaged record again
	for key, c := range open {
		if c.Template != "" {
			b.Format1[key] = b.add(string(c.Template))
		}
	}
}

// HadBeforeReleases reports whether a platform is, by its templates and rows, the
// one that the account was on under format 1, when nothing recorded its id.
func (s Standing) HadBeforeReleases(d *plan.Draft, p *platform.Platform, cache Cache) bool {
	r := s.record
	if r.Format1 == nil || r.Release == "" {
		return false
	}
	files, moved := p.Files().Plain(), false
	for key, id := range r.Format1 {
		template, has := files[templatePath(key)]
		// The built-in parts are this program's, and a specialist may have been dropped long ago.
		if has && !p.Lacks(templatePath(key)) {
			if cache.textID(template) != id {
				return false
			}
			if !moved && r.Files[key].Base != id {
				open, _ := readConflicts(d) // reconcile reports a damaged record
				moved = string(open[key].Template) != template
			}
		}
	}
	if moved || r.Regions == nil {
		return moved
	}
	// The upgrade changed only rows, so they must tell.
	had := slices.Concat(r.Regions.Dirs, r.Regions.Files)
	for _, e := range had {
		plugin := p.Plugin(e.Plugin)
		if plugin == nil {
			continue
		}
		for _, owned := range slices.Concat(plugin.Dirs, plugin.Files) {
			if !slices.ContainsFunc(had, func(e schema.Entry) bool { return e.Name == owned.Name }) {
				return false
			}
		}
	}
	return true
}
