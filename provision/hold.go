package provision

import (
	"context"
	"path/filepath"

	"github.com/sitedesk/sitedesk-account/internal/fleet"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/release"
	"github.com/sitedesk/sitedesk-account/reconcile"
)

// Hold keeps an account on its own release: Upgrade and Rollback skip it, and no
// reconcile brings it another platform's rows. The error is the result's.
func Hold(ctx context.Context, dir string, opts reconcile.Options) (reconcile.Result, error) {
	return setHeld(ctx, dir, opts, "hold", true)
}

// Unhold ends a Hold. The next Upgrade moves the account.
func Unhold(ctx context.Context, dir string, opts reconcile.Options) (reconcile.Result, error) {
	return setHeld(ctx, dir, opts, "unhold", false)
}

func setHeld(ctx context.Context, dir string, opts reconcile.Options, command string, held bool) (reconcile.Result, error) {
	releases := release.NewResolver(nil)
	result, _ := fleet.One(ctx, dir, opts.Fleet(command), fleet.Plain(func(d *plan.Draft) {
		record, _ := releases.Cache.Record(d) // a damaged record must not keep an account from being held
		d.Release, d.Subject = record.Release, record.Release
		d.Fail(release.Hold(d, held))
	}))
	if result.Outcome == plan.Changed && !opts.DryRun && !opts.Diff {
		_ = releases.SettleRollout(ctx, releases.Root(filepath.Dir(result.Dir))) // the next upgrade or reconcile tries again
	}
	if opts.Report != nil {
		opts.Report(result)
	}
	return result, result.Err
}
