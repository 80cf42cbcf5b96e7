package undo

import (
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/state"
)

const why = "undo"

// Undo takes one run back.
type Undo struct {
	Run   string // "" is the latest
	Force bool   // also over files that changed since
}

// Plan returns the id of the run, or "" if the account has no such run. An
// account is taken back whole or not at all.
func (u Undo) Plan(d *plan.Draft) string {
	record, steps, err := u.findRecord(d)
	if d.Fail(err); err != nil || steps == nil {
		return ""
	}
	d.Undoes, d.Subject = record.Run, record.Run
	if record.Created {
		d.Fail(&text.Error{File: d.Dir, Cause: "run " + record.Run + " created this account, and undo never removes one", Cure: "remove the directory yourself if it is not wanted"})
		return record.Run
	}
	steps = withoutUsedGit(d, steps)
	changed := map[string]bool{}
	for _, t := range timelines(steps) {
		if !t.reached(d, 0) {
			changed[t.path] = true
			if !u.Force {
				d.Fail(&text.Error{File: t.path, Cause: "it has changed since run " + record.Run, Cure: "undo the later runs first, or give --force to replace it"})
			}
		}
	}
	for _, step := range slices.Backward(steps) {
		if len(d.Errors) == 0 {
			d.Fail(reverse(d, step, changed))
		}
	}
	if len(d.Errors) > 0 {
		d.Steps = nil
	}
	return record.Run
}

// withoutUsedGit drops the steps in a repository that has objects, which would break without its skeleton.
func withoutUsedGit(d *plan.Draft, steps []plan.Step) []plan.Step {
	if objects, _ := d.List(".git/objects"); len(objects) == 0 {
		return steps
	}
	return slices.DeleteFunc(slices.Clone(steps), func(s plan.Step) bool { return s.Path == ".git" || strings.HasPrefix(s.Path, ".git/") })
}

// findRecord finds the record. If the latest run is an undo that was cut short, the
// default is to finish it, not to take it back.
func (u Undo) findRecord(d *plan.Draft) (state.Record, []plan.Step, error) {
	names, err := state.History(d)
	i := len(names) - 1
	if u.Run != "" {
		i = slices.IndexFunc(names, func(n state.RecordName) bool { return n.Run == u.Run })
	}
	if err != nil || i < 0 {
		return state.Record{}, nil, err
	}
	record, err := state.ReadRecord(d, names[i])
	steps := record.Steps
	if err != nil || u.Run != "" || record.Undoes == "" {
		return record, steps, err
	}
	undone, undoneSteps, err := Undo{Run: record.Undoes}.findRecord(d)
	notBack := func(t timeline) bool { return t.reached(d, 1) && !t.at(d, t.versions[0]) }
	notDone := func(t timeline) bool { return t.reached(d, 0) && !t.reached(d, len(t.versions)-1) }
	if err == nil && undoneSteps != nil && (slices.ContainsFunc(timelines(withoutUsedGit(d, undoneSteps)), notBack) || slices.ContainsFunc(timelines(steps), notDone)) {
		return undone, undoneSteps, nil
	}
	return record, steps, nil
}

// reverse plans the opposite of a step, unless the step never happened or has
// been taken back already.
func reverse(d *plan.Draft, s plan.Step, changed map[string]bool) error {
	switch s.Op {
	case plan.Mkdir:
		return d.Rmdir(s.Path, s.After.Mode, why)
	case plan.Rmdir:
		return d.Mkdir(s.Path, s.Before.Mode, why)
	case plan.Move:
		return moveBack(d, s, changed)
	}
	if !changed[s.Path] && !(timeline{path: s.Path}).at(d, versionOf(s.After)) {
		return nil
	}
	// A record comes back before what it describes, and goes after it.
	put, remove := plan.Main, plan.Main
	if layout.IsState(s.Path) {
		put, remove = plan.Early, plan.Late
	}
	if s.Before == nil {
		return d.Remove(s.Path, why, remove)
	}
	return d.Write(plan.Put{Path: s.Path, Data: s.Before.Data, Mode: s.Before.Mode, Why: why, Phase: put})
}

func moveBack(d *plan.Draft, s plan.Step, changed map[string]bool) error {
	_, there, err := d.Entry(s.Path)
	if err != nil {
		return err
	}
	_, taken, err := d.Entry(s.From)
	switch {
	case err != nil || (taken && !changed[s.From]):
		return err
	case there && !taken:
		if err := d.Move(s.Path, s.From, why); err != nil || !changed[s.Path] {
			return err
		}
	case there:
		if err := d.Remove(s.Path, why, plan.Main); err != nil {
			return err
		}
	}
	if s.After == nil {
		return nil
	}
	return d.Write(plan.Put{Path: s.From, Data: s.After.Data, Mode: s.After.Mode, Why: why})
}
