package account

import (
	"context"
	"errors"
	"fmt"
	"path"
	"time"

	"golang.org/x/sys/unix"

	"github.com/sitedesk/sitedesk-account/internal/fileio"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/layout"
)

// ErrLocked is wrapped by the error for a lock that was not free in time.
var ErrLocked = errors.New("account locked")

// Lock takes an account's two locks until Close, and waits at most timeout for each.
//
// The first is a flock on its directory, by which scripts take their turn. Any agent
// can hold that one too. The second is the writers' lock, in the root's lock file.
// Whoever holds it waits for no other lock, so no agent can keep it taken.
//
// A root has no flock, since a customer who held it would stop the work on all others.
func (a *Dir) Lock(ctx context.Context, timeout time.Duration) error {
	if a.opts.Plain {
		if err := a.LockOutWriters(ctx, timeout); err != nil || a.lockFile != nil {
			return err
		}
	}
	if err := a.flock(ctx, timeout); err != nil {
		return err
	}
	err := a.LockOutWriters(ctx, timeout)
	if err != nil {
		_ = unix.Flock(a.fd, unix.LOCK_UN) // else Close does it
	}
	return err
}

// Unlock gives up both locks, if they are held, and what was found out under them.
func (a *Dir) Unlock() {
	a.lockFile.Close()
	a.lockFile, a.seen, a.closed, a.format = nil, nil, nil, nil
	_ = unix.Flock(a.fd, unix.LOCK_UN) // else Close does it
}

func (a *Dir) flock(ctx context.Context, timeout time.Duration) error {
	return a.lockFault(ctx, timeout, fileio.Lock(ctx, a.fd, timeout))
}

// LockOutWriters is Lock without the flock, for a change that must not wait for a
// script or an agent. It takes no lock if the caller may not write the root.
func (a *Dir) LockOutWriters(ctx context.Context, timeout time.Duration) error {
	file, err := a.openLockFile()
	if file != nil {
		err = file.LockFolder(ctx, a.fd, timeout)
	}
	if err != nil {
		file.Close()
		return a.lockFault(ctx, timeout, err)
	}
	a.lockFile = file
	a.closed, a.format = nil, nil // the last holder may have changed both
	a.resetSeen()
	return nil
}

// openLockFile prefers the root that an account really lies in to one that links to it.
// A plain directory has a lock file only if it is a root itself.
func (a *Dir) openLockFile() (*fileio.LockFile, error) {
	if a.opts.Plain {
		file, err := fileio.OpenLockFile(a.fd, ".")
		return file, fileio.Fault(path.Join(a.path, layout.LockFile), "open", err)
	}
	root := path.Dir(a.path)
	file, err := fileio.OpenLockFile(a.fd, "..")
	if file == nil && err == nil {
		file, err = fileio.OpenLockFile(unix.AT_FDCWD, root)
	}
	return file, fileio.Fault(path.Join(root, layout.LockFile), "open", err)
}

func (a *Dir) lockFault(ctx context.Context, timeout time.Duration, err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, unix.EWOULDBLOCK):
		return &text.Error{
			File:  a.path,
			Cause: fmt.Sprintf("another process still holds its lock after %v", timeout),
			Cure:  "run again when that has ended, or raise --lock-timeout",
			Code:  text.CodeLocked,
			Err:   ErrLocked,
		}
	case errors.Is(err, ctx.Err()):
		return &text.Error{
			File:  a.path,
			Cause: "interrupted while waiting for its lock",
			Cure:  "run again",
			Code:  text.CodeInterrupted,
			Err:   err,
		}
	}
	return fileio.Fault(a.path, "lock", err)
}
