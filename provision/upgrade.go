package provision

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"
	"sync"
	"time"

	"github.com/sitedesk/sitedesk-account/internal/fleet"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/harness"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/release"
	"github.com/sitedesk/sitedesk-account/reconcile"
	"github.com/sitedesk/sitedesk-account/templates"
)

// Upgrade brings the templates and the hooks to every account under a root that
// is not held, and reconciles each. It reports as reconcile.Root does, and the
// summary's Rollout says where the accounts stand.
//
// Only, Where, Batches, Verify and RollbackOnFailure open a rollout. Until that has reached
// every account or is rolled back, a reconcile keeps each account on its own release.
// A Rollback, from any process, stops an Upgrade before its next account.
func Upgrade(ctx context.Context, dir string, opts Options) (reconcile.Summary, error) {
	targets, err := opts.Targets(dir)
	if err != nil {
		return reconcile.Summary{}, err
	}
	r, err := opts.newRun("upgrade", nil)
	if err != nil {
		return reconcile.Summary{}, err
	}
	u := &rollout{run: r, targets: targets, root: r.releases.Root(targets.Root()), unlock: func() {}}
	u.summary.Run = r.fleet.RunID
	if _, err := u.root.WithContents(r.merging.Platform); err != nil {
		return reconcile.Summary{}, err
	}
	if opts.Batches != "" || opts.RollbackOnFailure {
		u.MaxFailures = cmp.Or(u.MaxFailures, new(0))
	}
	if opts.Batches != "" {
		u.sizes, err = ParseBatches(opts.Batches)
		if err != nil {
			return reconcile.Summary{}, err
		}
	}
	if r.Preview() {
		return u.showPlan(ctx)
	}
	err = u.write(ctx)
	return u.summary, err
}

// rollout is one call of Upgrade.
type rollout struct {
	*run
	targets    fleet.Targets
	root       *release.Root
	sizes      Batches
	dirs       []string // the chosen accounts
	unlock     func()   // gives up the root's lock; it may be called again
	activities release.Activities
	placed     *harness.Placed

	indexed     bool     // the root's index follows this run
	named       bool     // the index has been told of the release
	passed      int      // the rollout's batches so far, in earlier calls too
	madePrivate []string // the accounts that this call gave the private defaults
	stopped     bool
	summary     plan.Summary
}

// isStaged reports whether an upgrade is meant to reach the accounts in steps.
func (r *run) isStaged() bool {
	return r.profile == nil && (r.Narrows() || r.Batches != "" || r.Verify != nil || r.RollbackOnFailure)
}

// closesRollout reports whether an upgrade ends an open rollout, whatever it reaches.
func (r *run) closesRollout() bool { return !r.isStaged() && r.releases.Named != nil }

func (u *rollout) needsGuard(host *harness.Host, d *plan.Draft) bool {
	return !release.IsHeld(d) && host.Install(d, u.hooks)
}

// bringsRelease is false for the built-in templates in a root whose accounts all came from a platform.
func (u *rollout) bringsRelease(ctx context.Context) bool {
	return u.releases.Named != nil || u.firstToMerge(ctx, u.targets).platform != nil
}

// showPlan takes all chosen accounts at once: batches only put the same changes in order.
func (u *rollout) showPlan(ctx context.Context) (plan.Summary, error) {
	if err := u.previewRefusal(ctx); err != nil {
		return plan.Summary{}, err
	}
	placed, onRelease := u.placeGuard(ctx, u.targets, u.root, u.needsGuard), false
	summary, err := u.apply(ctx, placed, u.targets, u.fleet, func(result plan.Result) {
		onRelease = onRelease || result.Release == u.release()
	})
	if onRelease {
		summary.Rollout = u.describe()
	}
	return summary, err
}

// previewRefusal is why begin would stop the run that is being previewed.
func (u *rollout) previewRefusal(ctx context.Context) error {
	index, err := u.root.Index()
	if err == nil && (index.Rollout == nil || !u.isStaged()) || !u.bringsRelease(ctx) {
		return nil
	}
	if err != nil {
		return err
	}
	u.dirs, err = u.targets.Dirs()
	if err != nil {
		return err
	}
	survey, err := u.root.Survey(ctx, u.releases.Cache)
	return cmp.Or(err, u.refuseSecond(index, survey))
}

func (u *rollout) write(ctx context.Context) (err error) {
	u.dirs, err = u.targets.Dirs()
	if err != nil {
		return err
	}
	if u.bringsRelease(ctx) {
		if err := u.lock(ctx); err != nil {
			return err
		}
		defer u.unlock()
	} else {
		u.root.MendBuiltInPlugins(ctx)
	}
	u.activities = u.root.Activities()
	defer u.activities.Close()
	working, stopWatching, err := u.watchForRollback(ctx)
	if err != nil {
		return err
	}
	defer stopWatching()

	chosen := u.newGroup(working, u.targets, u.dirs)
	// The release is named even if a rollback is waiting, since that withdraws the one named last.
	if u.indexed {
		if err := u.begin(ctx, len(chosen.pending) > 0); err != nil {
			return err
		}
	}
	u.placed = u.placeGuard(working, u.targets, u.root, u.needsGuard)
	err = u.upgradeAll(working, chosen)
	if err != nil && isOverruled(working) {
		return u.giveWay()
	}
	if u.indexed {
		err = errors.Join(err, u.end(ctx))
	}
	if u.stopped && u.RollbackOnFailure {
		err = errors.Join(err, u.rollBack(ctx))
	}
	return err
}

// lock keeps other rollouts out, and stores the release. A plain upgrade goes on
// in a root that cannot store it; a staged one could not keep the job off.
func (u *rollout) lock(ctx context.Context) error {
	lockRoot := func() error {
		unlock, err := u.root.Lock(!u.isStaged(), cmp.Or(u.LockTimeout, fleet.DefaultLockTimeout))
		if err == nil {
			u.unlock = sync.OnceFunc(unlock)
			u.root.ForgetIndex()
		}
		return err
	}
	err := lockRoot()
	if errors.Is(err, release.ErrBusy) {
		return err
	}
	u.store(ctx, u.root)
	switch {
	case u.storeErr != nil && u.isStaged():
		u.unlock()
		return u.storeErr
	case u.storeErr != nil:
		return nil
	case errors.Is(err, fs.ErrNotExist): // A root has no lock before its first release.
		err = lockRoot()
	}
	u.indexed = true
	return err
}

// begin tells the index of the release before any account has it.
func (u *rollout) begin(ctx context.Context, hasWork bool) error {
	index, err := u.root.Index()
	if err != nil {
		return err
	}
	id, opens, onItAlready := u.release(), false, false
	if u.isStaged() {
		survey, err := u.root.Survey(ctx, u.releases.Cache)
		if err = cmp.Or(err, u.refuseSecond(index, survey)); err != nil {
			return err
		}
		opens = survey.Whole() != id || u.Verify != nil && hasWork
		onItAlready = survey.Whole() == id && index.Rollout == nil && !index.IsRejected(id)
	}
	name := sync.OnceValue(func() error {
		u.named = true
		return u.root.Update(ctx, func(x *release.Index) {
			x.Supersede(u.baseRelease())
			x.Classify(u.merging.Platform)
			x.Name(id)
			if onItAlready {
				x.Reach(id)
			}
			if opens {
				u.open(x)
			} else if u.closesRollout() {
				x.Rollout = nil
			}
		})
	})
	// An upgrade to what the root is on already writes nothing, unless an account needs it.
	if !opens && index.Rollout == nil && index.Current() == id && index.Newest() == id && index.Named == "" {
		u.fleet.BeforeWrite = func(string) error { return name() }
		return nil
	}
	return name()
}

// baseRelease is the id of the platform that Base names, if that is a whole one.
func (u *rollout) baseRelease() []string {
	if u.Base == "" {
		return nil
	}
	older, err := templates.Load(u.Base)
	if err != nil {
		return nil
	}
	return []string{older.ID()}
}

func (u *rollout) open(x *release.Index) {
	if !x.IsRollingOut(u.release()) {
		x.Rollout = &release.Rollout{Release: u.release(), Opened: time.Now().UTC().Truncate(time.Second)}
	}
}

// refuseSecond lets a rollout replace an open one only if it takes all that one's accounts.
func (u *rollout) refuseSecond(index release.Index, survey release.Survey) error {
	if index.Rollout == nil || index.IsRollingOut(u.release()) {
		return nil
	}
	chosen := namesOf(u.dirs)
	for _, a := range survey {
		_, taken := slices.BinarySearch(chosen, a.Name)
		if index.IsRollingOut(a.Release) && !a.Held && !taken {
			return &text.Error{
				File: u.root.Dir,
				Cause: "the rollout of release " + a.Release + " is still open, and this one would leave " +
					text.Printable(a.Name) + " on it",
				Cure: "finish that rollout, take it back with rollback, or choose its accounts too",
				Code: text.CodeLocked,
			}
		}
	}
	return nil
}

// end settles the index, and gives the root the guard that an open rollout kept from it.
func (u *rollout) end(ctx context.Context) error {
	if !u.named {
		u.summary.Rollout = u.describe()
		return nil
	}
	ctx = context.WithoutCancel(ctx)
	if u.stopped {
		if err := u.root.Update(ctx, u.open); err != nil {
			return err
		}
	}
	wasOpen := u.releases.OpenRollout(u.root) != nil
	survey, err := u.releases.Settle(ctx, u.root)
	if err == nil && u.summary.Failed+u.summary.Skipped == 0 && !u.stopped {
		err = survey.Err(u.dirs)
	}
	if err != nil {
		return err
	}
	u.summary.Rollout = u.describe()
	if groups := survey.Groups(u.release()); len(groups) != 1 || groups[0].Release != u.release() {
		u.summary.Rollout.Releases = groups
	}
	if wasOpen && !u.summary.Rollout.Open && survey.Whole() == u.release() {
		// If this fails the older copy goes on working, and the next upgrade says why.
		u.summary.Rollout.GuardReplaced = u.placeGuard(ctx, u.targets, u.root, u.needsGuard).Wrote()
	}
	return nil
}

func (u *rollout) describe() *plan.Rollout {
	o := u.releases.OpenRollout(u.root)
	if o == nil || o.Release != u.release() {
		o = &plan.Rollout{Release: u.release(), Failed: u.root.IndexOrEmpty().HasFailed(u.release())}
	}
	o.Version, o.Stopped = u.merging.Platform.Version(), u.stopped
	o.Established = u.keepsRelease() && len(u.madePrivate) == 0
	return o
}
