package release

import (
	"cmp"
	"context"
	"errors"
	"io/fs"

	"github.com/sitedesk/sitedesk-account/internal/plan"
)

// Settle is the step after the accounts: it brings the root's index in line with
// them, and drops the releases that nothing needs. The caller holds the root's lock.
func (r *Resolver) Settle(ctx context.Context, at *Root) (Survey, error) {
	ctx = context.WithoutCancel(ctx) // it is short, and an interrupted run must say where it left the accounts
	stored, err := at.List()
	if err != nil {
		return nil, err
	}
	survey, err := at.Survey(ctx, r.Cache)
	if err == nil {
		err = at.Update(ctx, func(x *Index) { x.Settle(survey) })
	}
	if err == nil {
		err = at.DropUnneeded(ctx, stored, survey)
	}
	if err == nil {
		err = at.dropPlugins()
	}
	return survey, err
}

// SettleRollout closes an open rollout that has come to its end by other means
// than an upgrade. It leaves that to a run that is at work in the root.
func (r *Resolver) SettleRollout(ctx context.Context, at *Root) error {
	if index, err := at.Index(); err != nil || index.Rollout == nil {
		return err
	}
	return r.settleIfIdle(ctx, at)
}

// Reconciled is the step after the accounts of a reconcile.
func (r *Resolver) Reconciled(ctx context.Context, at *Root, preview bool) error {
	index, err := at.Index()
	if err != nil || preview || ctx.Err() != nil {
		return err
	}
	if _, needed := r.needed.Load(at.Dir); needed {
		_ = at.Store(ctx, r.Named) // it mends a lost copy; a pass without the platform reports one that stays lost
	}
	// Whoever may only write some accounts leaves the rest to those who may write the root.
	if index.Rollout != nil || at.Grew() {
		err = r.settleIfIdle(ctx, at)
	}
	if errors.Is(err, fs.ErrPermission) {
		return nil
	}
	return err
}

// settleIfIdle fails if it could not read one of the accounts that the run has just written.
func (r *Resolver) settleIfIdle(ctx context.Context, at *Root, written ...string) error {
	unlock, err := at.Lock(true, 0)
	if errors.Is(err, ErrBusy) || errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	defer unlock()
	survey, err := r.Settle(ctx, at)
	return cmp.Or(err, survey.Err(written))
}

// Undone tells a root that a run was taken back in these accounts, by another. That may end a
// rollout. It lifts a rollback's withdrawal if the undo was of the whole root,
// or has left every account on that release.
func Undone(ctx context.Context, dir, run, by string, accounts []string, wholeRoot bool) error {
	r := NewResolver(nil)
	at := r.Root(dir)
	index, err := at.Index()
	if err != nil || index.Named == "" && len(index.Withdrawn)+len(index.Lifted) == 0 {
		return err
	}
	survey, err := at.Survey(ctx, r.Cache)
	if err = cmp.Or(err, survey.Err(accounts)); err != nil {
		return err
	}
	if wholeRoot || index.IsWithdrawn(survey.Whole()) || len(index.Lifted) > 0 {
		if err := at.Update(ctx, func(x *Index) { x.Undo(run, by) }); err != nil {
			return err
		}
	}
	return r.settleIfIdle(ctx, at, accounts...)
}

// OpenRollout describes a root's open rollout, or returns nil.
func (r *Resolver) OpenRollout(at *Root) *plan.Rollout {
	index := at.IndexOrEmpty()
	if index.Rollout == nil {
		return nil
	}
	open := &plan.Rollout{Release: index.Rollout.Release, Open: true, Opened: index.Rollout.Opened}
	open.Failed = index.HasFailed(open.Release)
	if p, err := r.Load(at, open.Release); err == nil {
		open.Version = p.Version()
	}
	return open
}
