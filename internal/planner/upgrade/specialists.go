package upgrade

import (
	"errors"
	"maps"
	"path"
	"slices"

	"github.com/sitedesk/sitedesk-account/internal/format/merge"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/planner/specialists"
)

// specialistKey is a specialist's key in the records, wherever it is parked.
func specialistKey(name string) string { return specialists.PathIn(specialists.LiveDir, name) }

func specialistOf(key string) (string, bool) {
	name, ok := specialists.NameOf(path.Base(key))
	return name, ok && key == specialistKey(name)
}

// specialists refreshes the bundled ones, and returns those that it pruned.
func (p *pass) specialists() specialists.Names {
	r, err := specialists.Read(p.d)
	if err != nil {
		p.d.Fail(err)
		return nil
	}
	stuck := map[string]bool{}
	for _, name := range r.Store.Names {
		if r.Live.Has(name) {
			err := specialists.Park(p.d, name, "disabled")
			p.d.Fail(err)
			stuck[name] = err != nil
		}
	}
	disabledFiles, err := specialists.DisabledFiles(p.d)
	if err != nil {
		p.d.Fail(err)
		return nil
	}
	// locate returns "" for a disabled specialist that has no file.
	locate := func(name string) string {
		if !r.Store.Names.Has(name) || stuck[name] {
			return specialistKey(name)
		}
		return append(disabledFiles[name], "")[0]
	}
	bundled := p.Platform.Texts().Specialists
	for _, name := range slices.Sorted(maps.Keys(bundled)) {
		path := locate(name)
		if path == "" {
			continue
		}
		if _, _, err := p.d.Read(path); errors.Is(err, plan.ErrLink) {
			p.d.Report(plan.Conflict, path, 0, "it is a link that may not be written through, so the template did not reach it; replace it with a file")
			continue
		}
		p.file(specialistKey(name), path, p.Base.Specialists[name], bundled[name])
	}
	if len(bundled) == 0 && !p.back {
		return nil
	}
	var pruned specialists.Names
	for _, name := range p.formerNames() {
		if _, still := bundled[name]; !still && p.dropped(name, locate(name)) {
			pruned = append(pruned, name)
		}
	}
	return pruned
}

// formerNames lists the specialists that an earlier template gave the account.
func (p *pass) formerNames() []string {
	names := slices.Collect(maps.Keys(p.Base.Specialists))
	for _, key := range p.bases.keys() {
		if name, ok := specialistOf(key); ok {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// dropped reports or prunes a specialist that the template no longer has, and
// says whether its routing line is to go.
func (p *pass) dropped(name, path string) bool {
	key := specialistKey(name)
	base := p.base(key, p.Base.Specialists[name])
	entry, exists, err := plan.Entry{}, false, error(nil)
	if path != "" {
		entry, exists, err = p.d.Entry(path)
	}
	if err != nil {
		p.d.Fail(err)
		return false
	}
	if !exists {
		return p.prunes(key) // an earlier one may have been cut short before the line
	}
	p.bases.set(key, base)
	ours, _, err := p.d.Read(path)
	switch {
	case err != nil || entry.Type != 0 || !merge.Same(base, ours):
		p.d.Report(plan.Dropped, path, 0, "the platform no longer has this specialist; it was edited here, so only you can remove it")
	case !p.prunes(key):
		p.d.Report(plan.Dropped, path, 0, "the platform no longer has this specialist; --prune removes it")
	default:
		err := p.d.Remove(path, "prune", plan.Main)
		p.d.Fail(err)
		return err == nil
	}
	return false
}
