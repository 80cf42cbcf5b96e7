package launch

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"strconv"
	"time"

	"golang.org/x/sys/unix"

	"github.com/sitedesk/sitedesk-account/internal/fileio"
	"github.com/sitedesk/sitedesk-account/internal/harness/handover"
	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plugin"
)

// folders is the place of an account's hand-overs. Each has a folder that is named by its digest, never changes,
// and stays for as long as a start holds a read lock on the digest's byte in the lock file.
//
// An isolated start has this place to itself, in memory. The lock file lies beside it, where all starts share it.
type folders struct {
	*ownerRoot
	dir  string
	home *ownerRoot // holds the lock file
}

const foldersLockFile = ".handover.lock"

// The bytes of the lock file.
const (
	turnByte    = iota // is locked by whoever changes the folders or the links
	runningByte        // has a read lock from each start that runs
	firstDigestByte
)

const turnWait = time.Minute

// place writes a hand-over's files, and points the private home at them.
func (s *start) place(ctx context.Context, given handover.Handover) error {
	if len(given.Files)+len(given.Links)+len(given.Home) == 0 {
		return nil
	}
	f, err := openFolders(s.Account)
	if err != nil {
		return fileio.Fault(path.Join(s.Account, layout.HandoverDir), "write", err)
	}
	s.folders = f
	locks, err := f.openLocks()
	if err != nil {
		return fileio.Fault(path.Join(f.home.Name(), foldersLockFile), "write", err)
	}
	s.hold(locks)
	err = inTurn(ctx, locks, func() error {
		// The settings are shared, and a plain start must not take the plugins' deny rules from a running agent.
		if s.request.Plain && isHeld(locks, runningByte) {
			given.UpdateSettings = nil
		}
		return f.install(ctx, locks, given)
	})
	return fileio.Fault(f.dir, "write", err)
}

// install puts a hand-over in place, and locks it there.
func (f *folders) install(ctx context.Context, locks *os.File, given handover.Handover) error {
	f.sweep(locks)
	if err := f.write(given); err != nil {
		return err
	}
	for _, at := range []int64{runningByte, byteOf(given.Digest)} {
		if err := fileio.TryLockByte(int(locks.Fd()), at, unix.F_RDLCK); err != nil {
			return err
		}
	}
	if err := f.link(given.Home); err != nil || given.UpdateSettings == nil {
		return err
	}
	return given.UpdateSettings(ctx)
}

func openFolders(account string) (*folders, error) {
	top, err := openOwnerRoot(account)
	if err != nil {
		return nil, err
	}
	defer top.Close()
	if err := top.makeFolders(layout.HandoverDir); err != nil {
		return nil, err
	}
	if err := top.makeFile(layout.HomesDir+"/.gitignore", "*\n"); err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, err
	}
	home, err := top.below(layout.HarnessHome)
	if err != nil {
		return nil, err
	}
	place, err := top.below(layout.HandoverDir)
	if err != nil {
		home.Close()
		return nil, err
	}
	return &folders{ownerRoot: place, dir: path.Join(account, layout.HandoverDir), home: home}, nil
}

func (f *folders) openLocks() (*os.File, error) {
	if err := f.home.makeFile(foldersLockFile, ""); err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, err
	}
	return f.home.OpenFile(foldersLockFile, os.O_RDWR, 0)
}

func inTurn(ctx context.Context, locks *os.File, work func() error) error {
	fd := int(locks.Fd())
	if err := fileio.Await(ctx, turnWait, func() error { return fileio.TryLockByte(fd, turnByte, unix.F_WRLCK) }); err != nil {
		return err
	}
	defer fileio.TryLockByte(fd, turnByte, unix.F_UNLCK) //nolint:errcheck // It cannot fail on a file that was locked.
	return work()
}

func byteOf(digest string) int64 {
	at, _ := strconv.ParseInt(digest[:15], 16, 64) // Fifteen hex digits always fit.
	return firstDigestByte + at
}

// isHeld reports whether another start has a lock on a byte.
func isHeld(locks *os.File, at int64) bool {
	if fileio.TryLockByte(int(locks.Fd()), at, unix.F_WRLCK) != nil {
		return true
	}
	_ = fileio.TryLockByte(int(locks.Fd()), at, unix.F_UNLCK) // It cannot fail on a file that was locked.
	return false
}

// write makes a hand-over's folder, unless a running start has it. It needs no sync: after a crash no
// start holds a folder, so the sweep removes them all.
func (f *folders) write(given handover.Handover) error {
	const unfinished = "unfinished"
	if _, err := f.Lstat(given.Digest); err == nil {
		return nil
	}
	if err := f.RemoveAll(unfinished); err != nil {
		return err
	}
	if err := f.makeTree(unfinished, given.Files, given.Links); err != nil {
		return err
	}
	return f.Rename(unfinished, given.Digest)
}

// sweep removes the folders that no start holds. While any start runs, it keeps those that the links in the
// home lead to: a start may read those, whichever made them. After the last, it removes the links too.
func (f *folders) sweep(locks *os.File) {
	if !isHeld(locks, runningByte) {
		f.unlink()
	}
	entries, _ := fs.ReadDir(f.FS(), ".") // What is not removed now is later.
	for _, e := range entries {
		if plugin.IsDigest(e.Name()) && !isHeld(locks, byteOf(e.Name())) && !f.isLinked(e.Name()) {
			_ = f.RemoveAll(e.Name())
		}
	}
}

// leave sweeps after a start whose own locks are closed.
func (f *folders) leave() {
	defer f.Close()
	defer f.home.Close()
	locks, err := f.openLocks()
	if err != nil {
		return // The next start sweeps.
	}
	defer locks.Close()
	_ = inTurn(context.Background(), locks, func() error {
		f.sweep(locks)
		return nil
	})
}
