package root

import (
	"errors"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"

	"github.com/sitedesk/sitedesk-account/internal/fileio"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
)

// Lock keeps other rollouts out of the root until unlock is called. Plain
// upgrades share it, since each takes every account the whole way. It does not
// wait: a rollout may run for hours. The root must have a stored release.
func (r *Root) Lock(shared bool) (unlock func(), err error) {
	path := filepath.Join(r.sharedDir(), releasesDir)
	dir, err := os.Open(path)
	if err != nil {
		return nil, fileio.Fault(path, "lock", errors.Unwrap(err))
	}
	how := unix.LOCK_EX
	if shared {
		how = unix.LOCK_SH
	}
	if err = unix.Flock(int(dir.Fd()), how|unix.LOCK_NB); err == nil {
		return func() { dir.Close() }, nil
	}
	if dir.Close(); !errors.Is(err, unix.EWOULDBLOCK) {
		return nil, fileio.Fault(path, "lock", err)
	}
	return nil, &text.Error{
		File: r.Dir, Cause: "another rollout, upgrade or rollback is running here", Cure: "run again when it has ended",
		Code: text.CodeLocked, Err: ErrBusy,
	}
}

// ErrBusy is wrapped by the error of Lock while another run holds it.
var ErrBusy = errors.New("the root is busy")
