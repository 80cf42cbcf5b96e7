package provision

import (
	"context"
	"errors"
	"fmt"
	"math"
	"sync"
	"time"

	"github.com/sitedesk/sitedesk-account/internal/fileio"
	"github.com/sitedesk/sitedesk-account/internal/fleet"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/release"
)

// errOverruled is the cause with which a rollback cancels an upgrade's context.
var errOverruled = errors.New("a rollback has taken over")

// watchInterval is how soon an upgrade that waits for a check or a lock notices a rollback.
const watchInterval = 100 * time.Millisecond

func isOverruled(ctx context.Context) bool { return errors.Is(context.Cause(ctx), errOverruled) }

func (u *rollout) stop(cause string, err error) error {
	u.stopped = true
	return &text.Error{Cause: "the rollout stopped: " + cause, Code: text.CodeRolloutStopped, Err: err}
}

// watchForRollback returns a context that ends when a rollback starts in the root.
// It refuses the upgrade if one has started already, which is meant for an earlier release.
func (u *rollout) watchForRollback(parent context.Context) (ctx context.Context, stop func(), err error) {
	if u.activities.IsAnnounced(fileio.RollingBack) {
		return nil, nil, &text.Error{
			File:  u.root.Dir,
			Cause: "a rollback is running here",
			Cure:  "run again when it has ended",
			Code:  text.CodeLocked,
			Err:   release.ErrBusy,
		}
	}
	ctx, cancel := context.WithCancelCause(parent)
	check := func() {
		if ctx.Err() == nil && u.activities.IsAnnounced(fileio.RollingBack) {
			cancel(errOverruled)
		}
	}
	u.fleet.BeforeAccount = check
	var watcher sync.WaitGroup
	watcher.Go(func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(watchInterval):
				check()
			}
		}
	})
	return ctx, func() {
		cancel(nil)
		watcher.Wait()
	}, nil
}

// giveWay ends an upgrade that a rollback has stopped. The index is the rollback's to settle.
func (u *rollout) giveWay() error {
	err := u.stop(errOverruled.Error(), errOverruled)
	u.summary.Rollout = &plan.Rollout{
		Release:   u.release(),
		Version:   u.merging.Platform.Version(),
		Stopped:   true,
		Overruled: true,
	}
	return err
}

// runCheck calls Verify, and ends it at the timeout or with ctx. A rollback gets the root
// at once, but the check is ended only after it: the check may be what started the rollback.
func (u *rollout) runCheck(ctx context.Context, dirs []string) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	checking, endCheck := context.WithCancel(context.WithoutCancel(ctx))
	var watcher sync.WaitGroup
	defer watcher.Wait()
	defer endCheck()
	timedOut := false
	var timeout <-chan time.Time
	if u.VerifyTimeout > 0 {
		timeout = time.After(u.VerifyTimeout)
	}
	watcher.Go(func() {
		defer endCheck()
		select {
		case <-checking.Done():
		case <-timeout:
			timedOut = true
		case <-ctx.Done():
			if isOverruled(ctx) {
				u.unlock()
				u.activities.AwaitEnd(checking, fileio.RollingBack, math.MaxInt64)
			}
		}
	})
	err := u.Verify(checking, dirs)
	endCheck()
	watcher.Wait()
	if err != nil && timedOut {
		return fmt.Errorf("it had not ended after %v", u.VerifyTimeout)
	}
	return err
}

// keepsRelease reports whether a stopped upgrade has no new release to take back.
func (u *rollout) keepsRelease() bool {
	return !u.named || u.root.IndexOrEmpty().IsEstablished(u.release())
}

// rollBack is the second half of RollbackOnFailure, under the rollout's own lock. A release that
// the root was on before this call stays: then only the defaults that the call brought go back.
func (u *rollout) rollBack(ctx context.Context) error {
	opts := RollbackOptions{Options: u.Options.Options}
	opts.Selector, opts.Report, opts.Progress = fleet.Selector{}, u.ReportRollback, nil
	targets, err := opts.Targets(u.root.Dir)
	if err != nil {
		return err
	}
	b := newRollback(targets, opts)
	b.activities = u.activities
	var summary plan.Summary
	switch {
	case !u.keepsRelease():
		summary, err = b.withdraw(ctx, u.release())
	case len(u.madePrivate) > 0:
		b.targets = targets.Subset(u.madePrivate)
		summary, err = b.takeBackDefaults(ctx)
	default:
		return nil
	}
	u.summary.Rollback = &summary
	u.root.ForgetIndex()
	u.summary.Rollout = u.describe()
	u.summary.Rollout.RolledBack = err == nil && summary.Failed == 0
	if summary.Rollout != nil {
		u.summary.Rollout.Releases = summary.Rollout.Releases
	}
	if err == nil && summary.Failed > 0 {
		err = fmt.Errorf("%s did not go back; mend what the log names, and run rollback", text.Count(summary.Failed, "account"))
	}
	return err
}
