package provision

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/fleet"
	"github.com/sitedesk/sitedesk-account/internal/format/merge"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/harness"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/release"
	"github.com/sitedesk/sitedesk-account/reconcile"
	"github.com/sitedesk/sitedesk-account/templates"
)

// run is one call of Account or Upgrade.
type run struct {
	Options
	profile  *Profile // nil for an upgrade
	merging  mergeOptions
	releases *reconcile.Planners
	fleet    fleet.Options
	hooks    harness.Options
	storeErr error // why the root could not take the release
	stored   bool  // that has been tried
}

func (o Options) newRun(command string, profile *Profile) (_ *run, err error) {
	r := &run{Options: o, profile: profile, releases: reconcile.NewPlanners(o.Platform), fleet: o.Options.Fleet(command)}
	r.merging = mergeOptions{
		Platform:  templates.OrDefaults(o.Options.Platform),
		Prune:     o.Prune,
		Provision: profile != nil,
		Cache:     r.releases.Cache,
	}
	r.fleet.RunID, r.fleet.AnyDir, r.fleet.Create = fleet.NewRunID(), profile != nil, profile != nil
	switch {
	case o.Overwrite && o.KeepEdits:
		return nil, text.WithCode(text.CodeUsage, errors.New("conflicts cannot be both overwritten and kept; choose one"))
	case o.Overwrite:
		r.merging.Side = merge.Theirs
	case o.KeepEdits:
		r.merging.Side = merge.Ours
	}
	if o.Expect != "" && o.Expect != r.release() {
		return nil, &text.Error{
			File:  r.merging.Platform.Dir(),
			Cause: fmt.Sprintf("the platform is release %s, not the expected %s", r.release(), text.Printable(o.Expect)),
			Cure:  "it has changed since the preview; preview it again",
			Code:  text.CodeUnexpectedRelease,
		}
	}
	if o.Base != "" {
		if r.merging.Base, err = templates.LoadBase(o.Base); err != nil {
			return nil, err
		}
	}
	r.hooks.Sandbox = o.Sandbox
	r.hooks.GuardBin, err = harness.CheckProgram(o.GuardBin)
	return r, cmp.Or(err, harness.CheckSandbox(o.Sandbox))
}

func (r *run) preview() bool { return r.DryRun || r.Diff }

func (r *run) release() string { return r.merging.Platform.ID() }

// planned is what the steps on the root need to know of an account's plan.
type planned struct {
	merged   bool // it takes the release
	usesCopy bool // its hooks run the root's copy of the guard
}

func (r *run) plan(host *harness.Host, d *plan.Draft) (p planned) {
	held, hooks := release.IsHeld(d), r.hookOptions(d)
	switch {
	case r.profile != nil:
		if err := refuseRoot(d); err != nil {
			d.Fail(err)
			return p
		}
		if strings.HasPrefix(d.Name(), ".") {
			d.Note("its name starts with a dot, so no run over its root will reach it")
		}
		d.Fail(mend(d))
		d.Fail(r.profile.plan(d))
		d.Fail(planFolders(d))
	case held:
		release.SkipHeld(d)
		return p
	default:
		planIgnores(d)
	}

	var upgraded release.Result
	before, _ := r.releases.Cache.Standing(d) // the merge reports a record that cannot be read
	if held {
		d.Note("it is held, so it stays on its own release; unhold ends that")
	} else {
		upgraded = r.merging.Plan(d)
	}
	planner := r.releases.With(r.merging.Platform, reconcile.Own)
	p.merged = upgraded.Merged()
	if p.merged {
		d.Subject = r.release()
		release.ReportMissing(d, r.whyNotStored(d))
		if r.profile != nil {
			r.releases.ReportStaleProvision(d, before)
		}
	} else {
		planner = r.releases.OwnPlanner(d)
	}
	hooks.Privacy.Upgrade = r.makesPrivate(before.Release, p.merged)
	planner.Plan(d, upgraded, func(d *plan.Draft) { p.usesCopy = host.Install(d, hooks) })
	return p
}

// whyNotStored is also for an account that takes the release although a first look did not show that it would.
func (r *run) whyNotStored(d *plan.Draft) error {
	if !r.stored && !r.preview() {
		return &text.Error{File: d.Root(), Cause: "the release was not stored here", Cure: "run again"}
	}
	return r.storeErr
}

// store makes the platform a release of the root, and reports whether it could.
func (r *run) store(ctx context.Context, at *release.Root) bool {
	r.stored, r.storeErr = true, at.Store(ctx, r.merging.Platform)
	return r.storeErr == nil
}

// look plans the targets without writing, until see returns false.
func (r *run) look(ctx context.Context, targets fleet.Targets, see func(plan.Result, planned) bool) {
	host, opts := harness.NewHost(), r.fleet
	if r.Program != "" {
		host.Expect(harness.CopyIn(targets.Roots()[0]), nil)
	}
	opts.DryRun, opts.Diff, opts.Progress = true, false, nil
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	// The run over the accounts reports whatever goes wrong here.
	_, _ = fleet.Run(
		ctx,
		targets,
		opts,
		func(d *plan.Draft) planned { return r.plan(host, d) },
		func(result plan.Result, p planned) {
			if !see(result, p) {
				stop()
			}
		},
	)
}

// anyTakes reports whether any account will be on the release. A new one that fails is not created.
func (r *run) anyTakes(ctx context.Context, targets fleet.Targets) (takes bool) {
	r.look(ctx, targets, func(result plan.Result, p planned) bool {
		_, absent := os.Lstat(result.Dir)
		takes = takes || p.merged && (result.Err == nil || absent == nil)
		return !takes
	})
	return takes
}

// placeGuard leaves a working copy to an open rollout: it guards the accounts
// that the rollout has not reached too.
func (r *run) placeGuard(
	ctx context.Context,
	targets fleet.Targets,
	at *release.Root,
	needs func(*harness.Host, *plan.Draft) bool,
) *harness.Placed {
	index, _ := at.Index()
	open := index.Rollout != nil && (r.profile != nil || !r.closes()) || r.preview() && r.staged()
	return harness.GuardCopy{
		Source:  r.Program,
		Replace: !open,
		Needs:   needs,
	}.Place(ctx, targets, r.fleet)
}

// apply runs over the targets, and tells see of each result before the caller's Report.
func (r *run) apply(
	ctx context.Context,
	placed *harness.Placed,
	targets fleet.Targets,
	opts fleet.Options,
	see func(plan.Result),
) (plan.Summary, error) {
	return placed.Run(ctx, targets, opts, func(d *plan.Draft) { r.plan(placed.Host, d) }, func(result plan.Result) {
		see(result)
		if r.Report != nil {
			r.Report(result)
		}
	})
}
