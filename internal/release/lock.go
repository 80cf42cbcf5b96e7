package release

import (
	"errors"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"

	"github.com/sitedesk/sitedesk-account/internal/fileio"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
)

// Lock keeps other rollouts out of the root until unlock is called. Plain
// upgrades and the job share it, and are waited for, at most so long; a rollout
// may run for hours, and is not. The root must have a stored release.
func (r *Root) Lock(shared bool, wait time.Duration) (unlock func(), err error) {
	path := filepath.Join(r.sharedDir(), releasesDir)
	dir, err := os.Open(path)
	if err != nil {
		return nil, fileio.Fault(path, "lock", errors.Unwrap(err))
	}
	flock := func(how int) error { return unix.Flock(int(dir.Fd()), how|unix.LOCK_NB) }
	for deadline := time.Now().Add(wait); ; time.Sleep(20 * time.Millisecond) {
		if err = flock(unix.LOCK_SH); err != nil || shared {
			break
		}
		if err = flock(unix.LOCK_EX); !errors.Is(err, unix.EWOULDBLOCK) || time.Now().After(deadline) {
			break
		}
		_ = flock(unix.LOCK_UN) // or two that wait would keep each other out
	}
	if err == nil {
		return func() { dir.Close() }, nil
	}
	dir.Close()
	if !errors.Is(err, unix.EWOULDBLOCK) {
		return nil, fileio.Fault(path, "lock", err)
	}
	return nil, &text.Error{
		File: r.Dir, Cause: "another rollout, upgrade or rollback is running here", Cure: "run again when it has ended",
		Code: text.CodeLocked, Err: ErrBusy,
	}
}

// ErrBusy is wrapped by the error of Lock while another run holds it.
var ErrBusy = errors.New("the root is busy")
