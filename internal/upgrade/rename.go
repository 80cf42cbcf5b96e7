package upgrade

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/release"
	"github.com/sitedesk/sitedesk-account/internal/specialist"
	"github.com/sitedesk/sitedesk-account/registry"
)

// followRenames gives renamed specialists their new names: their files, their records and their
// entries in the store. It returns the new name of each old one, for the routing lines.
func (m *accountMerge) followRenames() (map[string]string, error) {
	if err := m.readSpecialists(); err != nil || m.only != nil {
		return nil, err
	}
	renames := m.knownRenames()
	maps.Copy(renames, m.inferRenames(renames))
	files := map[string][]string{}
	for from, to := range renames {
		files[from], files[to] = m.specialists.of(from), m.specialists.of(to)
	}
	if len(renames) > 0 {
		m.Base = maps.Clone(m.Base) // the run's other accounts share it
	}
	var errs error
	done := map[string]string{}
	for _, from := range slices.Sorted(maps.Keys(renames)) {
		to := renames[from]
		renamed, err := m.rename(from, to, files)
		if renamed {
			done[from] = to
		} else if err != nil {
			// Without its rename, a disabled specialist would arrive live under the new name.
			m.heldBack[release.SpecialistKey(from)], m.heldBack[release.SpecialistKey(to)] = true, true
		}
		errs = errors.Join(errs, err)
	}
	m.addHalfDoneRenames(done)
	if len(done) == 0 {
		return nil, errs
	}
	return done, errors.Join(errs, registry.RenameDisabled(m.d, done), m.readSpecialists())
}

// knownRenames maps specialists' names in the account to those in the platform:
// the renames that it declares, and the reverse of those of a release that is being left.
func (m *accountMerge) knownRenames() map[string]string {
	declared, bundled := m.Platform.Renamed(), m.Platform.Specialists()
	renames := map[string]string{}
	maps.Copy(renames, declared)
	for key, f := range m.record.Files {
		name, ok := release.SpecialistOf(key)
		if !ok || bundled[name] != "" || declared[name] != "" {
			continue
		}
		// The latest name that the account itself had counts before one that a release declares.
		recorded := specialistNames(f.FormerKeys())
		former := slices.Clone(f.Aliases)
		for _, own := range append(slices.Clip(recorded), name) {
			former = append(former, m.formerNames[own]...)
		}
		for _, old := range append(former, recorded...) {
			if to := cmp.Or(declared[old], old); bundled[to] != "" {
				renames[name] = to
			}
		}
	}
	return renames
}

// recordAliases notes the declared renames that the account did not go through, as one that is made on
// this release does not. Any later move to an older release then still knows the specialist.
func (m *accountMerge) recordAliases() {
	declared := m.Platform.Renamed()
	for _, from := range slices.Sorted(maps.Keys(declared)) {
		key := release.SpecialistKey(declared[from])
		f, given := m.record.Files[key]
		if given && !slices.Contains(f.Aliases, from) && !slices.Contains(f.FormerKeys(), release.SpecialistKey(from)) {
			m.record.Update(key, func(f *release.FileRecord) { f.Aliases = append(slices.Clip(f.Aliases), from) })
		}
	}
}

func specialistNames(keys []string) (names []string) {
	for _, key := range keys {
		if name, ok := release.SpecialistOf(key); ok {
			names = append(names, name)
		}
	}
	return names
}

// rename moves one specialist's files and record, and reports whether it now has the new name.
// files lists each name's files, and is kept up to date.
func (m *accountMerge) rename(from, to string, files map[string][]string) (bool, error) {
	oldKey, newKey := release.SpecialistKey(from), release.SpecialistKey(to)
	oldFiles, newFiles := files[from], files[to]
	older, inBase := m.Base[oldKey]
	wasGiven, newRecord := inBase || m.record.Files[oldKey].Base != "", m.record.Files[newKey]
	replacesNew := false
	switch {
	case len(oldFiles) > 0 && !wasGiven && newRecord.Base != "":
		return false, nil // the operator has given the free name to a specialist of their own
	case len(oldFiles) == 0 && len(newFiles) > 0 && !wasGiven && newRecord.RenamedFrom != oldKey:
		return false, nil // the account never had the old one
	case len(oldFiles) > 0 && len(newFiles) == 1 && newRecord.Base != "" && m.holdsTemplate(newKey, newFiles[0]):
		replacesNew = true // it arrived as a new specialist before the platform said that it is a renamed one
	case len(oldFiles) > 0 && len(newFiles) > 0:
		const taken = "the platform renames it to %q, but the account has another specialist of that name; remove or rename one of the two"
		m.d.Report(plan.Renamed, oldFiles[0], 0, fmt.Sprintf(taken, to))
		return false, nil
	}
	if m.specialists.Store.Names.Has(from) {
		if err := m.d.Writable(specialist.StoreFile); err != nil {
			return false, err
		}
	}
	if replacesNew {
		if err := m.d.Remove(newFiles[0], registry.WhyRename, plan.Main); err != nil {
			return false, err
		}
		m.record.Update(newKey, func(f *release.FileRecord) { f.Pruned = true })
		newFiles = nil
	}
	moved, err := moveFiles(m.d, oldFiles, to)
	if err != nil && len(moved) == 0 {
		return false, err
	}
	files[from], files[to] = nil, append(moved, newFiles...)
	m.reached = m.reached || len(moved) > 0
	if len(newFiles) > 0 {
		m.record.Forget(oldKey)
	} else {
		m.record.Rename(oldKey, newKey)
		if c, open := m.conflicts[oldKey]; open {
			m.conflicts[newKey] = c
		}
	}
	delete(m.conflicts, oldKey)
	if inBase {
		m.Base[newKey] = older
		delete(m.Base, oldKey)
	}
	return true, err
}

// moveFiles gives each file a specialist's name, in its own folder. It stops at the first that fails.
func moveFiles(d *plan.Draft, files []string, name string) (moved []string, err error) {
	for _, file := range files {
		to := specialist.PathIn(path.Dir(file), name)
		if err := d.Move(file, to, registry.WhyRename); err != nil {
			return moved, err
		}
		moved = append(moved, to)
	}
	return moved, nil
}

// addHalfDoneRenames adds those of a run that did not finish. It may have moved a
// file, and left the store and the routing lines under an earlier name.
func (m *accountMerge) addHalfDoneRenames(done map[string]string) {
	finish := func(oldKey, newKey string) {
		from, okFrom := release.SpecialistOf(oldKey)
		to, okTo := release.SpecialistOf(newKey)
		to = cmp.Or(done[to], to)
		_, isInUse := m.wanted[oldKey]
		if okFrom && okTo && from != to && done[from] == "" && !isInUse && len(m.specialists.of(from)) == 0 {
			done[from] = to
		}
	}
	if m.record.Interruption != nil {
		for _, oldKey := range slices.Sorted(maps.Keys(m.record.Interruption.Renames)) {
			finish(oldKey, m.record.Interruption.Renames[oldKey])
		}
	}
	if len(m.record.Unfinished) > 0 {
		for _, key := range m.record.Keys() {
			for _, oldKey := range m.record.Files[key].FormerKeys() {
				finish(oldKey, key)
			}
		}
	}
}
