package provision

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"

	"github.com/sitedesk/sitedesk-account/internal/fleet"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/harness"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/release"
	"github.com/sitedesk/sitedesk-account/reconcile"
	"github.com/sitedesk/sitedesk-account/templates"
)

// RollbackOptions says which release to withdraw, besides how to run. Platform is not used.
type RollbackOptions struct {
	reconcile.Options

	From string // a release's id; "" is the one that the last upgrade named
}

// Rollback withdraws a release, and takes each account under a root that is on
// it to the release that it had before. That is a merge: whatever operators have
// changed since stays. An account that is held, or has nothing to go back to, is
// skipped. It reports as Upgrade does.
func Rollback(ctx context.Context, dir string, opts RollbackOptions) (reconcile.Summary, error) {
	opts.Platform = nil
	targets, err := opts.Options.Targets(dir)
	var dirs []string
	if err == nil {
		dirs, err = targets.Dirs()
	}
	if err != nil {
		return reconcile.Summary{}, err
	}
	releases, run := reconcile.NewPlanners(nil), opts.Options.Fleet("rollback")
	at, preview := releases.Root(targets.Root()), opts.DryRun || opts.Diff
	if !preview {
		unlock, err := at.Lock(false, cmp.Or(opts.LockTimeout, fleet.DefaultLockTimeout))
		if errors.Is(err, fs.ErrNotExist) {
			err = nothingToRollBack(at)
		}
		if err != nil {
			return reconcile.Summary{}, err
		}
		defer unlock()
	}
	index, from, err := chooseWithdrawal(at, opts.From)
	if opts.From == "" && broughtOnlyDefaults(at, from) {
		return rollBackDefaults(ctx, at, index, targets, opts)
	}
	if err != nil {
		return reconcile.Summary{}, err
	}
	run.RunID, run.Subject = fleet.NewRunID(), from
	withdraw := func(x *release.Index) { x.Withdraw(from, run.RunID) }
	if !preview && (!index.IsWithdrawn(from) || index.Rollout != nil) {
		if err := at.Update(ctx, withdraw); err != nil {
			return reconcile.Summary{}, err
		}
	}

	back := rollbackPlanner{
		Withdrawn: append(index.WithdrawnIDs(), from), Index: index, Cache: releases.Cache,
		Load: func(id string) (*templates.Platform, error) { return releases.Load(at, id) },
	}
	placed := harness.GuardCopy{Source: opts.Program, Needs: (*harness.Host).Repair}.Place(ctx, targets, run)
	summary, err := placed.Run(ctx, targets, run, func(d *plan.Draft) {
		if result, ok := back.Plan(d); ok {
			releases.PlannerOf(d, result.Own).Plan(d, result, func(d *plan.Draft) { rollBackHooks(placed.Host, d, d.Subject) })
		} else if len(d.Errors) == 0 && madePrivateOn(d, from) {
			placed.Host.TakeBackDefaults(d)
		}
	}, opts.Report)
	summary.Rollout = &plan.Rollout{Release: from}
	if p, err := at.Load(from); err == nil {
		summary.Rollout.Version = p.Version()
	}
	if preview {
		return summary, err
	}
	if summary.Changed > 0 { // to undo a run that finishes an earlier one lifts the withdrawal too
		err = errors.Join(err, at.Update(context.WithoutCancel(ctx), withdraw))
	}
	survey, settleErr := releases.Settle(ctx, at)
	if settleErr == nil && summary.Failed == 0 {
		settleErr = survey.Err(dirs)
	}
	summary.Rollout.Releases = survey.Groups(from)
	return summary, errors.Join(err, settleErr)
}

// chooseWithdrawal returns the release to withdraw. It need not be whole, or even still stored.
func chooseWithdrawal(at *release.Root, named string) (release.Index, string, error) {
	index, err := at.Index()
	from := cmp.Or(named, index.Named)
	switch {
	case err != nil:
	case from == "":
		err = nothingToRollBack(at)
	case from != index.Named && !slices.Contains(index.Releases, from) && !index.IsWithdrawn(from):
		if _, err = at.Load(from); text.CodeOf(err) == text.CodeDamagedState {
			err = nil
		}
	}
	return index, from, err
}

func nothingToRollBack(at *release.Root) error {
	return &text.Error{
		File: at.Dir, Cause: "it has no record of a release that an upgrade named",
		Cure: "give --from with a release that platform list shows, or take a run back with undo", Code: text.CodeUnknownRelease,
	}
}
