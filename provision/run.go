package provision

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/sitedesk/sitedesk-account/internal/fleet"
	"github.com/sitedesk/sitedesk-account/internal/format/merge"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/harness"
	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/release"
	"github.com/sitedesk/sitedesk-account/internal/upgrade"
	"github.com/sitedesk/sitedesk-account/reconcile"
	"github.com/sitedesk/sitedesk-account/templates"
)

// run is one call of Account, FromList or Upgrade.
type run struct {
	Options
	profile  *Profile        // nil for an upgrade
	merging  upgrade.Options // with the named platform, or else the built-in one
	releases *reconcile.Planners
	fleet    fleet.Options
	hooks    harness.Options
	listed   map[string]*listedAccount // by name; nil unless the run is that of a list

	storeTried bool
	storeErr   error // why the root could not take the release
}

func (o Options) newRun(command string, profile *Profile) (_ *run, err error) {
	r := &run{Options: o, profile: profile, releases: reconcile.NewPlanners(o.Platform), fleet: o.Fleet(command)}
	r.merging = upgrade.Options{
		Platform:  templates.OrDefaults(o.Platform),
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
	// Without a platform, provision learns the release only from the account.
	if profile == nil || o.Platform != nil {
		if err := r.checkExpected(r.merging.Platform); err != nil {
			return nil, err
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

func (r *run) checkExpected(p *templates.Platform) error {
	if r.Expect == "" || r.Expect == p.ID() {
		return nil
	}
	return &text.Error{
		File:  p.Dir(),
		Cause: fmt.Sprintf("the platform is release %s, not the expected %s", p.ID(), text.Printable(r.Expect)),
		Cure:  "it has changed since the preview; preview it again",
		Code:  text.CodeUnexpectedRelease,
	}
}

func (r *run) release() string { return r.merging.Platform.ID() }

// planned is what the steps on the root need to know of an account's plan.
type planned struct {
	platform *templates.Platform // the one that it merges, or nil
	moves    bool                // it was on another release, or on none
	usesCopy bool                // its hooks run the root's copy of the guard
}

func (r *run) plan(host *harness.Host, d *plan.Draft) (p planned) {
	r = r.forAccount(d.Name())
	held, hooks := release.IsHeld(d), r.hookOptions(d)
	var profileBefore layout.Profile
	switch {
	case r.profile != nil:
		profileBefore = readProfile(d)
		if !r.planProfile(d) {
			return p
		}
	case held:
		release.SkipHeld(d)
		return p
	default:
		planIgnores(d)
	}

	before, _ := r.releases.Cache.Record(d) // The merge reports a record that cannot be read.
	platform, err := r.platformFor(d, before, held)
	if err == nil && r.profile != nil {
		own, _ := ownRelease(d, r.releases) // The reconcile that follows reports one that is lost.
		err = r.profile.checkAgainst(d, profileBefore, cmp.Or(platform, own))
	}
	if err != nil {
		d.Abandon(err)
		return p
	}
	var upgraded release.Result
	if platform != nil {
		merging := r.merging
		merging.Platform = platform
		upgraded = merging.Plan(d)
	}
	merged := upgraded.Merged()
	if !merged && upgrade.NeedsProfile(d, r.releases.Resolver) {
		upgraded = upgrade.FollowProfile(d, r.releases.Resolver)
	}
	var planner *reconcile.Planner
	if merged {
		p.platform, p.moves = platform, before.Release != platform.ID()
		d.Subject, planner = platform.ID(), r.releases.With(platform, reconcile.OwnRelease)
		r.reportRelease(d, platform, before)
	} else {
		planner = r.releases.OwnPlanner(d)
	}
	hooks.Privacy.Upgrade = r.makesPrivate(before.Release, merged)
	planner.Plan(d, upgraded, func(d *plan.Draft) { p.usesCopy = host.Install(d, hooks) })
	r.releases.ReportTier(d)
	if r.profile != nil {
		r.releases.ReportRejected(d)
	}
	return p
}

// reportRelease gives the findings of an account that merges a platform.
func (r *run) reportRelease(d *plan.Draft, platform *templates.Platform, before *release.Record) {
	switch {
	case platform != r.merging.Platform: // It came from the store.
	case !r.storeTried && !r.Preview(): // The account has changed since firstToMerge saw it.
		release.ReportMissing(d, &text.Error{File: d.Root(), Cause: "the release was not stored here", Cure: "run again"})
	default:
		release.ReportMissing(d, r.storeErr)
	}
	if r.profile != nil && before.Release != "" {
		r.releases.ReportStaleProvision(d, before)
	}
}

// store makes the platform a release of the root, or sets storeErr.
func (r *run) store(ctx context.Context, root *release.Root) {
	r.storeTried, r.storeErr = true, root.Store(ctx, r.merging.Platform)
}

// planWithoutWriting plans the targets in turn, until report returns false.
func (r *run) planWithoutWriting(ctx context.Context, targets fleet.Targets, report func(plan.Result, planned) bool) {
	host, opts := harness.NewHost(), r.fleet
	if r.Program != "" {
		host.Expect(harness.CopyIn(targets.Roots()[0]), nil)
	}
	opts.DryRun, opts.Diff, opts.Progress = true, false, nil
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	planner := func(d *plan.Draft) planned { return r.plan(host, d) }
	// The run over the accounts reports whatever goes wrong here.
	_, _ = fleet.Run(ctx, targets, opts, planner, func(result plan.Result, p planned) {
		if !report(result, p) {
			stop()
		}
	})
}

// firstToMerge returns the plan of the first account that will merge a platform, or the zero value.
func (r *run) firstToMerge(ctx context.Context, targets fleet.Targets) (first planned) {
	r.planWithoutWriting(ctx, targets, func(result plan.Result, p planned) bool {
		// A new account that fails is not created.
		if first.platform == nil && (result.Err == nil || exists(result.Dir)) {
			first = p
		}
		return first.platform == nil
	})
	return first
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// placeGuard leaves a working copy to an open rollout, since it also guards the accounts that
// the rollout has not reached.
func (r *run) placeGuard(
	ctx context.Context,
	targets fleet.Targets,
	root *release.Root,
	needs func(*harness.Host, *plan.Draft) bool,
) *harness.Placed {
	staysOpen := root.IndexOrEmpty().Rollout != nil && (r.profile != nil || !r.closesRollout())
	wouldOpen := r.Preview() && r.isStaged()
	return harness.GuardCopy{
		Source:  r.Program,
		Replace: !staysOpen && !wouldOpen,
		Needs:   needs,
	}.Place(ctx, targets, r.fleet)
}

// apply runs over the targets, and calls report with each result before the caller's Report.
func (r *run) apply(
	ctx context.Context,
	placed *harness.Placed,
	targets fleet.Targets,
	opts fleet.Options,
	report func(plan.Result),
) (plan.Summary, error) {
	return placed.Run(ctx, targets, opts, func(d *plan.Draft) { r.plan(placed.Host, d) }, func(result plan.Result) {
		report(result)
		if r.Report != nil {
			r.Report(result)
		}
	})
}
