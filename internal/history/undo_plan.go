package history

import (
	"errors"
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/privacy"
	"github.com/sitedesk/sitedesk-account/internal/specialist"
	"github.com/sitedesk/sitedesk-account/internal/state"
	"github.com/sitedesk/sitedesk-account/registry"
)

const why = "undo"

// planner takes one run back.
type planner struct {
	Run   string // "" is the latest
	Force bool   // also over files that changed since
	// SkipCreated passes over an account that the run created, where one that is named fails.
	SkipCreated bool
}

// Plan returns the run, without its changes; its ID is "" if the account has no
// such run. An account is taken back whole or not at all.
func (u planner) Plan(d *plan.Draft) Run {
	record, err := u.findRecord(d)
	d.Fail(err)
	if err == nil && record.Steps != nil {
		d.Undoes, d.Subject, d.Releases = record.Run, record.Run, record.Releases
		u.plan(d, record)
		privacy.FollowUndo(d, record.Steps)
	}
	if len(d.Errors) > 0 {
		d.Steps = nil
	}
	return runOf(record)
}

func (u planner) plan(d *plan.Draft, record state.Record) {
	if record.Created && u.SkipCreated {
		d.Skip("the run created it, and undo never removes one")
		return
	}
	if record.Created {
		d.Fail(&text.Error{
			File:  d.Dir(),
			Cause: "run " + record.Run + " created this account, and undo never removes one",
			Cure:  "remove the directory yourself if it is not wanted",
			Code:  text.CodeUnsupported,
		})
		return
	}
	steps := withoutUsedGit(d, record.Steps)
	var disabled specialist.Names
	if u.Force {
		var err error
		disabled, steps, err = registry.StayDisabled(d, steps)
		d.Fail(err)
	}
	changed := u.changedSince(d, record.Run, steps)
	for _, step := range slices.Backward(steps) {
		switch {
		case len(d.Errors) > 0:
		case movesStray(step):
			d.Fail(moveStrayBack(d, step, u.Force))
		default:
			d.Fail(reverse(d, step, changed))
		}
	}
	if len(d.Errors) == 0 {
		d.Fail(record.CompleteUndo(d, why))
	}
	if len(d.Errors) == 0 && len(disabled) > 0 {
		d.Fail(registry.KeepDisabled(d, disabled, record.Steps, why))
	}
	if onlyTransientState(d.Steps) {
		d.Steps = nil
	}
}

// changedSince returns the paths that hold nothing which the run left there. Without Force, each fails the account.
func (u planner) changedSince(d *plan.Draft, run string, steps []plan.Step) map[string]bool {
	changed := map[string]bool{}
	withoutStrays := slices.DeleteFunc(slices.Clone(steps), movesStray)
	for _, t := range timelines(withoutStrays) {
		if t.reached(d, 0) {
			continue
		}
		changed[t.path] = true
		if !u.Force {
			d.Fail(&text.Error{
				File:  t.path,
				Code:  text.CodeChangedSince,
				Cause: "it has changed since run " + run,
				Cure:  "undo the later runs first, or give --force to replace it",
			})
		}
	}
	return changed
}

// onlyTransientState reports whether steps touch only the tool's own files, and leave none of those
// changed. Such are the files that a run keeps while it writes, and an undo need not replay them.
func onlyTransientState(steps []plan.Step) bool {
	outsideState := func(s plan.Step) bool { return !layout.IsState(s.Path) }
	lasts := func(t timeline) bool { return t.versions[0].exists || t.versions[len(t.versions)-1].exists }
	return !slices.ContainsFunc(steps, outsideState) && !slices.ContainsFunc(timelines(steps), lasts)
}

// withoutUsedGit drops the steps in a repository that has objects, which would break without its skeleton.
func withoutUsedGit(d *plan.Draft, steps []plan.Step) []plan.Step {
	if objects, _ := d.List(".git/objects"); len(objects) == 0 {
		return steps
	}
	inGit := func(s plan.Step) bool { return s.Path == layout.GitDir || strings.HasPrefix(s.Path, layout.GitDir+"/") }
	return slices.DeleteFunc(slices.Clone(steps), inGit)
}

// findRecord finds the record. If the latest run is an undo that was cut short, the
// default is to finish it, not to take it back.
func (u planner) findRecord(d *plan.Draft) (state.Record, error) {
	names, err := state.History(d)
	if err != nil {
		return state.Record{}, err
	}
	if u.Run != "" {
		record, err := readRun(d, names, u.Run)
		if errors.Is(err, state.ErrDropped) {
			err = checkNotDropped(d, names, u.Run)
		}
		return record, err
	}
	if len(names) == 0 {
		return state.Record{}, nil
	}
	latest, err := state.ReadRecord(d, names[len(names)-1])
	if err != nil || latest.Undoes == "" {
		return latest, err
	}
	undone, err := readRun(d, names, latest.Undoes)
	if err == nil && wasCutShort(d, latest, undone) {
		return undone, nil
	}
	return latest, nil
}

// wasCutShort reports whether an undo has left a file as the undone run had it, or short of its own last step.
func wasCutShort(d *plan.Draft, undo, undone state.Record) bool {
	notBack := func(t timeline) bool { return t.reached(d, 1) && !t.at(d, t.versions[0]) }
	notDone := func(t timeline) bool { return t.reached(d, 0) && !t.reached(d, len(t.versions)-1) }
	return slices.ContainsFunc(timelines(withoutUsedGit(d, undone.Steps)), notBack) ||
		slices.ContainsFunc(timelines(undo.Steps), notDone)
}

// readRun gives state.ErrDropped if no record has the id.
func readRun(d *plan.Draft, names []state.RecordName, id string) (state.Record, error) {
	i := slices.IndexFunc(names, func(n state.RecordName) bool { return n.Run == id })
	if i < 0 {
		return state.Record{}, state.ErrDropped
	}
	return state.ReadRecord(d, names[i])
}

// reverse plans the opposite of a step, unless the step never happened or has
// been taken back already.
func reverse(d *plan.Draft, s plan.Step, changed map[string]bool) error {
	switch s.Op {
	case plan.Mkdir:
		return d.Rmdir(s.Path, s.After.Mode, why)
	case plan.Rmdir:
		return d.Mkdir(s.Path, s.Before.Mode, why)
	case plan.Chmod:
		now, _ := d.Perm(s.Path) // Bits that the run did not change stay as they are now.
		bits := s.Before.Mode ^ s.After.Mode
		return d.Chmod(s.Path, now&^bits|s.Before.Mode&bits, why)
	case plan.Move:
		return moveBack(d, s, changed)
	}
	if !changed[s.Path] && !(timeline{path: s.Path}).at(d, versionOf(s.After)) {
		return nil
	}
	// A record comes back before what it describes, and goes after it. The release
	// record closes the run, so that an undo which is cut short is known as such.
	put, remove := plan.Main, plan.Main
	if s.Path == state.ReleaseFile {
		put, remove = plan.Late, plan.Late
	} else if layout.IsState(s.Path) {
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
