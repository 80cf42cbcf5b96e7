package release

import (
	"context"
	"errors"
	"time"

	"golang.org/x/sys/unix"

	"github.com/sitedesk/sitedesk-account/internal/fileio"
)

// Activities is how one run learns of the others in a root, and they of it. A caller
// who may not write the root sees none, and shows none.
type Activities struct{ *fileio.LockFile }

// Activities must be closed.
func (r *Root) Activities() Activities {
	file, _ := fileio.OpenLockFile(unix.AT_FDCWD, r.Dir) // The run's first lock reports a file that cannot be opened.
	return Activities{file}
}

// AwaitEnd waits until no other run announces an activity, but no longer than timeout.
func (a Activities) AwaitEnd(ctx context.Context, activity fileio.Activity, timeout time.Duration) {
	_ = fileio.Await(ctx, timeout, func() error {
		if a.IsAnnounced(activity) {
			return unix.EWOULDBLOCK
		}
		return nil
	})
}

// AwaitLock is Lock for a run that has asked a rollout to stop, and so waits even for that.
func (r *Root) AwaitLock(ctx context.Context, timeout time.Duration) (unlock func(), err error) {
	_ = fileio.Await(ctx, timeout, func() error {
		unlock, err = r.Lock(false, 0)
		if errors.Is(err, ErrBusy) {
			return unix.EWOULDBLOCK
		}
		return nil
	})
	return unlock, err
}
