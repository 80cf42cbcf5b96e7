package fleet

import (
	"context"
	"errors"
	"io/fs"
	"os"

	"github.com/sitedesk/sitedesk-account/internal/account"
	"github.com/sitedesk/sitedesk-account/internal/plan"
)

// create plans a new account, and hands it to a goroutine, which will mostly wait for
// the disk. It reports false if the directory turned out to be there after all.
func (v *visit[T]) create(ctx context.Context) bool {
	if exists(v.path) {
		return false
	}
	planned := v.planNew()
	if len(planned.Errors) == 0 && !v.DryRun && v.BeforeWrite != nil {
		if err := v.BeforeWrite(v.path); err != nil {
			v.fail(err)
			return true
		}
		planned = v.planNew()
	}
	if len(planned.Errors) > 0 {
		v.finish(plan.Plan{Errors: planned.Errors})
		return true
	}
	if v.DryRun {
		v.finish(planned)
		return true
	}
	planned.Notes = append(planned.Notes, v.beforeMigration()...)
	v.writers <- struct{}{}
	v.work.Go(func() {
		done := v.writeNew(ctx, planned)
		<-v.writers
		if !done {
			v.visit(ctx, v.index, plan.NewDraft("", nil))
		}
	})
	return true
}

func (v *visit[T]) planNew() plan.Plan {
	draft := plan.NewDraft(v.path, account.Absent(v.path))
	v.value = v.planner(draft)
	return draft.Finish()
}

// writeNew reports false, and leaves the visit open, if another run has created the account first.
func (v *visit[T]) writeNew(ctx context.Context, planned plan.Plan) bool {
	var owner *account.Owner
	if v.OwnerOf != nil {
		owner = v.OwnerOf(v.path)
	}
	err := account.Create(ctx, v.path, v.nextRun(), owner, v.LockTimeout, &planned)
	switch {
	case errors.Is(err, fs.ErrExist) && exists(v.path):
		return false
	case err != nil:
		v.fail(err)
	default:
		v.finish(planned)
	}
	return true
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
