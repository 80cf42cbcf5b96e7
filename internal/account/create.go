package account

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/sitedesk/sitedesk-account/internal/fileio"
	"github.com/sitedesk/sitedesk-account/internal/plan"
)

// stagingPrefix starts the name under which a new account is built. The dot
// keeps it from being taken for an account.
const stagingPrefix = ".sitedesk-new-"

// Create writes a plan made on Absent(path) in a hidden directory beside it and
// renames that into place, so the account appears whole or not at all. If
// another run was first, the error is fs.ErrExist. Without an owner, root makes
// the account for the owner of the directory above, and another user for themselves.
func Create(ctx context.Context, path string, run Run, owner *Owner, timeout time.Duration, p *plan.Plan) error {
	parent, err := openParent(filepath.Dir(path))
	if err != nil {
		return fileio.Fault(filepath.Dir(path), "create", err)
	}
	defer parent.Close()
	stagingDir, err := claimStagingDir(ctx, path, timeout)
	if err != nil {
		return err
	}
	defer stagingDir.Close()
	err = stagingDir.fill(int(parent.Fd()), filepath.Base(path), run, owner, p)
	if err == nil {
		err = fileio.RenameToFree(int(parent.Fd()), filepath.Base(stagingDir.path), int(parent.Fd()), filepath.Base(path))
	}
	if err != nil {
		_ = os.RemoveAll(stagingDir.path) // else the next run does it
		return fileio.Fault(path, "create", err)
	}
	return fileio.Fault(filepath.Dir(path), "sync", run.Group.syncDir(parent))
}

func (a *Dir) fill(parent int, name string, run Run, owner *Owner, p *plan.Plan) error {
	var above unix.Stat_t
	if err := unix.Fstat(parent, &above); err != nil {
		return err
	}
	newOwner := Owner{os.Geteuid(), os.Getegid()}
	if owner != nil {
		newOwner = *owner
	} else if newOwner.UID == 0 {
		newOwner = ownerOf(&above)
	}
	w := a.newWriter(run)
	defer w.release()
	if _, err := w.attempt(plan.Plan{}); err != nil {
		return err
	}
	w.name, w.owner, w.tempFilesRemoved = name, newOwner, true
	own, err := w.recordSteps(*p)
	if err != nil {
		return err
	}
	if failed, err := w.build(own, p.Steps); err != nil {
		return fileio.Fault(failed, "write", err)
	}
	w.report(p)
	// Only now, so that nobody else can put anything in a directory that a
	// later run may remove.
	if err := newOwner.setOn(a.fd, uint32(cmp.Or(p.NewDirMode, plan.DirMode)), false); err != nil {
		return err
	}
	w.folders["."].dirty = true
	return w.sync()
}

// openParent makes the directories above a new account, durably.
func openParent(dir string) (*os.File, error) {
	flags := os.O_RDONLY | unix.O_DIRECTORY
	f, err := os.OpenFile(dir, flags, 0)
	if !errors.Is(err, fs.ErrNotExist) {
		return f, err
	}
	above, err := openParent(filepath.Dir(dir))
	if err != nil {
		return nil, err
	}
	defer above.Close()
	if err := os.Mkdir(dir, plan.DirMode); err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, err
	}
	if err := above.Sync(); err != nil {
		return nil, err
	}
	return os.OpenFile(dir, flags, 0)
}

// claimStagingDir returns the empty, locked directory for building one account.
// Its name depends only on the account's, so a rerun finds what a killed run left.
func claimStagingDir(ctx context.Context, account string, timeout time.Duration) (*Dir, error) {
	sum := sha256.Sum256([]byte(filepath.Base(account)))
	path := filepath.Join(filepath.Dir(account), stagingPrefix+hex.EncodeToString(sum[:8]))
	for {
		err := os.Mkdir(path, plan.PrivateDirMode)
		if errors.Is(err, fs.ErrExist) {
			if err := RemoveStagingDir(ctx, path, timeout); err != nil {
				return nil, err
			}
			continue
		}
		if err != nil {
			return nil, fileio.Fault(account, "create", err)
		}
		a, err := lockStagingDir(ctx, path, timeout)
		if err != nil {
			_ = os.Remove(path)
		}
		if a != nil || err != nil {
			return a, err
		}
	}
}

// IsStagingDir reports whether a name in a root is an account under construction.
func IsStagingDir(name string) bool {
	sum, ok := strings.CutPrefix(name, stagingPrefix)
	return ok && len(sum) == 16 && strings.Trim(sum, "0123456789abcdef") == ""
}

// RemoveStagingDir removes an account under construction once nobody is building it.
func RemoveStagingDir(ctx context.Context, path string, timeout time.Duration) error {
	a, err := lockStagingDir(ctx, path, timeout)
	if a == nil {
		return err
	}
	defer a.Close()
	return fileio.Fault(path, "remove", os.RemoveAll(path))
}

// lockStagingDir returns nil if the directory went away before the lock was ours.
func lockStagingDir(ctx context.Context, path string, timeout time.Duration) (*Dir, error) {
	fd, err := fileio.OpenAt(unix.AT_FDCWD, path, unix.O_DIRECTORY|unix.O_NOFOLLOW)
	if errors.Is(err, unix.ENOENT) {
		return nil, nil
	}
	if err != nil {
		return nil, fileio.Fault(path, "open", err)
	}
	a := &Dir{path: path, fd: fd}
	if err := a.flock(ctx, timeout); err != nil || a.Vanished() {
		a.Close()
		return nil, err
	}
	a.resetSeen()
	return a, nil
}
