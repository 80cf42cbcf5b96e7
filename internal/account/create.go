package account

import (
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

	"github.com/sitedesk/sitedesk-account/internal/plan"
)

// nurseryPrefix starts the name under which a new account is built. The dot
// keeps it from being taken for an account.
const nurseryPrefix = ".sitedesk-new-"

// Create writes a plan made on Absent(path) in a hidden directory beside it and
// renames that into place, so the account appears whole or not at all. If
// another run was first, the error is fs.ErrExist.
func Create(ctx context.Context, path string, run Run, timeout time.Duration, p plan.Plan) error {
	parent, err := openParent(filepath.Dir(path))
	if err != nil {
		return fault(filepath.Dir(path), "create", err)
	}
	defer parent.Close()
	nursery, err := claimNursery(ctx, path, timeout)
	if err != nil {
		return err
	}
	defer nursery.Close()
	err = nursery.fill(int(parent.Fd()), run, p)
	if err == nil {
		err = renameToFree(int(parent.Fd()), filepath.Base(nursery.path), int(parent.Fd()), filepath.Base(path))
	}
	if err != nil {
		_ = os.RemoveAll(nursery.path) // else the next run does it
		return fault(path, "create", err)
	}
	return fault(filepath.Dir(path), "sync", parent.Sync())
}

func (a *Dir) fill(parent int, run Run, p plan.Plan) error {
	var above unix.Stat_t
	if err := unix.Fstat(parent, &above); err != nil {
		return err
	}
	heir := owner{os.Geteuid(), os.Getegid()}
	if heir.uid == 0 {
		heir = ownerOf(&above) // root makes accounts for whoever owns the root
	}
	w := a.newWriter(run)
	defer w.release()
	if _, err := w.attempt(plan.Plan{}); err != nil {
		return err
	}
	w.owner, w.swept = heir, true
	own, err := w.recordSteps(p)
	if err != nil {
		return err
	}
	if failed, err := w.write(own, p.Steps); err != nil {
		return fault(failed, "write", err)
	}
	// Only now, so that nobody else can put anything in a directory that a
	// later run may remove.
	if err := heir.give(a.fd, uint32(plan.DirMode), false); err != nil {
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

// claimNursery returns the empty, locked directory for building one account.
// Its name depends only on the account's, so a rerun finds what a killed run left.
func claimNursery(ctx context.Context, account string, timeout time.Duration) (*Dir, error) {
	sum := sha256.Sum256([]byte(filepath.Base(account)))
	path := filepath.Join(filepath.Dir(account), nurseryPrefix+hex.EncodeToString(sum[:8]))
	for {
		err := os.Mkdir(path, plan.PrivateDirMode)
		if errors.Is(err, fs.ErrExist) {
			if err := ClearNursery(ctx, path, timeout); err != nil {
				return nil, err
			}
			continue
		}
		if err != nil {
			return nil, fault(account, "create", err)
		}
		a, err := lockNursery(ctx, path, timeout)
		if err != nil {
			_ = os.Remove(path)
		}
		if a != nil || err != nil {
			return a, err
		}
	}
}

// IsNursery reports whether a name in a root is an account under construction.
func IsNursery(name string) bool {
	sum, ok := strings.CutPrefix(name, nurseryPrefix)
	return ok && len(sum) == 16 && strings.Trim(sum, "0123456789abcdef") == ""
}

// ClearNursery removes an account under construction once nobody is building it.
func ClearNursery(ctx context.Context, path string, timeout time.Duration) error {
	a, err := lockNursery(ctx, path, timeout)
	if a == nil {
		return err
	}
	defer a.Close()
	return fault(path, "remove", os.RemoveAll(path))
}

// lockNursery returns nil if the directory went away before the lock was ours.
func lockNursery(ctx context.Context, path string, timeout time.Duration) (*Dir, error) {
	fd, err := openat(unix.AT_FDCWD, path, unix.O_DIRECTORY|unix.O_NOFOLLOW)
	if errors.Is(err, unix.ENOENT) {
		return nil, nil
	}
	if err != nil {
		return nil, fault(path, "open", err)
	}
	a := &Dir{path: path, fd: fd}
	if err := a.Lock(ctx, timeout); err != nil || a.Vanished() {
		a.Close()
		return nil, err
	}
	return a, nil
}
