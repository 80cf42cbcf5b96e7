package registry

import (
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/jsonedit"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/specialist"
)

// StayDisabled returns the specialists that taking back a run's steps must not
// make live: those that are disabled now, unless that very run disabled them.
// It also returns the steps, changed to act on those specialists' parked files.
func StayDisabled(d *plan.Draft, steps []plan.Step) (specialist.Names, []plan.Step, error) {
	store, err := ReadStore(d)
	if err != nil {
		return nil, nil, err
	}
	names := store.Names
	for _, s := range steps {
		if s.Path == specialist.StoreFile {
			before, after := storedNames(s.Before), storedNames(s.After)
			names = slices.DeleteFunc(names, func(name string) bool { return after.Has(name) && !before.Has(name) })
		}
	}
	files, err := specialist.DisabledFiles(d)
	parkedAt, savedLines := map[string]string{}, map[string]bool{}
	for _, name := range names {
		parked := specialist.PathIn(specialist.ParkedDir, name)
		if len(files[name]) > 0 {
			parked = files[name][0]
		}
		parkedAt[specialist.PathIn(specialist.LiveDir, name)] = parked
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

func storedNames(f *plan.File) specialist.Names {
	if f == nil {
		return nil
	}
	return parseStore(f.Data).Names
}

// KeepDisabled puts the names back into a store, and takes their lines out of a
// routing file, that the draft has restored from before they were disabled. One
// that the run's steps renamed is disabled under its earlier name.
func KeepDisabled(d *plan.Draft, names specialist.Names, run []plan.Step, why string) error {
	store, err := ReadStore(d)
	if store.Fault != nil {
		refusal := *store.Fault
		refusal.Cause = "it would be unreadable again, and so no longer disable " + text.Printable(names[0]) + ": " + refusal.Cause
		refusal.Cure = "enable that specialist first"
		return &refusal
	}
	if err == nil {
		err = store.addAll(d, slices.DeleteFunc(slices.Clone(names), store.Names.Has), why)
	}
	if err == nil {
		names, err = renameBack(d, names, run)
	}
	if err != nil || !slices.ContainsFunc(d.Steps, func(s plan.Step) bool { return s.Path == specialist.RoutingFile }) {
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
	return d.Write(plan.Put{Path: specialist.RoutingFile, Data: file.Edit(remove, nil), Why: why})
}

// renameBack reverses a run's renames of disabled specialists, and returns their names after that.
func renameBack(d *plan.Draft, names specialist.Names, run []plan.Step) (specialist.Names, error) {
	files, err := specialist.DisabledFiles(d)
	if err != nil {
		return nil, err
	}
	after, renames := slices.Clone(names), map[string]string{}
	for _, s := range run {
		was, _ := specialist.NameOf(path.Base(s.From))
		name, _ := specialist.NameOf(path.Base(s.Path))
		if s.Op != plan.Move || !slices.Contains(s.Why, WhyRename) || !names.Has(name) {
			continue
		}
		if _, taken, _ := d.Entry(specialist.PathIn(specialist.LiveDir, was)); taken || len(files[was]) > 0 {
			continue
		}
		for _, file := range files[name] {
			err = errors.Join(err, d.Move(file, specialist.PathIn(path.Dir(file), was), WhyRename))
		}
		after, renames[name] = append(after, was), was
	}
	slices.Sort(after)
	return after, errors.Join(err, RenameDisabled(d, renames), RenameLines(d, renames))
}

// addAll plans the store with more names. Adding them one by one would parse it for each.
func (s Store) addAll(d *plan.Draft, names specialist.Names, why string) error {
	if len(names) == 0 {
		return nil
	}
	var entries []string
	for _, v := range jsonedit.Children(jsonedit.Member(s.doc.Root(), specialist.StoreKey)) {
		entries = append(entries, v.Raw)
	}
	for _, name := range names {
		entries = append(entries, jsonedit.Marshal(name+".md"))
	}
	doc := s.doc.Set(s.doc.Root(), specialist.StoreKey, "["+strings.Join(entries, ",")+"]")
	return d.Write(plan.Put{Path: specialist.StoreFile, Data: doc.Raw(), Why: why, Mode: plan.PrivateMode})
}
