package provision

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/sitedesk/sitedesk-account/internal/fileio"
	"github.com/sitedesk/sitedesk-account/internal/fleet"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/release"
)

// newcomerRounds bounds how often an upgrade goes back for accounts that were
// created meanwhile, since customers may sign up faster than a check runs.
const newcomerRounds = 3

// group is the accounts that an upgrade found in one listing of the root.
type group struct {
	targets fleet.Targets
	// In an upgrade that goes in batches, pending are the accounts with work to do, and idle the others.
	pending, idle []string
}

func (u *rollout) goesInBatches() bool { return u.sizes != nil || u.Verify != nil }

func (u *rollout) newGroup(ctx context.Context, targets fleet.Targets, dirs []string) group {
	g := group{targets: targets}
	if !u.goesInBatches() {
		return g
	}
	hasWork := map[string]bool{}
	u.planWithoutWriting(ctx, targets, func(result plan.Result, _ planned) bool {
		hasWork[result.Dir] = result.Outcome == plan.Changed || result.Outcome == plan.Failed
		return true
	})
	for _, dir := range dirs {
		if hasWork[dir] {
			g.pending = append(g.pending, dir)
		} else {
			g.idle = append(g.idle, dir)
		}
	}
	return g
}

// upgradeAll upgrades the chosen accounts, and then those that were created meanwhile.
// These start on the current release, and would keep the rollout from ever closing.
func (u *rollout) upgradeAll(ctx context.Context, chosen group) error {
	if err := u.verifyEarlierBatch(ctx); err != nil {
		return err
	}
	if err := u.upgradeGroup(ctx, chosen); err != nil || !u.indexed {
		return err
	}
	for range newcomerRounds {
		u.activities.AwaitEnd(ctx, fileio.Provisioning, cmp.Or(u.LockTimeout, fleet.DefaultLockTimeout))
		newcomers, err := u.targets.Newcomers(u.dirs)
		if err != nil {
			return err
		}
		dirs, _ := newcomers.Dirs() // The only error is that there is none.
		if len(dirs) == 0 {
			return nil
		}
		u.dirs = append(u.dirs, dirs...)
		if err := u.upgradeGroup(ctx, u.newGroup(ctx, newcomers, dirs)); err != nil {
			return err
		}
	}
	return nil
}

// upgradeGroup upgrades the accounts that have work to do, batch by batch. The
// others come first, only to be reported.
func (u *rollout) upgradeGroup(ctx context.Context, g group) error {
	if !u.goesInBatches() {
		_, err := u.upgradeBatch(ctx, g.targets)
		return err
	}
	if len(g.idle) > 0 {
		if _, err := u.upgradeBatch(ctx, g.targets.Subset(g.idle)); err != nil {
			return err
		}
	}
	for left := g.pending; len(left) > 0; {
		dirs := left[:min(u.sizes.Size(u.passed, len(u.dirs)), len(left))]
		left = left[len(dirs):]
		if u.Verify != nil {
			if err := u.recordProgress(ctx, namesOf(dirs)); err != nil {
				return err
			}
		}
		upgraded, err := u.upgradeBatch(ctx, g.targets.Subset(dirs))
		if err != nil {
			return err
		}
		if err := u.verifyBatch(ctx, upgraded); err != nil {
			return err
		}
	}
	return nil
}

// upgradeBatch returns the directories of the accounts that are on the release after it.
func (u *rollout) upgradeBatch(ctx context.Context, targets fleet.Targets) (upgraded []string, err error) {
	opts, before := u.fleet, u.summary.Accounts
	if u.MaxFailures != nil {
		opts.MaxFailures = new(*u.MaxFailures - u.summary.Failed)
	}
	if u.Progress != nil && (before > 0 || targets.Len() < u.targets.Len()) {
		opts.Progress = func(done, _ int) { u.Progress(min(before+done, len(u.dirs)), len(u.dirs)) }
	}
	_, err = u.apply(ctx, u.placed, targets, opts, func(result plan.Result) {
		plan.Count(&u.summary, result.Outcome)
		if result.Outcome == plan.Changed || result.Outcome == plan.Unchanged {
			upgraded = append(upgraded, result.Dir)
		}
		if wasMadePrivate(result) {
			u.madePrivate = append(u.madePrivate, result.Dir)
		}
	})
	tooMany := u.MaxFailures != nil && u.summary.Failed > *u.MaxFailures
	if tooMany && ctx.Err() == nil && (err == nil || errors.Is(err, fleet.ErrStopped)) {
		cause := fmt.Sprintf("%s failed, where at most %d may", text.Count(u.summary.Failed, "account"), *u.MaxFailures)
		return nil, u.stop(cause, fleet.ErrStopped)
	}
	return upgraded, err
}

// verifyEarlierBatch takes up an open rollout of the release: it verifies the batch that has not passed.
func (u *rollout) verifyEarlierBatch(ctx context.Context) error {
	index := u.root.IndexOrEmpty()
	if !u.indexed || !index.IsRollingOut(u.release()) {
		return nil
	}
	u.passed = index.Rollout.Batches
	if len(index.Rollout.Unverified) == 0 {
		return nil
	}
	survey, err := u.root.Survey(ctx, u.releases.Cache)
	if err != nil {
		return err
	}
	var dirs []string
	for _, a := range survey {
		_, inBatch := slices.BinarySearch(index.Rollout.Unverified, a.Name)
		if inBatch && a.On() == u.release() && !a.Held {
			dirs = append(dirs, filepath.Join(u.root.Dir, a.Name))
		}
	}
	if len(dirs) == 0 {
		return u.recordProgress(ctx, nil)
	}
	return u.verifyBatch(ctx, dirs)
}

// verifyBatch runs the check, if there is one, and records what came of it.
func (u *rollout) verifyBatch(ctx context.Context, dirs []string) error {
	if u.Verify != nil && len(dirs) > 0 {
		batch := fmt.Sprintf("batch %d (%s)", u.passed+1, text.Count(len(dirs), "account"))
		failure := u.runCheck(ctx, dirs)
		if ctx.Err() != nil { // A check that was cut short from outside says nothing about the release.
			return &text.Error{
				Cause: "interrupted before " + batch + " had passed its verification",
				Cure:  "run again to finish",
				Code:  text.CodeInterrupted,
				Err:   ctx.Err(),
			}
		}
		if failure != nil {
			err := u.updateIndex(ctx, func(x *release.Index) { x.Fail(u.release()) })
			return errors.Join(u.stop(fmt.Sprintf("%s did not pass its verification: %v", batch, failure), failure), err)
		}
		if err := u.updateIndex(ctx, func(x *release.Index) { x.Pass(u.release()) }); err != nil {
			return err
		}
	}
	u.passed++
	return u.recordProgress(ctx, nil)
}

// recordProgress stores how many batches have passed, and the accounts of one that has yet to.
func (u *rollout) recordProgress(ctx context.Context, unverified []string) error {
	return u.updateIndex(ctx, func(x *release.Index) {
		if x.IsRollingOut(u.release()) {
			x.Rollout.Batches, x.Rollout.Unverified = u.passed, unverified
		}
	})
}

func (u *rollout) updateIndex(ctx context.Context, change func(*release.Index)) error {
	if !u.indexed || !u.isStaged() {
		return nil
	}
	return u.root.Update(context.WithoutCancel(ctx), change)
}

// namesOf returns the directories' names, sorted.
func namesOf(dirs []string) []string {
	names := make([]string, len(dirs))
	for i, dir := range dirs {
		names[i] = filepath.Base(dir)
	}
	slices.Sort(names)
	return names
}
