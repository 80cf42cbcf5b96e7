package release

// An account may have had bases before it had a release. This file keeps them as
// its initial state, which a rollback of its first release goes back to.

import (
	"maps"
	"slices"

	"github.com/sitedesk/sitedesk-account/internal/format/schema"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/state"
	"github.com/sitedesk/sitedesk-account/templates"
)

// KeepInitialBases keeps the templates of an account that has no release yet.
// Where a conflict is open, the base is still partly the one before, so the conflict's template counts.
func (r *RecordDraft) KeepInitialBases() {
	if r.Release != "" || len(r.Unfinished) > 0 || r.InitialBases != nil || r.Source == "" || len(r.Files) == 0 {
		return
	}
	r.InitialBases = map[string]string{}
	for key, f := range r.Files {
		r.InitialBases[key] = f.Base
	}
	open, _ := ReadConflicts(r.d) // this run writes a damaged record again
	for key, c := range open {
		if c.Template != "" {
			r.InitialBases[key] = r.AddText(string(c.Template))
		}
	}
}

// InitialPlatform is a platform of the initial bases. A file that had none keeps
// its present base, unless a withdrawn release added it.
func (r *RecordDraft) InitialPlatform(withdrawn []string) (*templates.Platform, error) {
	ids := maps.Clone(r.InitialBases)
	for key, f := range r.Files {
		renamed := slices.ContainsFunc(f.FormerKeys(), func(former string) bool { return r.InitialBases[former] != "" })
		kind := templates.KindOf(key)
		stays := !slices.Contains(withdrawn, f.Since) || kind.Required && kind.StandIn != templates.StandInYields
		if ids[key] == "" && f.Base != "" && !renamed && stays {
			ids[key] = f.Base
		}
	}
	present, _, _ := r.d.Read(layout.SchemaFile)
	entries := map[string]templates.Entry{layout.SchemaFile: {Data: present}}
	for key, id := range ids {
		base, ok := r.Text(id)
		if !ok {
			return nil, &text.Error{
				File: state.TextStoreFile, Cause: "it has lost the earlier template of " + text.Printable(key),
				Cure: "restore it from a backup, or upgrade to the earlier platform", Code: text.CodeDamagedState,
			}
		}
		entries[key] = templates.Entry{Data: base, Executable: r.Files[key].Executable && r.InitialBases[key] == ""}
	}
	return templates.FromEntries(entries)
}

// HasLeftInitial reports whether a platform is, by its templates and rows, the one
// that the account was on before its first release, and that release changed something.
func (r *Record) HasLeftInitial(d *plan.Draft, p *templates.Platform, cache Cache) bool {
	if r.InitialBases == nil || r.Release == "" {
		return false
	}
	entries, _ := p.Render(r.Profile) // without them, only the rows tell
	full, _ := cache.fullRecord(d)    // the upgrade reports a damaged list of files
	moved := false
	for key, id := range r.InitialBases {
		entry, has := entries[key]
		if !has || entry.BuiltIn {
			continue // the built-in parts are this program's, and a specialist may have been dropped long ago
		}
		if cache.textID(entry.Data) != id {
			return false
		}
		if !moved && full.Files[key].Base != id {
			open, _ := ReadConflicts(d) // reconcile reports a damaged record
			moved = string(open[key].Template) != entry.Data
		}
	}
	return moved || r.InitialRegions != nil && r.InitialRegions.hasAllRowsOf(p)
}

// hasAllRowsOf reports whether a platform gives none of the listed plugins a further name.
func (r *Regions) hasAllRowsOf(p *templates.Platform) bool {
	listed := slices.Concat(r.Dirs, r.Files)
	for _, e := range listed {
		plugin := p.Plugin(e.Plugin)
		if plugin == nil {
			continue
		}
		for _, owned := range slices.Concat(plugin.Dirs, plugin.Files) {
			if !slices.ContainsFunc(listed, func(e schema.Entry) bool { return e.Name == owned.Name }) {
				return false
			}
		}
	}
	return true
}
