package release

import (
	"errors"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"

	"github.com/sitedesk/sitedesk-account/internal/fileio"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/layout"
)

// Lock keeps other rollouts out of the root until unlock is called. Plain
// upgrades and the job share it, and are waited for, at most so long; a rollout
// may run for hours, and is not. The root must have a stored release.
func (r *Root) Lock(shared bool, wait time.Duration) (unlock func(), err error) {
	releases := filepath.Join(r.sharedDir(), releasesDir)
	if _, err := os.Stat(releases); err != nil {
		return nil, fileio.Fault(releases, "lock", err)
	}
	// A caller who cannot have the lock file cannot change the root's index either.
	file, err := fileio.OpenLockFile(unix.AT_FDCWD, r.Dir)
	if file != nil {
		err = file.LockRoot(shared, wait)
	}
	if err == nil {
		return file.Close, nil
	}
	file.Close()
	if !errors.Is(err, unix.EWOULDBLOCK) {
		return nil, fileio.Fault(filepath.Join(r.Dir, layout.LockFile), "lock", err)
	}
	return nil, &text.Error{
		File: r.Dir, Cause: "another rollout, upgrade or rollback is running here", Cure: "run again when it has ended",
		Code: text.CodeLocked, Err: ErrBusy,
	}
}

// ErrBusy is wrapped by the error of Lock while another run holds it.
var ErrBusy = errors.New("the root is busy")
