// Package provision creates accounts from a platform's templates, and brings
// newer templates to existing ones without losing an operator's edits.
package provision

import (
	"cmp"
	"context"
	"errors"

	"github.com/sitedesk/sitedesk-account/internal/fleet"
	"github.com/sitedesk/sitedesk-account/internal/harness"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/release"
	"github.com/sitedesk/sitedesk-account/reconcile"
)

// Options says how to bring the templates in, besides how to run the reconcile
// that follows. Hooks are installed if there is a program for them to run:
// Program, GuardBin, or a copy that is beside the accounts already. Otherwise
// the account has a guard-unregistered finding.
type Options struct {
	reconcile.Options

	// Base is the directory of the platform that the older scripts made the
	// accounts from. It stands in where no last-written template is recorded.
	Base string
	// Where the operator and the template changed the same place, the
	// operator's text stays and is reported as a conflict. Overwrite takes the
	// template's text instead; KeepEdits keeps the operator's for good.
	Overwrite, KeepEdits bool
	// Prune removes unedited specialists that the platform has dropped.
	Prune bool
	// GuardBin is a program for the hooks to run in place of a copy of Program.
	GuardBin string
	// Sandbox switches the sandbox for the agents' shells; nil leaves it as it is.
	Sandbox *bool
	// Isolation set to false lets a client's agents start although they can open
	// other accounts; nil leaves it as it is.
	Isolation *bool
	// Owner is "USER" or "USER:GROUP": whom root makes a new account for. By
	// default that is the owner of the directory above it. A GROUP may read the account.
	Owner string
	// Expect, if set, is the id of the only release that the platform may be.
	Expect string

	// The rest is for Upgrade. Batches is a list such as "1,10%": the sizes of the
	// batches to go in, of which the last repeats.
	Batches string
	// MaxFailures starts no further account once more than so many have failed.
	// Nil is no limit, or with Batches 0.
	MaxFailures *int
	// Verify is called with the directories of each batch once it is upgraded. An
	// error stops the rollout, and the next call verifies that batch first.
	Verify func(ctx context.Context, dirs []string) error
}

// Account creates the account at dir, or completes and upgrades it, and then
// reconciles it. A new account appears whole or not at all. If the account
// fails, the error is the result's.
func Account(ctx context.Context, dir string, profile Profile, opts Options) (reconcile.Result, error) {
	targets, err := fleet.Dirs(dir)
	if err = errors.Join(err, profile.check()); err != nil {
		return reconcile.Result{}, err
	}
	r, err := opts.newRun("provision", &profile)
	if err != nil {
		return reconcile.Result{}, err
	}
	if r.fleet.Owner, err = Owner(opts.Owner, dir); err != nil {
		return reconcile.Result{}, err
	}
	at := r.releases.Root(targets.Roots()[0])
	if !r.preview() && r.anyTakes(ctx, targets) {
		if r.store(ctx, at) && !r.isBuiltInAmongOthers(at) {
			r.storeErr = at.Update(ctx, func(x *release.Index) { x.Provision(r.release()) })
		}
	}
	var result reconcile.Result
	// Whether there will be an account at all takes the whole plan.
	needsGuard := func(host *harness.Host, d *plan.Draft) bool { return r.plan(host, d).usesCopy }
	_, err = r.apply(ctx, r.placeGuard(ctx, targets, at, needsGuard), targets, r.fleet, func(done plan.Result) { result = done })
	if result.Outcome == plan.Changed && !r.preview() {
		_ = r.releases.SettleRollout(ctx, at) // the account is whole, and the next upgrade or reconcile tries again
	}
	return result, cmp.Or(err, result.Err)
}

// isBuiltInAmongOthers reports whether the built-in templates are going into a
// root that is on a platform. A forgotten --platform must not make them its
// newest release, and every other account behind.
func (r *run) isBuiltInAmongOthers(at *release.Root) bool {
	index, _ := at.Index()
	if r.releases.Named != nil || index.Newest() == "" {
		return false
	}
	newest, err := r.releases.Load(at, index.Newest())
	return err == nil && !newest.IsBuiltIn()
}
