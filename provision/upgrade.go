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
// Only, Where, Batches and Verify open a rollout. Until that has reached every
// account or is rolled back, a reconcile keeps each account on its own release.
func Upgrade(ctx context.Context, dir string, opts Options) (reconcile.Summary, error) {
	targets, err := opts.Options.Targets(dir)
	if err != nil {
		return reconcile.Summary{}, err
	}
	r, err := opts.newRun("upgrade", nil)
	if err != nil {
		return reconcile.Summary{}, err
	}
	u := &rollout{run: r, targets: targets, at: r.releases.Root(targets.Root()), summary: plan.Summary{Run: r.fleet.RunID}}
	if _, err := u.at.WithContents(r.merging.Platform); err != nil {
		return reconcile.Summary{}, err
	}
	if opts.Batches != "" {
		u.MaxFailures = cmp.Or(u.MaxFailures, new(0))
		if u.sizes, err = ParseBatches(opts.Batches); err != nil {
			return reconcile.Summary{}, err
		}
	}
	if r.preview() {
		return u.showPlan(ctx)
	}
	err = u.write(ctx)
	return u.summary, err
}

// rollout is one call of Upgrade.
type rollout struct {
	*run
	targets  fleet.Targets
	at       *release.Root
	sizes    Batches
	dirs     []string // the chosen accounts
	pending  []string // those of them that have work to do, for a staged run
	recorded bool     // the root's index follows this run
	begun    bool     // and has been told of it
	placed   *harness.Placed
	summary  plan.Summary
	stopped  bool
}

// staged reports whether an upgrade is meant to reach the accounts in steps.
func (r *run) staged() bool {
	return r.profile == nil && (len(r.Only)+len(r.Where) > 0 || r.Batches != "" || r.Verify != nil)
}

// closes reports whether an upgrade ends an open rollout, whatever it reaches.
func (r *run) closes() bool { return !r.staged() && r.releases.Named != nil }

func (u *rollout) needsGuard(host *harness.Host, d *plan.Draft) bool {
	return !release.IsHeld(d) && host.Install(d, u.hooks)
}

// showPlan takes all chosen accounts at once: batches only put the same changes in order.
func (u *rollout) showPlan(ctx context.Context) (plan.Summary, error) {
	if err := u.refusal(ctx); err != nil {
		return plan.Summary{}, err
	}
	takes := false
	summary, err := u.apply(ctx, u.placeGuard(ctx, u.targets, u.at, u.needsGuard), u.targets, u.fleet, func(result plan.Result) {
		takes = takes || result.Release == u.release()
	})
	if takes {
		summary.Rollout = u.describe()
	}
	return summary, err
}

// refusal is why begin would stop the run that is being previewed.
func (u *rollout) refusal(ctx context.Context) error {
	index, err := u.at.Index()
	if err == nil && (index.Rollout == nil || !u.staged()) || u.releases.Named == nil && !u.anyTakes(ctx, u.targets) {
		return nil
	}
	if err != nil {
		return err
	}
	if u.dirs, err = u.targets.Dirs(); err != nil {
		return err
	}
	survey, err := u.at.Survey(ctx, u.releases.Cache)
	return cmp.Or(err, u.refuseSecond(index, survey))
}

func (u *rollout) write(ctx context.Context) (err error) {
	if u.dirs, err = u.targets.Dirs(); err != nil {
		return err
	}
	if u.releases.Named != nil || u.anyTakes(ctx, u.targets) {
		unlock, err := u.lock(ctx)
		if err != nil {
			return err
		}
		defer unlock()
	}
	if u.staged() {
		u.look(ctx, u.targets, func(result plan.Result, _ planned) bool {
			if result.Outcome == plan.Changed || result.Outcome == plan.Failed {
				u.pending = append(u.pending, result.Dir)
			}
			return true
		})
	}
	if u.recorded {
		if err := u.begin(ctx); err != nil {
			return err
		}
	}
	u.placed = u.placeGuard(ctx, u.targets, u.at, u.needsGuard)
	err = u.inBatches(ctx)
	if u.recorded {
		err = errors.Join(err, u.end(ctx))
	}
	return err
}

// lock keeps other rollouts out, and stores the release. A plain upgrade goes on
// in a root that cannot store it; a staged one could not keep the job off.
func (u *rollout) lock(ctx context.Context) (unlock func(), err error) {
	unlock, err = u.at.Lock(!u.staged(), cmp.Or(u.LockTimeout, fleet.DefaultLockTimeout))
	if errors.Is(err, release.ErrBusy) {
		return nil, err
	}
	if u.store(ctx, u.at) && errors.Is(err, fs.ErrNotExist) {
		unlock, err = u.at.Lock(!u.staged(), cmp.Or(u.LockTimeout, fleet.DefaultLockTimeout))
	}
	switch {
	case u.storeErr == nil:
		u.recorded = true
		return unlock, err
	case err != nil:
		unlock = func() {}
	}
	if u.staged() {
		unlock()
		return nil, u.storeErr
	}
	return unlock, nil
}

// begin tells the index of the release before any account has it.
func (u *rollout) begin(ctx context.Context) error {
	index, err := u.at.Index()
	if err != nil {
		return err
	}
	opens := false
	if u.staged() {
		survey, err := u.at.Survey(ctx, u.releases.Cache)
		if err = cmp.Or(err, u.refuseSecond(index, survey)); err != nil {
			return err
		}
		opens = survey.Whole() != u.release() || u.Verify != nil && len(u.pending) > 0
	}
	name := sync.OnceValue(func() error {
		u.begun = true
		return u.at.Update(ctx, func(x *release.Index) {
			x.Supersede(u.baseRelease())
			x.Name(u.release())
			if opens {
				u.open(x)
			} else if u.closes() {
				x.Rollout = nil
			}
		})
	})
	// An upgrade to what the root is on already writes nothing, unless an account needs it.
	if !opens && index.Rollout == nil && index.Current() == u.release() && index.Newest() == u.release() && index.Named == "" {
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
	if x.Rollout == nil || x.Rollout.Release != u.release() {
		x.Rollout = &release.Rollout{Release: u.release(), Opened: time.Now().UTC().Truncate(time.Second)}
	}
}

// refuseSecond lets a rollout replace an open one only if it takes all that one's accounts.
func (u *rollout) refuseSecond(index release.Index, survey release.Survey) error {
	if index.Rollout == nil || index.Rollout.Release == u.release() {
		return nil
	}
	chosen := namesOf(u.dirs)
	for _, a := range survey {
		if _, taken := slices.BinarySearch(chosen, a.Name); a.Release == index.Rollout.Release && !a.Held && !taken {
			return &text.Error{
				File: u.at.Dir,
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
	if !u.begun {
		u.summary.Rollout = u.describe()
		return nil
	}
	ctx = context.WithoutCancel(ctx)
	if u.stopped {
		if err := u.at.Update(ctx, u.open); err != nil {
			return err
		}
	}
	wasOpen := u.releases.OpenRollout(u.at) != nil
	survey, err := u.releases.Settle(ctx, u.at)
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
		u.summary.Rollout.GuardReplaced = u.placeGuard(ctx, u.targets, u.at, u.needsGuard).Wrote()
	}
	return nil
}

func (u *rollout) describe() *plan.Rollout {
	o := u.releases.OpenRollout(u.at)
	if o == nil || o.Release != u.release() {
		o = &plan.Rollout{Release: u.release()}
	}
	o.Version, o.Stopped = u.merging.Platform.Version(), u.stopped
	return o
}
