package provision

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"
	"time"

	"github.com/sitedesk/sitedesk-account/internal/fileio"
	"github.com/sitedesk/sitedesk-account/internal/fleet"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/harness"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/release"
	"github.com/sitedesk/sitedesk-account/internal/upgrade"
	"github.com/sitedesk/sitedesk-account/reconcile"
	"github.com/sitedesk/sitedesk-account/templates"
)

// RollbackOptions says which release to withdraw, besides how to run. Platform is not used.
type RollbackOptions struct {
	reconcile.Options

	From string // a release's id; "" is the one that the last upgrade named
}

// stopGrace is how long a running upgrade may take to finish the accounts in hand, beyond LockTimeout.
const stopGrace = 30 * time.Second

// Rollback withdraws a release, and takes each account under a root that is on it, or on any
// other that is withdrawn or has failed, to the last good release that it had. That is a merge:
// whatever operators have changed since stays. An account that is held, or has nothing to go
// back to, is skipped. An Upgrade that is running stops first. It reports as Upgrade does.
func Rollback(ctx context.Context, dir string, opts RollbackOptions) (reconcile.Summary, error) {
	targets, err := opts.Targets(dir)
	if err == nil {
		_, err = targets.Dirs()
	}
	if err != nil {
		return reconcile.Summary{}, err
	}
	b := newRollback(targets, opts)
	if opts.From != "" {
		// A mistyped id must not stop a running upgrade.
		if _, err := b.chooseRelease(); err != nil {
			return reconcile.Summary{}, err
		}
	}
	if !opts.Preview() {
		b.activities = b.root.Activities()
		defer b.activities.Close()
		unlock, err := b.lock(ctx)
		// A root without releases has no rollout to wait for.
		if text.CodeOf(err) == text.CodeUnknownRelease && opts.From == "" && broughtOnlyDefaults(b.root, "") {
			return b.takeBackDefaults(ctx)
		}
		if err != nil {
			return reconcile.Summary{}, err
		}
		defer unlock()
	}
	from, err := b.chooseRelease()
	if opts.From == "" && broughtOnlyDefaults(b.root, from) {
		return b.takeBackDefaults(ctx)
	}
	if err != nil {
		return reconcile.Summary{}, err
	}
	return b.withdraw(ctx, from)
}

// rollback is one call of Rollback, or the second half of an Upgrade.
type rollback struct {
	RollbackOptions
	targets    fleet.Targets
	releases   *reconcile.Planners
	root       *release.Root
	activities release.Activities
	fleet      fleet.Options
}

func newRollback(targets fleet.Targets, opts RollbackOptions) *rollback {
	opts.Platform = nil
	b := &rollback{RollbackOptions: opts, targets: targets, releases: reconcile.NewPlanners(nil)}
	b.root, b.fleet = b.releases.Root(targets.Root()), opts.Fleet("rollback")
	b.fleet.RunID = fleet.NewRunID()
	b.fleet.Urgent = true // An agent can flock any account, and must not keep them all on a bad release.
	return b
}

func (b *rollback) lockTimeout() time.Duration {
	return max(cmp.Or(b.LockTimeout, fleet.DefaultLockTimeout), 0)
}

// lock has a running upgrade stop, and then takes the root.
func (b *rollback) lock(ctx context.Context) (unlock func(), err error) {
	b.activities.Announce(fileio.RollingBack)
	unlock, err = b.root.AwaitLock(ctx, b.lockTimeout()+stopGrace)
	if errors.Is(err, fs.ErrNotExist) {
		return func() {}, nil // A root without releases has no rollout, but its accounts may have been made private.
	}
	b.root.ForgetIndex()
	return unlock, err
}

// chooseRelease returns the release to withdraw. It need not be whole, or even still stored.
func (b *rollback) chooseRelease() (string, error) {
	index, err := b.root.Index()
	if err != nil {
		return "", err
	}
	from := cmp.Or(b.From, index.Named, cmp.Or(index.Rejected()...))
	switch {
	case from == "":
		return "", nothingToRollBack(b.root)
	case from == index.Named || slices.Contains(index.Releases, from) || index.IsRejected(from):
		return from, nil
	}
	if _, err := b.root.Load(from); text.CodeOf(err) != text.CodeDamagedState {
		return from, err
	}
	return from, nil
}

func nothingToRollBack(root *release.Root) error {
	return &text.Error{
		File:  root.Dir,
		Cause: "it has no record of a release that an upgrade named",
		Cure:  "give --from with a release that platform list shows, or take a run back with undo",
		Code:  text.CodeUnknownRelease,
	}
}

// withdraw records the withdrawal first, so that nothing brings the release to an account meanwhile.
func (b *rollback) withdraw(ctx context.Context, from string) (plan.Summary, error) {
	index, err := b.root.Index()
	if err != nil {
		return plan.Summary{}, err
	}
	b.fleet.Subject = from
	record := func(x *release.Index) { x.Withdraw(from, b.fleet.RunID) }
	if !b.Preview() && (!index.IsWithdrawn(from) || index.IsRollingOut(from)) {
		if err := b.root.Update(ctx, record); err != nil {
			return plan.Summary{}, err
		}
	}
	// An account that is being created may have chosen the release already.
	b.activities.AwaitEnd(ctx, fileio.Provisioning, b.lockTimeout())
	b.targets, err = b.targets.Newcomers(nil)
	if err != nil {
		return plan.Summary{}, err
	}
	summary, err := b.takeBack(ctx, append(index.Rejected(), from), func(host *harness.Host, d *plan.Draft) {
		if madePrivateOn(d, from) {
			host.TakeBackDefaults(d)
		}
	})
	summary.Rollout = &plan.Rollout{Release: from}
	if p, err := b.root.Load(from); err == nil {
		summary.Rollout.Version = p.Version()
	}
	if b.Preview() {
		return summary, err
	}
	if summary.Changed > 0 { // To undo a run that finishes an earlier one lifts the withdrawal too.
		err = errors.Join(err, b.root.Update(context.WithoutCancel(ctx), record))
	}
	survey, settleErr := b.releases.Settle(ctx, b.root)
	if settleErr == nil && summary.Failed == 0 {
		dirs, _ := b.targets.Dirs() // The run has reported a root without accounts.
		settleErr = survey.Err(dirs)
	}
	summary.Rollout.Releases = survey.Groups(from)
	return summary, errors.Join(err, settleErr)
}

// takeBackDefaults is the rollback of an upgrade that brought only the private defaults.
func (b *rollback) takeBackDefaults(ctx context.Context) (plan.Summary, error) {
	index := b.root.IndexOrEmpty()
	if index.Rollout != nil && !b.Preview() {
		if err := b.root.Update(ctx, func(x *release.Index) { x.Rollout = nil }); err != nil {
			return plan.Summary{}, err
		}
	}
	return b.takeBack(ctx, index.Rejected(), planDefaultsBack)
}

// takeBack moves the accounts off the rejected releases. otherwise plans each account that stays where it is.
func (b *rollback) takeBack(
	ctx context.Context,
	rejected []string,
	otherwise func(*harness.Host, *plan.Draft),
) (plan.Summary, error) {
	back := upgrade.Rollback{
		Withdrawn: rejected,
		Index:     b.root.IndexOrEmpty(),
		Cache:     b.releases.Cache,
		Load:      func(id string) (*templates.Platform, error) { return b.releases.Load(b.root, id) },
	}
	placed := harness.GuardCopy{Source: b.Program, Needs: (*harness.Host).Repair}.Place(ctx, b.targets, b.fleet)
	return placed.Run(ctx, b.targets, b.fleet, func(d *plan.Draft) {
		result, moves := back.Plan(d)
		if moves {
			hooks := func(d *plan.Draft) { rollBackHooks(placed.Host, d, d.Subject) }
			b.releases.PlannerOf(d, result.HeldTo).Plan(d, result, hooks)
		} else if len(d.Errors) == 0 {
			otherwise(placed.Host, d)
		}
	}, b.Report)
}
