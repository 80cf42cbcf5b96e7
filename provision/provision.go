// Package provision creates accounts from a platform's templates, and brings
// newer templates to existing ones without losing an operator's edits.
package provision

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/sitedesk/sitedesk-account/internal/account"
	"github.com/sitedesk/sitedesk-account/internal/fileio"
	"github.com/sitedesk/sitedesk-account/internal/fleet"
	"github.com/sitedesk/sitedesk-account/internal/harness"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/release"
	"github.com/sitedesk/sitedesk-account/internal/upgrade"
	"github.com/sitedesk/sitedesk-account/reconcile"
	"github.com/sitedesk/sitedesk-account/templates"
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
	// Nil is no limit, or 0 with Batches or RollbackOnFailure.
	MaxFailures *int
	// Verify is called with the directories of each batch once it is upgraded. An
	// error stops the rollout and marks the release as failed, and the next call
	// verifies that batch first. It should return soon after its context has ended.
	Verify func(ctx context.Context, dirs []string) error
	// VerifyTimeout, if set, ends the context of each call of Verify after so long.
	VerifyTimeout time.Duration
	// RollbackOnFailure follows a rollout that stops with a Rollback of the whole root. That
	// gives its results to ReportRollback, and its counts as the summary's Rollback.
	RollbackOnFailure bool
	ReportRollback    func(reconcile.Result)
}

// Account creates the account at dir, or completes it, and then reconciles it. A new
// account appears whole or not at all. If the account fails, the error is the result's.
//
// With a Platform, the account gets that, but a new one is refused a platform that its root has
// left behind. Without, a new account gets its root's current release, and an existing one keeps its own.
func Account(ctx context.Context, dir string, profile Profile, opts Options) (reconcile.Result, error) {
	targets, err := fleet.Dirs(dir)
	if err = errors.Join(err, profile.check()); err != nil {
		return reconcile.Result{}, err
	}
	r, err := opts.newRun("provision", &profile)
	if err != nil {
		return reconcile.Result{}, err
	}
	owner, err := resolveOwner(opts.Owner, dir)
	if err != nil {
		return reconcile.Result{}, err
	}
	r.fleet.OwnerOf = func(string) *account.Owner { return owner }
	var result reconcile.Result
	first := func() planned { return r.firstToMerge(ctx, targets) }
	_, err = r.provision(ctx, targets, first, func(done plan.Result) { result = done })
	return result, cmp.Or(err, result.Err)
}

// provision prepares the one root that the targets are in, and then runs over them.
// first finds an account that needs its release in the root.
func (r *run) provision(
	ctx context.Context, targets fleet.Targets, first func() planned, report func(plan.Result),
) (plan.Summary, error) {
	root := r.releases.Root(targets.Roots()[0])
	if !r.Preview() {
		// A rollback waits for this run, whose accounts may be on the release that it withdraws.
		activities := root.Activities()
		defer activities.Close()
		activities.Announce(fileio.Provisioning)
		root.ForgetIndex()
		r.recordRelease(ctx, root, first())
	}
	// Whether there will be an account at all takes the whole plan.
	needsGuard := func(host *harness.Host, d *plan.Draft) bool { return r.plan(host, d).usesCopy }
	summary, err := r.apply(ctx, r.placeGuard(ctx, targets, root, needsGuard), targets, r.fleet, report)
	if summary.Changed > 0 && !r.Preview() {
		_ = r.releases.SettleRollout(ctx, root) // The accounts are whole, and the next upgrade or reconcile tries again.
	}
	return summary, err
}

// recordRelease stores the platform that an account is about to merge, unless it came from the store.
func (r *run) recordRelease(ctx context.Context, root *release.Root, first planned) {
	if first.platform != r.merging.Platform {
		return
	}
	r.store(ctx, root)
	if r.storeErr != nil {
		return
	}
	r.storeErr = root.Update(ctx, func(x *release.Index) {
		if first.moves || !slices.Contains(x.Releases, r.release()) {
			x.Classify(first.platform)
			x.Provision(r.release())
		}
	})
}

// planProfile plans what provision does beside the templates. It reports false if the directory is refused.
func (r *run) planProfile(d *plan.Draft) bool {
	if err := d.CheckNotRoot(); err != nil {
		d.Fail(err)
		return false
	}
	if strings.HasPrefix(d.Name(), ".") {
		d.Note("its name starts with a dot, so no run over its root will reach it")
	}
	d.Fail(mend(d))
	d.Fail(r.profile.plan(d))
	d.Fail(planFolders(d))
	return true
}

// platformFor returns the platform to merge into an account, or nil if it keeps the text that it has.
func (r *run) platformFor(d *plan.Draft, before *release.Record, held bool) (p *templates.Platform, err error) {
	root := r.releases.Root(d.Root())
	switch {
	case r.profile == nil:
		return r.merging.Platform, nil
	case r.listed != nil && !isNewAccount(d, before):
		return nil, nil
	case held:
		d.Note("it is held, so it stays on its own release; unhold ends that")
		return nil, nil
	case isNewAccount(d, before):
		d.Created = true
		p, err = root.ForNewAccount(r.Platform)
	case r.Platform != nil || before.Release == "":
		p = r.merging.Platform
	case before.HeldTo() != before.Release || before.IsUnfinished(d):
		return nil, nil // A merge would take back what it has of another release.
	default:
		p, _ = r.releases.Load(root, before.Release) // The reconcile that follows reports one that is lost.
	}
	if p == nil || err != nil {
		return nil, err
	}
	return p, r.checkExpected(p)
}

// isNewAccount reports whether a directory has had no templates yet. It may have its account.json.
func isNewAccount(d *plan.Draft, record *release.Record) bool {
	return record.Source == "" && upgrade.IsBlank(d)
}
