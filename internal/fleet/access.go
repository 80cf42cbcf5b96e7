package fleet

import (
	"context"
	"os"
	"path"
	"sync"

	"github.com/sitedesk/sitedesk-account/internal/access"
	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
)

// recordAccess follows an account's writes, under its lock. It changes the
// account's entry in the root's record as planned, and gives a root that has no record one.
func (v *visit[T]) recordAccess(done *plan.Plan) {
	if v.DryRun || v.Account.Plain || len(done.Steps) == 0 && done.Access == nil {
		return
	}
	ctx, at := context.Background(), access.Locate(v.path) // An account in hand is finished, even after an interrupt.
	if done.Access != nil {
		// Until the root has a record, the account's own claim decides, and that has been written.
		if err := at.Update(ctx, done.Access.Apply); err != nil && access.HasRecord(at.Root) {
			done.Errors, done.Access = append(done.Errors, err), nil
		}
		return
	}
	if access.HasRecord(at.Root) || !layout.IsAccount(func(name string) bool { return isFile(path.Join(v.path, name)) }) {
		return
	}
	once, _ := v.recordedRoots.LoadOrStore(at.Root, new(sync.Once))
	// In a root that this user cannot write, the accounts' own claims go on deciding.
	once.(*sync.Once).Do(func() { _ = access.MakeRecord(ctx, at.Root) })
}

// accessChange shows a change of the root's record. It is for a plan that
// changes nothing else, so that a write is never silent.
func accessChange(dir string) plan.Change {
	return plan.Change{Path: path.Join("..", access.RecordDir, access.Locate(dir).Name), Op: plan.Update, Why: []string{"access"}}
}

func isFile(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.Mode().IsRegular()
}

// roleOf is the role that holds for an account, whatever its account.json claims.
func roleOf(dir string) string {
	if holds, _ := access.Read(dir); holds.House {
		return layout.RoleHouse
	}
	return layout.RoleClient
}
