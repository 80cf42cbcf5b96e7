package provision

import (
	"context"

	"github.com/sitedesk/sitedesk-account/internal/fleet"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/release"
	"github.com/sitedesk/sitedesk-account/reconcile"
)

// Hold keeps an account on its own release: Upgrade and Rollback skip it, and no
// reconcile brings it another platform's rows. It reports as reconcile.Root does.
func Hold(ctx context.Context, dir string, opts reconcile.Options) (reconcile.Summary, error) {
	return setHeld(ctx, oneAccount(dir), opts, "hold", true)
}

// HoldAll is Hold for the accounts under a root, as one run.
func HoldAll(ctx context.Context, root string, opts reconcile.Options) (reconcile.Summary, error) {
	return setHeld(ctx, accountsUnder(root, opts), opts, "hold", true)
}

// Unhold ends a Hold. The next Upgrade moves the account.
func Unhold(ctx context.Context, dir string, opts reconcile.Options) (reconcile.Summary, error) {
	return setHeld(ctx, oneAccount(dir), opts, "unhold", false)
}

// UnholdAll is Unhold for the accounts under a root, as one run.
func UnholdAll(ctx context.Context, root string, opts reconcile.Options) (reconcile.Summary, error) {
	return setHeld(ctx, accountsUnder(root, opts), opts, "unhold", false)
}

func setHeld(ctx context.Context, list listTargets, opts reconcile.Options, command string, held bool) (reconcile.Summary, error) {
	targets, err := list()
	if err != nil {
		return reconcile.Summary{}, err
	}
	releases := release.NewResolver(nil)
	summary, err := fleet.Run(ctx, targets, opts.Fleet(command), fleet.Plain(func(d *plan.Draft) {
		record, _ := releases.Cache.Record(d) // A damaged record must not keep an account from being held.
		d.Release, d.Subject = record.Release, record.Release
		d.Fail(release.Hold(d, held))
	}), reportTo(opts))
	if summary.Changed > 0 && !opts.Preview() {
		_ = releases.SettleRollout(ctx, releases.Root(targets.Roots()[0])) // The next upgrade or reconcile tries again.
	}
	return summary, err
}
