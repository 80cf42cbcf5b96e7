package fleet

import (
	"context"
	"errors"

	"github.com/sitedesk/sitedesk-account/internal/account"
	"github.com/sitedesk/sitedesk-account/internal/plan"
)

// lockAndWrite takes the account's lock, if need be after a wait, and writes.
func (v *visit[T]) lockAndWrite(ctx context.Context) {
	write := func(lockErr error) {
		if lockErr != nil {
			v.fail(lockErr)
		} else {
			v.write(ctx)
		}
	}
	err := v.dir.Lock(ctx, 0)
	if !errors.Is(err, account.ErrLocked) {
		write(err)
		return
	}
	v.stepAside(func() { write(v.awaitLock(ctx)) })
}

// awaitLock lets an urgent change pass a script's flock, but never another of this tool's writers.
func (v *visit[T]) awaitLock(ctx context.Context) error {
	err := v.dir.Lock(ctx, v.LockTimeout)
	if v.urgent && errors.Is(err, account.ErrLocked) {
		return v.dir.LockOutWriters(ctx, v.LockTimeout)
	}
	return err
}

// retryAfterLeases drops a plan that a lease has kept from a file, and plans again
// once that is over. It reports false if the plan stands.
func (v *visit[T]) retryAfterLeases(ctx context.Context) bool {
	if v.DryRun || !v.dir.MetLease() {
		return false
	}
	v.dir.Unlock()
	v.stepAside(func() {
		v.dir.BreakLeases(ctx)
		if v.LockFirst {
			v.lockAndWrite(ctx)
		} else {
			v.planWithoutLock(ctx, plan.NewDraft(v.path, v.dir))
		}
	})
	return true
}

// stepAside runs the rest of a visit in a goroutine that holds neither a writer's
// place nor memory, so that a stuck account delays no other. Under
// MaxFailures it does delay them, since its failure may stop the run.
func (v *visit[T]) stepAside(rest func()) {
	v.share.release()
	if v.MaxFailures != nil || v.isAside {
		rest()
		return
	}
	v.isAside = true
	v.waiting <- struct{}{}
	v.work.Go(func() {
		defer func() { <-v.waiting }()
		rest()
	})
}
