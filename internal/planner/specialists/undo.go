package specialists

import (
	"slices"

	"github.com/sitedesk/sitedesk-account/internal/plan"
)

// StayDisabled returns the specialists that taking back a run's steps must not
// make live: those that are disabled now, unless that very run disabled them.
// It also returns the steps, changed to act on those specialists' parked files.
func StayDisabled(d *plan.Draft, steps []plan.Step) (Names, []plan.Step, error) {
	store, err := ReadStore(d)
	if err != nil {
		return nil, nil, err
	}
	names := store.Names
	for _, s := range steps {
		if s.Path == StoreFile {
			before, after := storedNames(s.Before), storedNames(s.After)
			names = slices.DeleteFunc(names, func(name string) bool { return after.Has(name) && !before.Has(name) })
		}
	}
	files, err := DisabledFiles(d)
	parkedAt, savedLines := map[string]string{}, map[string]bool{}
	for _, name := range names {
		parkedAt[PathIn(LiveDir, name)] = append(files[name], PathIn(ParkedDir, name))[0]
		savedLines[withheldPath(name)] = true
	}
	var kept []plan.Step
	for _, s := range steps {
		if savedLines[s.Path] || parkedAt[s.From] != "" || (s.Op == plan.Move && parkedAt[s.Path] != "") {
			continue
		}
		if parked := parkedAt[s.Path]; parked != "" {
			s.Path = parked
		}
		kept = append(kept, s)
	}
	return names, kept, err
}

func storedNames(f *plan.File) Names {
	if f == nil {
		return nil
	}
	return parseStore(f.Data).Names
}

// KeepDisabled puts the names back into a store, and takes their lines out of a
// routing file, that the draft has restored from before they were disabled.
func KeepDisabled(d *plan.Draft, names Names, why string) error {
	store, err := ReadStore(d)
	for _, name := range names {
		if err == nil && store.Fault != nil {
			refusal := *store.Fault
			refusal.Cause = "it would be unreadable again, and so no longer disable " + name + ": " + refusal.Cause
			refusal.Cure = "enable that specialist first"
			return &refusal
		}
		if err == nil && !store.Names.Has(name) {
			if err = store.set(d, name, true, why); err == nil {
				store, err = ReadStore(d)
			}
		}
	}
	if err != nil || !slices.ContainsFunc(d.Steps, func(s plan.Step) bool { return s.Path == RoutingFile }) {
		return err
	}
	file, _, err := readRouting(d, "")
	if err != nil {
		return err
	}
	var remove []int
	for i, line := range file.Lines {
		if names.Has(line.Name) {
			remove = append(remove, i)
		}
	}
	if len(remove) == 0 {
		return nil
	}
	return d.Write(plan.Put{Path: RoutingFile, Data: file.Edit(remove, nil), Why: why})
}
