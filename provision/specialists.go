package provision

import (
	"cmp"
	"errors"
	"maps"
	"path"
	"slices"
	"sync"

	"github.com/sitedesk/sitedesk-account/internal/format/merge"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/release"
	"github.com/sitedesk/sitedesk-account/internal/specialist"
	"github.com/sitedesk/sitedesk-account/internal/state"
	"github.com/sitedesk/sitedesk-account/registry"
)

// folders is where an account's specialists are.
type folders struct {
	registry.Roster
	disabled map[string][]string // each name's files outside the live folder
}

func readFolders(d *plan.Draft) (f folders, err error) {
	if f.Roster, err = registry.Read(d); err == nil {
		f.disabled, err = specialist.DisabledFiles(d)
	}
	return f, err
}

// path is where a specialist's file is or belongs, or "" for a disabled one that
// has none. A parked file counts even if a damaged store fails to name it: a new
// live copy would later displace the edits in it.
func (f folders) path(name string) string {
	parked := append(f.disabled[name], "")[0]
	switch {
	case f.Live.Has(name):
	case f.Store.Names.Has(name), f.Parked.Has(name), f.Store.Fault != nil && parked != "":
		return parked
	}
	return release.SpecialistKey(name)
}

// agents merges the specialists and the files under agents/, and then the routing
// lines' descriptions. It returns the specialists that it pruned.
func (p *accountMerge) agents() specialist.Names {
	older := p.rename()
	f, err := p.parkDisabled()
	if err != nil {
		p.d.Fail(err)
		p.agentFiles()
		return nil
	}
	described := p.describe(f, older)
	pruned := p.specialists(f, older)
	p.forgetTwins()
	registry.ReportTwins(p.d, &p.bases.Record)
	p.agentFiles()
	p.d.Fail(registry.FollowDescriptions(p.d, described))
	return pruned
}

// describe notes, before the merge, the texts that each routing line may be made from.
func (p *accountMerge) describe(f folders, older map[string]string) map[string]registry.Described {
	described, history := map[string]registry.Described{}, sync.OnceValue(p.format1Specialists)
	for _, name := range slices.AppendSeq(slices.Concat(f.Live, f.Parked), maps.Keys(p.Platform.Texts().Specialists)) {
		if _, done := described[name]; !done && f.path(name) != "" {
			raw, _, _ := p.d.Read(f.path(name))
			described[name] = registry.Described{
				Path: f.path(name), Earlier: []string{raw, p.base(release.SpecialistKey(name), older[name])},
				Older: func() []string { return append(slices.Clip(history()[name]), older[name]) },
			}
		}
	}
	return described
}

// format1Specialists lists the texts that runs of format 1 replaced, by name.
// Those runs changed descriptions and left the routing lines behind.
func (p *accountMerge) format1Specialists() map[string][]string {
	if !p.bases.HasFormat1Files {
		return nil
	}
	texts := map[string][]string{}
	names, _ := state.History(p.d) // history reports what is damaged
	for _, name := range names {
		record, _ := state.ReadRecord(p.d, name)
		for _, s := range record.Steps {
			if name, ok := specialist.NameOf(path.Base(s.Path)); ok && s.Before != nil {
				texts[name] = append(texts[name], s.Before.Data)
			}
		}
	}
	return texts
}

// parkDisabled takes out each live file that the store names.
func (p *accountMerge) parkDisabled() (folders, error) {
	f, err := readFolders(p.d)
	live := slices.DeleteFunc(slices.Clone(f.Store.Names), func(name string) bool { return !f.Live.Has(name) })
	if err != nil || len(live) == 0 {
		return f, err
	}
	for _, name := range live {
		// A plain copy of the template must not displace a parked file, which may be edited.
		if key := release.SpecialistKey(name); f.Parked.Has(name) &&
			p.isTemplate(key, key, p.Platform.Texts().Specialists[name], p.base(key, p.Base.Specialists[name])) {
			p.d.Fail(p.d.Remove(key, "disabled", plan.Main))
		} else {
			p.d.Fail(registry.Park(p.d, name, "disabled"))
		}
	}
	return readFolders(p.d)
}

// isTemplate reports whether a regular file holds one of these templates, or an earlier one.
func (p *accountMerge) isTemplate(key, path string, templates ...string) bool {
	entry, exists, _ := p.d.Entry(path)
	ours, _, err := p.d.Read(path)
	return exists && entry.Type == 0 && err == nil &&
		(p.bases.Outdated(key, ours) || slices.ContainsFunc(templates, func(t string) bool { return t != "" && merge.Same(t, ours) }))
}

func (p *accountMerge) specialists(f folders, older map[string]string) (pruned specialist.Names) {
	bundled := p.Platform.Texts().Specialists
	gone := slices.DeleteFunc(p.formerNames(older), func(name string) bool { _, still := bundled[name]; return still })
	for _, name := range slices.Sorted(maps.Keys(bundled)) {
		key, path := release.SpecialistKey(name), f.path(name)
		if path == "" {
			continue
		}
		absent, had := !release.HasFile(p.d, path), cmp.Or(p.bases.Files[key].Base, older[name]) != ""
		p.fileOrLink(key, path, older[name], bundled[name])
		switch {
		case !absent || !release.HasFile(p.d, path) || specialist.IsDocument(name, bundled[name]):
		case had:
			p.d.Report(
				plan.Restored,
				path,
				0,
				"it had been deleted, and the template has brought it back; to keep it away, run disable for "+name,
			)
		default:
			p.recordTwin(f, name, gone, older)
		}
	}
	if len(bundled) == 0 && !p.back {
		return nil
	}
	for _, name := range gone {
		if p.dropped(release.SpecialistKey(name), f.path(name), older[name], "specialist") {
			pruned = append(pruned, name)
		}
	}
	// A run that renames writes the routing lines early, so a new specialist may have only its line.
	for _, name := range p.bases.Unwritten {
		if bundled[name] == "" && release.Locate(p.d, release.SpecialistKey(name)) == "" {
			pruned = append(pruned, name)
		}
	}
	slices.Sort(pruned)
	return slices.Compact(pruned)
}

// fileOrLink is file, but a link that may not be written through is a conflict.
func (p *accountMerge) fileOrLink(key, path, olderBase, template string) {
	if _, _, err := p.d.Read(path); !errors.Is(err, plan.ErrLink) {
		p.file(key, path, olderBase, template)
		return
	}
	was := p.open[key]
	c := release.NewConflict(path, template, merge.Result{Base: p.base(key, olderBase)})
	c.Link, c.Kept = true, p.Side == merge.Ours || was.Kept && was.Template == c.Template
	p.open[key] = c
}

// formerNames lists the specialists that an earlier template gave the account.
func (p *accountMerge) formerNames(older map[string]string) []string {
	names := slices.Collect(maps.Keys(older))
	for _, key := range p.bases.Keys() {
		if name, ok := release.SpecialistOf(key); ok {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// dropped reports or prunes a file that the platform no longer has, and says whether it is gone.
func (p *accountMerge) dropped(key, path, olderBase, what string) bool {
	base := p.base(key, olderBase)
	exists, err := false, error(nil)
	if path != "" {
		_, exists, err = p.d.Entry(path)
	}
	if err != nil {
		p.d.Fail(err)
		return false
	}
	if !exists {
		return p.prunes(key) // an earlier one may have been cut short before the routing line
	}
	p.bases.Set(key, base)
	switch {
	case !p.isTemplate(key, path, base):
		p.d.Report(plan.Dropped, path, 0, "the platform no longer has this "+what+"; it was edited here, so only you can remove it")
	case !p.prunes(key):
		p.d.Report(plan.Dropped, path, 0, "the platform no longer has this "+what+"; --prune removes it")
	default:
		err := p.d.Remove(path, "prune", plan.Main)
		p.d.Fail(err)
		return err == nil
	}
	return false
}
