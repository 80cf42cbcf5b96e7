package account

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/state"
)

// keptRuns is how many records an account keeps, besides its last upgrade.
const keptRuns = 20

// recorder is the writer's knowledge of this run's history record.
type recorder struct {
	path         string
	earlier      []state.RecordName
	written      *plan.File // what is on disk under path
	writtenSteps int        // how many steps that lists
	stagedSteps  int        // how many the staged record lists
	undoes       string
	created      bool
}

// recordSteps returns the writes that go before a plan's own: the format
// version, and a record of all that this run has done and is about to do.
func (w *writer) recordSteps(p plan.Plan) ([]plan.Step, error) {
	if w.opts.Plain {
		return nil, nil
	}
	if err := w.checkFormat(); err != nil {
		return nil, err
	}
	if r := &w.record; r.path == "" {
		entries, err := w.List(state.HistoryDir)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		r.earlier = state.RecordNames(entries)
		next := state.RecordName{Number: 1, Run: w.run.ID, Command: w.run.Command}
		if n := len(r.earlier); n > 0 {
			next.Number = r.earlier[n-1].Number + 1
		}
		r.path, r.undoes = next.Path(), p.Undoes
		r.created = w.lacks(layout.AccountFile) && w.lacks(layout.SchemaFile) &&
			slices.ContainsFunc(p.Steps, func(s plan.Step) bool { return s.Path == layout.AccountFile })
	}
	var own []plan.Step
	if !*w.hasFormatFile {
		own = append(own, stateStep(state.FormatFile, nil, state.Marshal(state.Current())))
	}
	record := w.recordStep(slices.Concat(w.done, p.Steps))
	return append(own, record), cmp.Or(w.TransientErr(), w.Fits(record.Path, len(record.After.Data)))
}

func (w *writer) lacks(name string) bool {
	_, err := w.Type(name)
	return errors.Is(err, fs.ErrNotExist)
}

func (w *writer) recordStep(steps []plan.Step) plan.Step {
	r := &w.record
	r.stagedSteps = len(steps)
	record := state.Record{Run: w.run.ID, Time: w.run.Time, Command: w.run.Command, Undoes: r.undoes, Created: r.created}
	return stateStep(r.path, r.written, record.Marshal(steps))
}

func stateStep(name string, before *plan.File, data string) plan.Step {
	step := plan.Step{
		Change: plan.Change{Path: name, Op: plan.Create}, Phase: plan.Early,
		Before: before, After: &plan.File{Data: data, Mode: plan.PrivateMode},
	}
	if before != nil {
		step.Op = plan.Update
	}
	return step
}

// recorded notes that one of the writer's own steps is done.
func (w *writer) recorded(s plan.Step) {
	if s.Path == state.FormatFile {
		*w.hasFormatFile = true
	} else {
		w.record.written, w.record.writtenSteps = s.After, w.record.stagedSteps
	}
}

// finish cuts the record down to what was really done, and drops old records.
// Neither can fail the run: undo passes over a step that never happened, and
// the next run drops what this one could not.
func (w *writer) finish() error {
	r := &w.record
	switch {
	case r.written == nil:
	case len(w.done) == 0:
		w.drop(r.path)
	case r.writtenSteps != len(w.done):
		_, _ = w.write([]plan.Step{w.recordStep(w.done)}, nil)
	default:
		upgradeKept := w.run.Command == "upgrade"
		for i, old := range slices.Backward(r.earlier) {
			isLastUpgrade := old.Command == "upgrade" && !upgradeKept
			upgradeKept = upgradeKept || isLastUpgrade
			if len(r.earlier)-i >= keptRuns && !isLastUpgrade {
				w.drop(old.Path())
			}
		}
	}
	return w.syncErr
}

func (w *writer) drop(name string) {
	if at, err := w.locate(name, false, 0); err == nil {
		_ = unix.Unlinkat(at.dir.fd, path.Base(name), 0)
	}
}

// checkFormat says why this release may not write the account.
func (a *Dir) checkFormat() error {
	if a.opts.Plain {
		return nil
	}
	if a.hasFormatFile == nil {
		file, err := a.Read(state.FormatFile)
		a.hasFormatFile, a.formatErr = new(err == nil), err
		if err == nil {
			a.formatErr = state.Unmarshal(state.FormatFile, file.Data, new(state.Versioned), "delete it and run again")
		} else if errors.Is(err, fs.ErrNotExist) {
			_, a.formatErr = a.destination(state.FormatFile)
		}
	}
	return a.formatErr
}
