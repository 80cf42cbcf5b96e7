package account

import (
	"cmp"
	"path"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/state"
	"github.com/sitedesk/sitedesk-account/internal/trail"
)

// keptRuns is how many of its latest records an account keeps of each trail.Stream.
// So no number of runs by an agent or the job pushes out one by an operator.
const keptRuns = 20

// dropOldRecords drops those of this run's stream. It spares two besides the latest: that
// of the last upgrade, and that of the last run to change the account's templates. They
// differ after an upgrade that only restored a file, and after a provision that upgraded.
func (w *writer) dropOldRecords() {
	earlier := slices.DeleteFunc(slices.Clone(w.record.earlier), func(n state.RecordName) bool {
		return trail.StreamOf(n.Command) != trail.StreamOf(w.run.Command)
	})
	old := earlier[:max(len(earlier)+1-keptRuns, 0)]
	needUpgrade := w.run.Command != "upgrade"
	needTemplates := slices.ContainsFunc(old, func(n state.RecordName) bool { return bringsTemplates(n.Command) }) &&
		(!bringsTemplates(w.run.Command) || !changesTemplates(w.done))
	for i, name := range slices.Backward(earlier) {
		keep := i >= len(old)
		if needUpgrade && name.Command == "upgrade" {
			keep, needUpgrade = true, false
		}
		if needTemplates && bringsTemplates(name.Command) {
			record, err := state.ReadHeader(plan.NewDraft(w.path, w.Dir), name)
			needTemplates = record.Created || !changesTemplates(record.Steps)
			keep = keep || !needTemplates || err != nil
		}
		if !keep {
			w.drop(name.Path())
		}
	}
}

func bringsTemplates(command string) bool {
	return command == "upgrade" || command == "provision" || command == "rollback"
}

func changesTemplates(steps []plan.Step) bool {
	return slices.ContainsFunc(steps, func(s plan.Step) bool {
		return s.Path == state.ReleaseFile || s.Path == state.Format1TemplatesFile
	})
}

func (w *writer) drop(name string) {
	if at, err := w.locate(name, false, 0); err == nil {
		_ = unix.Unlinkat(at.dir.fd, path.Base(name), 0)
	}
}

// logChange adds the run to the audit trail, once. It comes just before the first
// change, so that no kill leaves a change without its event. Its failure fails no run.
func (w *writer) logChange() {
	if w.opts.Plain || w.logged {
		return
	}
	w.logged = true
	dir, err := w.destination(layout.StateDir)
	var f *folder
	if err == nil {
		f, err = w.folder(dir, 0)
	}
	if err == nil {
		run, subject := w.run, cmp.Or(w.record.header.Subject, w.run.Subject)
		err = trail.Writer{StateDir: f.fd, Sync: f.volume == nil}.Append(trail.Event{
			Account: w.name, Kind: trail.Change, Run: run.ID, Command: run.Command, Subject: subject,
			Actor: run.Actor, UID: new(unix.Getuid()), Why: run.Why,
		})
	}
	if err != nil {
		message := "this change is missing from the audit trail: " + err.Error()
		w.findings = append(w.findings, plan.Finding{Kind: plan.TrailFailed, Path: layout.StateDir, Message: message})
	}
}
