// Package ops has the operations that no public package offers. Each is one
// function with one result type, which the command prints or encodes as JSON.
package ops

import (
	"context"
	"time"

	"github.com/sitedesk/sitedesk-account/internal/fleet"
	"github.com/sitedesk/sitedesk-account/internal/pass"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/root"
)

// DefaultLockTimeout is how long an operation waits for an account's lock.
const DefaultLockTimeout = fleet.DefaultLockTimeout

// Write says how an operation writes.
type Write struct {
	DryRun      bool          // plan, report, and write nothing
	Diff        bool          // fill Result.Diff; implies DryRun
	Fold        bool          // show each distinct change of the diffs once
	LockTimeout time.Duration // 0 is DefaultLockTimeout; below 0 does not wait
	Actor, Why  string        // for the audit trail
	Program     string        // the running binary, which replaces a guard's copy that cannot write the current format
}

// Preview reports whether nothing is to be written.
func (w Write) Preview() bool { return w.DryRun || w.Diff || w.Fold }

// options starts the options of a run, which the history knows by this command.
func (w Write) options(command string) fleet.Options {
	return fleet.Options{
		Command: command, Actor: w.Actor, Why: w.Why, DryRun: w.DryRun, Diff: w.Diff, LockTimeout: w.LockTimeout,
		BeforeMigration: root.ReplaceOutdatedCopy(w.Program),
	}
}

// Walk names the accounts of an operation.
type Walk struct {
	Paths          []string // accounts, or with All one root
	All            bool
	fleet.Selector // with All
	Jobs           int
	Progress       func(done, total int)
}

func (w Walk) targets() (fleet.Targets, error) {
	if w.All {
		return pass.Choose(w.Paths[0], w.Selector)
	}
	return fleet.Dirs(w.Paths...)
}

// walk runs a planner over the accounts of a Walk.
func walk[T any](
	ctx context.Context,
	w Walk,
	opts fleet.Options,
	planner fleet.Planner[T],
	report func(plan.Result, T),
) (plan.Summary, error) {
	targets, err := w.targets()
	if err != nil {
		return plan.Summary{}, err
	}
	opts.Jobs, opts.Progress = w.Jobs, w.Progress
	return fleet.Run(ctx, targets, opts, planner, report)
}
