package history

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/sitedesk/sitedesk-account/internal/fleet"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/release"
	"github.com/sitedesk/sitedesk-account/reconcile"
)

// UndoOptions says which run to take back. Platform is not used.
type UndoOptions struct {
	reconcile.Options

	Run string // its id; for one account, "" is the latest
	// Force also replaces files that have changed since the run. A specialist
	// that another run disabled stays disabled.
	Force bool
}

// UndoSummary is what an undo came to.
type UndoSummary struct {
	reconcile.Summary
	Undoes  string `json:"undoes,omitempty"`  // the run that was to be taken back
	Command string `json:"command,omitempty"` // of that run
	Subject string `json:"subject,omitempty"` // of that run
	// NotUndone names the accounts that failed, and so may still have its changes.
	NotUndone []string `json:"notUndone,omitempty"`
}

// Undo restores the bytes and modes that a run replaced in one account, and
// removes what it created. If one of those files has changed since, it changes
// nothing. An undo is itself a run. It reports as reconcile.Root does.
func Undo(ctx context.Context, dir string, opts UndoOptions) (UndoSummary, error) {
	targets, err := fleet.Dirs(dir)
	if err != nil {
		return UndoSummary{}, err
	}
	return opts.run(ctx, dir, targets)
}

// UndoAll is Undo for the accounts under a root. It needs opts.Run.
func UndoAll(ctx context.Context, root string, opts UndoOptions) (UndoSummary, error) {
	if opts.Run == "" {
		return UndoSummary{}, text.WithCode(text.CodeUsage, errors.New("no run was named; each account has its own latest"))
	}
	targets, err := opts.Targets(root)
	if err != nil {
		return UndoSummary{}, err
	}
	return opts.run(ctx, root, targets)
}

func (o UndoOptions) run(ctx context.Context, dir string, targets fleet.Targets) (done UndoSummary, err error) {
	run := o.Fleet("undo")
	run.AnyDir = true
	var undone []string
	created := 0
	undo := planner{Run: o.Run, Force: o.Force, SkipCreated: targets.Root() != ""}
	done.Summary, err = fleet.Run(ctx, targets, run, undo.Plan, func(r plan.Result, of Run) {
		if of.ID != "" {
			done.Undoes, done.Command, done.Subject = of.ID, of.Command, of.Subject
		}
		switch {
		case r.Outcome == plan.Failed:
			done.NotUndone = append(done.NotUndone, r.Account)
		case of.ID != "" && r.Outcome == plan.Skipped:
			created++
		case of.ID != "":
			undone = append(undone, r.Dir)
		}
		if o.Report != nil {
			o.Report(r)
		}
	})
	if err == nil && done.Undoes == "" && done.Failed == 0 {
		return done, noSuchRun(dir, o.Run)
	}
	if err == nil && done.Changed+done.Failed == 0 && created > 0 {
		return done, &text.Error{
			File:  dir,
			Cause: "run " + done.Undoes + " has nothing to take back but the accounts that it created, and undo never removes one",
			Cure:  "remove their directories yourself if they are not wanted",
			Code:  text.CodeUnsupported,
		}
	}
	done.Undoes = cmp.Or(done.Undoes, o.Run)
	if movesReleases(done.Command) && !o.Preview() {
		wholeRoot := targets.Root() != "" && !o.Narrows()
		indexErr := release.Undone(context.WithoutCancel(ctx), targets.Roots()[0], done.Undoes, done.Run, undone, wholeRoot)
		err = errors.Join(err, indexErr)
	}
	return done, err
}

// movesReleases reports whether the root's index must follow the undo of a command.
func movesReleases(command string) bool {
	return slices.Contains([]string{"provision", "upgrade", "rollback", "undo", "unhold"}, command)
}
