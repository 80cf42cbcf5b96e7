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

// makeRecord gives the root its access record before the first write to one of its
// accounts. Where this user cannot make one, the accounts' own claims go on deciding.
func (v *visit[T]) makeRecord() error {
	if v.Account.Plain || !layout.IsAccount(func(name string) bool { return isFile(path.Join(v.path, name)) }) {
		return nil
	}
	root := access.Locate(v.path).Root
	made, _ := v.recordedRoots.LoadOrStore(root, sync.OnceValue(func() error {
		return access.MakeRecord(context.Background(), root)
	}))
	if err := made.(func() error)(); !access.IsRefusal(err) {
		return err
	}
	return nil
}

// recordAccess follows an account's writes, under its lock, and changes its entry as planned.
func (v *visit[T]) recordAccess(done *plan.Plan) {
	if v.DryRun || done.Access == nil {
		return
	}
	at := access.Locate(v.path)
	// An account in hand is finished, even after an interrupt.
	err := at.Update(context.Background(), done.Access.Apply)
	if err == nil {
		return
	}
	done.Access = nil
	if !access.IsRefusal(err) || access.HasRecord(at.Root) {
		done.Errors = append(done.Errors, err)
	}
}

// pruneAccess drops the entries of accounts that have left a root. One that stays is only
// a grant that nobody claims, so a user who cannot remove it leaves it to one who can.
func (t Targets) pruneAccess() {
	if t.root != "" && !t.isSubset {
		_ = access.Prune(t.root, t.names)
	}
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
