package provision

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/sitedesk/sitedesk-account/internal/fleet"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/release"
)

// inBatches upgrades the accounts that have work to do, batch by batch. The
// others come first, only to be reported.
func (u *rollout) inBatches(ctx context.Context) error {
	if u.sizes == nil && u.Verify == nil {
		if err := u.note(ctx, func(o *release.Rollout) { o.Unverified = nil }); err != nil {
			return err
		}
		_, err := u.batch(ctx, u.targets)
		return err
	}
	passed, err := u.verifyEarlier(ctx)
	if err != nil {
		return err
	}
	pending := namesOf(u.pending)
	rest := slices.DeleteFunc(slices.Clone(u.dirs), func(dir string) bool {
		_, found := slices.BinarySearch(pending, filepath.Base(dir))
		return found
	})
	if len(rest) > 0 {
		if _, err := u.batch(ctx, u.targets.Subset(rest)); err != nil {
			return err
		}
	}
	for left := u.pending; len(left) > 0; passed++ {
		dirs := left[:min(u.sizes.Size(passed, len(u.dirs)), len(left))]
		left = left[len(dirs):]
		if u.Verify != nil {
			if err := u.note(ctx, func(o *release.Rollout) { o.Unverified = namesOf(dirs) }); err != nil {
				return err
			}
		}
		upgraded, err := u.batch(ctx, u.targets.Subset(dirs))
		if err == nil {
			err = u.verify(ctx, upgraded, passed+1)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// batch returns the directories of the accounts that are on the release after it.
func (u *rollout) batch(ctx context.Context, targets fleet.Targets) (upgraded []string, err error) {
	opts, before := u.fleet, u.summary.Accounts
	if u.MaxFailures != nil {
		opts.MaxFailures = new(*u.MaxFailures - u.summary.Failed)
	}
	if u.Progress != nil && targets.Len() < u.targets.Len() {
		opts.Progress = func(done, _ int) { u.Progress(min(before+done, len(u.dirs)), len(u.dirs)) }
	}
	_, err = u.apply(ctx, u.placed, targets, opts, func(result plan.Result) {
		plan.Count(&u.summary, result.Outcome)
		if result.Outcome == plan.Changed || result.Outcome == plan.Unchanged {
			upgraded = append(upgraded, result.Dir)
		}
	})
	if u.MaxFailures != nil && u.summary.Failed > *u.MaxFailures && (err == nil || errors.Is(err, fleet.ErrStopped)) {
		return nil, u.stop(
			fmt.Sprintf("%s failed, where at most %d may", text.Count(u.summary.Failed, "account"), *u.MaxFailures),
			fleet.ErrStopped,
		)
	}
	return upgraded, err
}

// verifyEarlier verifies the batch that an earlier call left unverified, and
// returns how many batches of the rollout have passed.
func (u *rollout) verifyEarlier(ctx context.Context) (passed int, err error) {
	index, _ := u.at.Index()
	earlier := index.Rollout
	if !u.recorded || earlier == nil || earlier.Release != u.release() {
		return 0, nil
	}
	if len(earlier.Unverified) == 0 {
		return earlier.Batches, nil
	}
	survey, err := u.at.Survey(ctx, u.releases.Cache)
	if err != nil {
		return 0, err
	}
	var dirs []string
	for _, a := range survey {
		if _, inBatch := slices.BinarySearch(earlier.Unverified, a.Name); inBatch && a.On() == u.release() && !a.Held {
			dirs = append(dirs, filepath.Join(u.at.Dir, a.Name))
		}
	}
	passed = earlier.Batches + min(len(dirs), 1)
	return passed, u.verify(ctx, dirs, passed)
}

// verify records that so many batches have passed, if this one does.
func (u *rollout) verify(ctx context.Context, dirs []string, passed int) error {
	if u.Verify != nil && len(dirs) > 0 {
		if err := u.Verify(ctx, dirs); err != nil {
			return u.stop(
				fmt.Sprintf("batch %d (%s) did not pass its verification: %v", passed, text.Count(len(dirs), "account"), err),
				err,
			)
		}
	}
	return u.note(ctx, func(o *release.Rollout) { o.Batches, o.Unverified = passed, nil })
}

func (u *rollout) stop(cause string, err error) error {
	u.stopped = true
	return &text.Error{Cause: "the rollout stopped: " + cause, Code: text.CodeRolloutStopped, Err: err}
}

// note changes the record of this run's rollout, if it has opened one.
func (u *rollout) note(ctx context.Context, change func(*release.Rollout)) error {
	if !u.recorded || !u.staged() {
		return nil
	}
	return u.at.Update(context.WithoutCancel(ctx), func(x *release.Index) {
		if x.Rollout != nil && x.Rollout.Release == u.release() {
			change(x.Rollout)
		}
	})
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
