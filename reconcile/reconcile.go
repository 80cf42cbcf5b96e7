// Package reconcile brings existing accounts in line: it backfills the deny
// fence, merges the regions, reconciles routing lines, repairs the guard's hook
// entries and reports findings. It touches prose and specialists only to follow a
// tier or values that another program has changed.
package reconcile

import (
	"context"
	"errors"

	"github.com/sitedesk/sitedesk-account/internal/fleet"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/harness"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/release"
	"github.com/sitedesk/sitedesk-account/internal/upgrade"
	"github.com/sitedesk/sitedesk-account/registry"
)

// Root reconciles every account under a root. An account that fails stops no
// other: it is reported and counted, and the error is only for the run as a
// whole. Cancelling ctx lets the accounts in hand finish.
func Root(ctx context.Context, root string, opts Options) (Summary, error) {
	opts.AllowUnmatched = true // An account that has left must not stop the periodic job for all others.
	targets, err := opts.Targets(root)
	if err != nil {
		return Summary{}, err
	}
	return opts.run(ctx, targets)
}

// Accounts is Root for directories that are named one by one.
func Accounts(ctx context.Context, dirs []string, opts Options) (Summary, error) {
	if len(dirs) == 0 {
		return Summary{}, text.WithCode(text.CodeUsage, errors.New("no account was named"))
	}
	targets, err := fleet.Dirs(dirs...)
	if err != nil {
		return Summary{}, err
	}
	return opts.run(ctx, targets)
}

// RoutingLines reconciles only the routing lines of one directory, which needs
// no SCHEMA.md or account.json. The error is the result's.
func RoutingLines(ctx context.Context, dir string, opts Options) (Result, error) {
	releases, run := release.NewResolver(opts.Platform), opts.Fleet("agents-md")
	run.AnyDir = true
	result, _ := fleet.One(ctx, dir, run, fleet.Plain(func(d *plan.Draft) {
		if err := d.CheckNotRoot(); err != nil {
			d.Fail(err)
			return
		}
		from := releases.Templates(d)
		record, _ := releases.Cache.Record(d) // The lines do not need a sound record.
		for _, err := range registry.RoutingFor(d, record, from).Plan(d) {
			d.Fail(err)
		}
		release.RecordCreated(d, from)
	}))
	if opts.Report != nil {
		opts.Report(result)
	}
	return result, result.Err
}

func (o Options) run(ctx context.Context, targets fleet.Targets) (Summary, error) {
	releases, run := NewPlanners(o.Platform), o.Fleet("reconcile")
	run.BeforeWrite = releases.storeNamed(ctx)
	placed := harness.GuardCopy{Source: o.Program, Needs: (*harness.Host).Repair}.Place(ctx, targets, run)
	repair := func(d *plan.Draft) { placed.Host.Repair(d) }
	summary, err := placed.Run(ctx, targets, run, func(d *plan.Draft) {
		var followed release.Result
		if upgrade.NeedsProfile(d, releases.Resolver) {
			followed = upgrade.FollowProfile(d, releases.Resolver)
		}
		releases.Planner(d).Plan(d, followed, repair)
		releases.ReportTier(d)
		releases.ReportRejected(d)
	}, o.Report)
	for _, dir := range targets.Roots() {
		err = errors.Join(err, releases.Reconciled(ctx, releases.Root(dir), o.DryRun || o.Diff))
	}
	if targets.Root() != "" {
		summary.Rollout = releases.OpenRollout(releases.Root(targets.Root()))
	}
	return summary, err
}

type (
	// Result is what a run did to one account, or in a dry run would do.
	Result = plan.Result
	// Summary counts the accounts of a run by outcome.
	Summary = plan.Summary
)
