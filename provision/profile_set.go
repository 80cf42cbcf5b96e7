package provision

import (
	"context"
	"errors"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/harness"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/privacy"
	"github.com/sitedesk/sitedesk-account/internal/upgrade"
	"github.com/sitedesk/sitedesk-account/reconcile"
	"github.com/sitedesk/sitedesk-account/templates"
)

// SetProfile changes an account's account.json, and the files that follow from it. The account
// stays on its own release, so opts.Platform is not used. It reports as reconcile.Root does.
func SetProfile(ctx context.Context, dir string, profile Profile, opts reconcile.Options) (reconcile.Summary, error) {
	return setProfile(ctx, oneAccount(dir), profile, opts)
}

// SetProfileAll is SetProfile for the accounts under a root, as one run.
func SetProfileAll(ctx context.Context, root string, profile Profile, opts reconcile.Options) (reconcile.Summary, error) {
	return setProfile(ctx, accountsUnder(root, opts), profile, opts)
}

func setProfile(ctx context.Context, list listTargets, profile Profile, opts reconcile.Options) (reconcile.Summary, error) {
	if err := profile.check(); err != nil {
		return reconcile.Summary{}, err
	}
	if profile.isZero() {
		return reconcile.Summary{}, text.WithCode(text.CodeUsage, errors.New("nothing to set; give a tier, a role or a value"))
	}
	targets, err := list()
	if err != nil {
		return reconcile.Summary{}, err
	}
	opts.Platform = nil
	releases, run := reconcile.NewPlanners(nil), opts.Fleet("profile set")
	run.Subject = profile.subject()

	// A role decides the sandbox and the root's record, which come with the hooks.
	planHooks := func(host *harness.Host, d *plan.Draft) bool {
		if profile.Role == "" {
			return host.Repair(d)
		}
		return host.Install(d, harness.Options{Privacy: privacy.Request{House: profile.Role == House}})
	}
	placed := harness.GuardCopy{Source: opts.Program, Needs: planHooks}.Place(ctx, targets, run)
	return placed.Run(ctx, targets, run, func(d *plan.Draft) {
		own, err := ownRelease(d, releases)
		if err == nil {
			err = profile.checkAgainst(d, readProfile(d), own)
		}
		if err == nil {
			err = profile.plan(d)
		}
		if err != nil {
			d.Abandon(err)
			return
		}
		followed := upgrade.FollowProfile(d, releases.Resolver)
		releases.OwnPlanner(d).Plan(d, followed, func(d *plan.Draft) { planHooks(placed.Host, d) })
		releases.ReportTier(d)
	}, opts.Report)
}

// ownRelease returns the release that an account's text is on, or nil if it has recorded none.
func ownRelease(d *plan.Draft, releases *reconcile.Planners) (*templates.Platform, error) {
	record, err := releases.Cache.Record(d)
	if err != nil || record.Release == "" {
		return nil, err
	}
	return releases.Load(releases.Root(d.Root()), record.Release)
}
