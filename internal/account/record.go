package account

import (
	"cmp"
	"errors"
	"io/fs"
	"slices"

	"github.com/sitedesk/sitedesk-account/internal/fileio"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/state"
)

// recorder is the writer's knowledge of this run's history record.
type recorder struct {
	path         string
	earlier      []state.RecordName
	written      *plan.File // what is on disk under path
	writtenSteps int        // how many steps that lists
	stagedSteps  int        // how many the staged record lists
	header       state.Header
	// Whether those two records have a closing step, and so are the journal of a merge.
	writtenCloses, stagedCloses bool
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
		next := state.RecordName{Number: state.NextNumber(r.earlier), Run: w.run.ID, Command: w.run.Command}
		r.path = next.Path()
		r.header = state.Header{
			Run:     w.run.ID,
			Time:    w.run.Time,
			Command: w.run.Command,
			Actor:   w.run.Actor,
			Why:     w.run.Why,
			Undoes:  p.Undoes,
		}
		r.header.Created = w.lacks(layout.AccountFile) && w.lacks(layout.SchemaFile) &&
			slices.ContainsFunc(p.Steps, func(s plan.Step) bool { return s.Path == layout.AccountFile })
	}
	h := &w.record.header
	if len(w.done) == 0 {
		h.Subject, h.Releases = cmp.Or(p.Subject, w.run.Subject), p.Releases
	}
	var own []plan.Step
	if w.format.Format < state.Format {
		own = append(own, stateStep(state.FormatFile, w.format.file, state.Marshal(state.Current())))
	}
	record, size := w.recordStep(slices.Concat(w.done, p.Steps))
	if w.Fits(record.Path, max(size, len(record.After.Data))) != nil {
		return nil, errRecordTooLarge
	}
	return append(own, record), w.TransientErr()
}

var errRecordTooLarge = error(&text.Error{
	Cause: "this run changes more than one history record can hold, so this file was left for the next",
	Cure:  "run again",
})

// refuseLargest fails as many of the largest files as the record is too large by, and
// returns the last of them. The store and the schema always stay in the plan.
func (w *writer) refuseLargest(steps []plan.Step, tooLarge error) (failed string, err error) {
	excess := -w.limit(w.record.path)
	for _, s := range slices.Concat(w.done, steps) {
		excess += recordedSize(s)
	}
	steps = slices.DeleteFunc(slices.Clone(steps), func(s plan.Step) bool {
		return s.Path == layout.StoreFile || s.Path == layout.SchemaFile || w.writeErrs[s.Path] != nil
	})
	// The tool's records come last, since the other files depend on them.
	rank := func(s plan.Step) int {
		if layout.IsState(s.Path) {
			return -1
		}
		return recordedSize(s)
	}
	slices.SortStableFunc(steps, func(a, b plan.Step) int { return rank(b) - rank(a) })
	for i, s := range steps {
		excess -= recordedSize(s)
		if excess <= 0 || i == len(steps)-1 || layout.IsState(steps[i+1].Path) {
			delete(w.writeErrs, s.Path) // it may have two steps; the caller refuses it
			return s.Path, text.InFile(s.Path, tooLarge)
		}
		w.writeErrs[s.Path] = text.InFile(s.Path, tooLarge)
	}
	return "", text.InFile(w.record.path, tooLarge)
}

func recordedSize(s plan.Step) (size int) {
	for _, side := range [...]*plan.File{s.Before, s.After} {
		if side != nil && s.Path != state.TextStoreFile {
			size += len(side.Data)
		}
	}
	return size
}

func (w *writer) lacks(name string) bool {
	_, err := w.Stat(name)
	return errors.Is(err, fs.ErrNotExist)
}

// recordStep returns the write of this run's record, and the size of the texts in it.
func (w *writer) recordStep(steps []plan.Step) (plan.Step, int) {
	r := &w.record
	r.stagedSteps = len(steps)
	_, r.stagedCloses = state.ClosingStep(steps)
	data, size := w.run.Encoder.Marshal(state.Record{Header: r.header, Steps: steps})
	return stateStep(r.path, r.written, data), size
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
		w.format = &storedFormat{Versioned: state.Current(), file: s.After}
	} else {
		w.record.written, w.record.writtenSteps = s.After, w.record.stagedSteps
		w.record.writtenCloses = w.record.stagedCloses
	}
}

// finish cuts the record down to what was really done, and drops old records.
// Neither can fail the run: undo passes over a step that never happened, and
// the next run drops what this one could not.
func (w *writer) finish() error {
	r := &w.record
	_, closed := state.ClosingStep(w.done)
	switch {
	case w.opts.Plain && w.lockFile == nil:
		// If this run has made the directory a root, its lock file is there from the start.
		file, _ := fileio.OpenLockFile(w.fd, ".")
		file.Close()
	case r.written == nil:
	case len(w.done) == 0:
		w.drop(r.path)
	case r.writtenCloses && !closed:
		// The next run tells from this record which files were merged.
	case r.writtenSteps != len(w.done):
		record, _ := w.recordStep(w.done)
		w.unsettled = nil // it has been reported, and its list stays
		_, _ = w.write([]plan.Step{record}, nil)
	default:
		w.dropOldRecords()
	}
	return w.syncErr
}

// storedFormat is what state.FormatFile says. Without the file, the format is 0.
type storedFormat struct {
	state.Versioned
	file *plan.File
	err  error // why this release may not write the account
}

func (a *Dir) checkFormat() error {
	if a.opts.Plain {
		return nil
	}
	if a.format == nil {
		file, err := a.Read(state.FormatFile)
		a.format = &storedFormat{err: err}
		if err == nil {
			a.format.file = &file
			a.format.err = state.Unmarshal(state.FormatFile, file.Data, &a.format.Versioned, "delete it and run again")
		} else if errors.Is(err, fs.ErrNotExist) {
			_, a.format.err = a.destination(state.FormatFile)
		}
	}
	return a.format.err
}

// WouldMigrate reports whether a write would raise the account's state to the
// current format, which earlier releases refuse to write.
func (a *Dir) WouldMigrate() bool {
	return !a.opts.Plain && a.checkFormat() == nil && a.format.Format < state.Format
}
