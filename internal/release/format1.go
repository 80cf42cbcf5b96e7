package release

import (
	"cmp"
	"maps"
	"slices"

	"github.com/sitedesk/sitedesk-account/internal/format/schema"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/settings"
	"github.com/sitedesk/sitedesk-account/internal/state"
	"github.com/sitedesk/sitedesk-account/templates"
)

// Format 1 kept the bases, and where they came from, in these two files. They
// stay until a run changes a base, so that its history can be undone until then.
const (
	format1Source    = layout.StateDir + "/source.json"
	format1Templates = layout.StateDir + "/templates.json"
)

// format1BuiltIn are the ids of the built-in schema and contract of that time.
var format1BuiltIn = map[string]bool{"ec800cb07ea04ddf8f659bde": true, "9e4f22d2d47608e1f4c85b4e": true}

func (b *Bases) readFormat1() error {
	var old struct {
		state.Versioned
		Source source                 `json:"source"`
		Files  map[string]state.Bytes `json:"files"`
	}
	err := cmp.Or(
		state.Read(b.Draft, format1Source, &old, "delete it, and run upgrade with --platform"),
		state.Read(b.Draft, format1Templates, &old, "restore it from a backup, or delete it and give --base"))
	b.Source, b.HasFormat1Files = cmp.Or(b.Source, old.Source), old.Format != 0
	for key, template := range old.Files {
		if TemplatePath(key) != "" && template != "" {
			id := b.Add(string(template))
			b.Files[key] = fileRecord{Base: id, BuiltIn: IsCorePart(key) && (old.Source != fromPlatform || format1BuiltIn[id])}
		}
	}
	return err
}

// RememberFormat1 keeps the templates of an account that has no release yet, for
// a rollback. Where a conflict is open, the base is still partly the one before.
func (b *Bases) RememberFormat1() {
	if b.Release != "" || len(b.Unfinished) > 0 || b.Format1 != nil || b.Source == "" || len(b.Files) == 0 {
		return
	}
	b.Format1 = map[string]string{}
	for key, f := range b.Files {
		b.Format1[key] = f.Base
	}
	open, _ := ReadConflicts(b.Draft) // this run writes a damaged record again
	for key, c := range open {
		if c.Template != "" {
			b.Format1[key] = b.Add(string(c.Template))
		}
	}
}

// HadBeforeReleases reports whether a platform is, by its templates and rows, the
// one that the account was on under format 1, when nothing recorded its id.
func (s Standing) HadBeforeReleases(d *plan.Draft, p *templates.Platform, cache Cache) bool {
	r := s.Record
	if r.Format1 == nil || r.Release == "" {
		return false
	}
	files, moved := p.Files().Plain(), false
	for key, id := range r.Format1 {
		template, has := files[TemplatePath(key)]
		// The built-in parts are this program's, and a specialist may have been dropped long ago.
		if has && !p.Lacks(TemplatePath(key)) {
			if cache.TextID(template) != id {
				return false
			}
			if !moved && r.Files[key].Base != id {
				open, _ := ReadConflicts(d) // reconcile reports a damaged record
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

// Format1Platform is a platform of the templates that format 1 had recorded. A
// file for which it had none keeps its base, unless a withdrawn release added it.
func (b *Bases) Format1Platform(withdrawn []string) (*templates.Platform, error) {
	ids := maps.Clone(b.Format1)
	for key, f := range b.Files {
		renamed := slices.ContainsFunc(f.FormerKeys(), func(former string) bool { return b.Format1[former] != "" })
		if ids[key] == "" && !renamed && (IsCorePart(key) || key == settings.DefaultsPath || !slices.Contains(withdrawn, f.Since)) {
			ids[key] = f.Base
		}
	}
	files := templates.Files{}
	files[templates.SchemaFile], _, _ = b.Draft.Read(layout.SchemaFile)
	for key, id := range ids {
		files[TemplatePath(key)] = b.Text(id)
		if files[TemplatePath(key)] == "" {
			return nil, &text.Error{
				File: state.BaseTextsFile, Cause: "it has lost the earlier template of " + text.Printable(key),
				Cure: "restore it from a backup, or upgrade to the earlier platform", Code: text.CodeDamagedState,
			}
		}
	}
	return templates.FromFiles(files)
}
