// Package reconcile brings existing accounts in line: it backfills the deny
// fence, merges the regions, reconciles routing lines, repairs the guard's hook
// entries and reports findings. It never rewrites prose or installs specialists.
package reconcile

import (
	"context"
	"errors"
	"time"

	"github.com/sitedesk/sitedesk-account/internal/fleet"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/pass"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/planner/hooks"
	"github.com/sitedesk/sitedesk-account/internal/planner/specialists"
	"github.com/sitedesk/sitedesk-account/internal/planner/upgrade"
	"github.com/sitedesk/sitedesk-account/internal/root"
	"github.com/sitedesk/sitedesk-account/templates"
)

// Options says how to run. The zero value writes, with the embedded defaults.
type Options struct {
	Platform *templates.Platform // nil is each account's own release, or else templates.Defaults
	DryRun   bool                // plan, report, and write nothing
	Diff     bool                // fill Result.Diff; implies DryRun

	// Program is the path of a sitedesk-account binary. The guard that hooks
	// run is a copy of it, kept beside the accounts.
	Program string

	// Actor and Why go into the audit trail of each account that changes. No Actor
	// means $SITEDESK_ACTOR, or else the user who ran sudo, or else the user.
	Actor, Why string

	// These choose among a root's accounts; choosing none is an error.
	Exclude []string // globs of directory names to leave out
	Only    []string // globs of directory names, of which one must match
	// Where holds conditions such as "tier=gold", on role, tier, plugin or release.
	// Values of one key are alternatives, and different keys must all hold.
	Where []string

	Jobs        int           // accounts in hand at once; 0 chooses
	LockTimeout time.Duration // 0 is five seconds; below 0 does not wait

	// Report is called with each account's result, in name order and never
	// twice at once. Progress is called as directories are finished.
	Report   func(Result)
	Progress func(done, total int)
}

// Root reconciles every account under a root. An account that fails stops no
// other: it is reported and counted, and the error is only for the run as a
// whole. Cancelling ctx lets the accounts in hand finish.
func Root(ctx context.Context, root string, opts Options) (Summary, error) {
	targets, err := pass.Options(opts).Root(root)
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
	releases, run := pass.NewReleases(opts.Platform), pass.Options(opts).Fleet("agents-md")
	run.AnyDir = true
	result, _ := fleet.One(ctx, dir, run, fleet.Plain(func(d *plan.Draft) {
		from := releases.Templates(d)
		for _, err := range (specialists.Routing{Template: from.Admin()}).Plan(d) {
			d.Fail(err)
		}
		upgrade.RecordCreated(d, from)
	}))
	if opts.Report != nil {
		opts.Report(result)
	}
	return result, result.Err
}

func (o Options) run(ctx context.Context, targets fleet.Targets) (Summary, error) {
	releases, run := pass.NewReleases(o.Platform), pass.Options(o).Fleet("reconcile")
	run.BeforeWrite = releases.StoreNamed(ctx)
	placed := root.GuardCopy{Source: o.Program, Needs: (*hooks.Host).Repair}.Place(ctx, targets, run)
	repair := func(d *plan.Draft) { placed.Host.Repair(d) }
	summary, err := placed.Run(ctx, targets, run, func(d *plan.Draft) {
		releases.Planner(d).Plan(d, upgrade.Result{}, repair)
		standing, _ := releases.Cache.Standing(d) // the planner has reported a damaged record
		standing.ReportRenames(d)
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
	// Rollout is the part of a Summary that says how far a release has come.
	Rollout = plan.Rollout
	// ReleaseGroup is the accounts of a Rollout that are on one release.
	ReleaseGroup = plan.ReleaseGroup
	// Outcome is how a run ended for one account.
	Outcome = plan.Outcome
	// Change is one thing that a run does to an account.
	Change = plan.Change
	// Op is what a change does to its path.
	Op = plan.Op
	// Finding is something that is reported and never acted on.
	Finding = plan.Finding
	// Kind names a sort of finding. Later releases may add kinds.
	Kind = plan.Kind
	// Facts is the part of a Result that says what the account is like afterwards.
	Facts = plan.Facts
	// Routing counts an account's routing lines.
	Routing = plan.Routing
)

// The outcomes. In a dry run, Changed means that the account would change.
const (
	Unchanged = plan.Unchanged
	Changed   = plan.Changed
	Skipped   = plan.Skipped
	Failed    = plan.Failed
)
