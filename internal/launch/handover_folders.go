package launch

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/google/renameio/v2"
	"golang.org/x/sys/unix"

	"github.com/sitedesk/sitedesk-account/internal/fileio"
	"github.com/sitedesk/sitedesk-account/internal/harness"
	"github.com/sitedesk/sitedesk-account/internal/harness/handover"
	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plugin"
)

// folders is the place of an account's hand-overs. Each has a folder that is named by its digest, never changes,
// and stays for as long as a start holds a read lock on the digest's byte in the lock file.
type folders struct {
	*os.Root // It follows no link out of the account, where root may be at work for a house.
	dir      string
	locks    *os.File
	owner    *syscall.Stat_t // of the account, if what is made must be given to it
}

const (
	foldersLockFile = ".lock"
	// turnByte is locked by whoever changes the folders. A digest's byte is never the first.
	turnByte = 0
	turnWait = time.Minute
)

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
	s.hold(f.locks)
	err = inTurn(ctx, f.locks, func() error {
		f.sweep(f.locks)
		if err := f.write(given); err != nil {
			return err
		}
		if err := f.link(given.Home); err != nil || given.UpdateSettings == nil {
			return err
		}
		return given.UpdateSettings(ctx)
	})
	return fileio.Fault(f.dir, "write", err)
}

func openFolders(account string) (*folders, error) {
	top, err := os.OpenRoot(account)
	if err != nil {
		return nil, err
	}
	defer top.Close()
	info, err := top.Stat(".")
	if err != nil {
		return nil, err
	}
	f := &folders{Root: top, dir: path.Join(account, layout.HandoverDir)}
	if owner := info.Sys().(*syscall.Stat_t); os.Geteuid() == 0 && owner.Uid != 0 {
		f.owner = owner
	}
	if err := f.makeFolders(layout.HandoverDir); err != nil {
		return nil, err
	}
	if err := f.makeFile(layout.HomesDir+"/.gitignore", "*\n"); err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, err
	}
	if f.Root, err = top.OpenRoot(layout.HandoverDir); err != nil {
		return nil, err
	}
	if err := f.makeFile(foldersLockFile, ""); err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, err
	}
	f.locks, err = f.OpenFile(foldersLockFile, os.O_RDWR, 0)
	return f, err
}

// makeFolders refuses a link on the way, which could lead to where an agent may write.
func (f *folders) makeFolders(name string) error {
	if name == "." {
		return nil
	}
	if err := f.makeFolders(path.Dir(name)); err != nil {
		return err
	}
	err := f.Mkdir(name, 0o700)
	if errors.Is(err, fs.ErrExist) {
		if info, err := f.Lstat(name); err != nil || !info.IsDir() {
			return cmp.Or[error](err, syscall.ENOTDIR)
		}
		return nil
	}
	if err == nil && f.owner != nil {
		err = f.Lchown(name, int(f.owner.Uid), int(f.owner.Gid))
	}
	return err
}

func (f *folders) makeFile(name, data string) error {
	file, err := f.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(data)
	if err == nil && f.owner != nil {
		err = file.Chown(int(f.owner.Uid), int(f.owner.Gid))
	}
	return cmp.Or(err, file.Close())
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
	return 1 + at
}

// write needs no temporary name and no sync: the sweep has removed whatever a killed start left.
func (f *folders) write(given handover.Handover) error {
	if _, err := f.Lstat(given.Digest); err != nil {
		if err := f.fill(given); err != nil {
			return err
		}
	}
	return fileio.TryLockByte(int(f.locks.Fd()), byteOf(given.Digest), unix.F_RDLCK)
}

func (f *folders) fill(given handover.Handover) error {
	made := map[string]bool{}
	makeParent := func(name string) error {
		if made[path.Dir(name)] {
			return nil
		}
		made[path.Dir(name)] = true
		return f.makeFolders(path.Dir(name))
	}
	if err := f.makeFolders(given.Digest); err != nil {
		return err
	}
	for name, data := range given.Files {
		name = path.Join(given.Digest, name)
		if err := cmp.Or(makeParent(name), f.makeFile(name, data)); err != nil {
			return err
		}
	}
	for name, target := range given.Links {
		name = path.Join(given.Digest, name)
		if err := cmp.Or(makeParent(name), f.Symlink(target, name)); err != nil {
			return err
		}
	}
	return nil
}

// link changes the private home, which only its owner's process does.
func (f *folders) link(targets map[string]string) error {
	for name, target := range targets {
		var err error
		switch present, _ := os.Readlink(name); {
		case present == target:
		case target == "":
			err = os.Remove(name)
		default:
			err = cmp.Or(os.MkdirAll(path.Dir(name), 0o700), renameio.Symlink(target, name))
		}
		if err != nil {
			return fileio.Fault(name, "link", err)
		}
	}
	return nil
}

// sweep removes the folders that no start holds. While any start runs, it keeps those that the links in the
// home lead to: every start reads those, whichever made them. After the last, it removes the links too.
func (f *folders) sweep(locks *os.File) {
	entries, _ := fs.ReadDir(f.FS(), ".") // What is not removed now is later.
	unheld, idle := map[string]bool{}, true
	for _, e := range entries {
		switch {
		case !plugin.IsDigest(e.Name()):
		case fileio.TryLockByte(int(locks.Fd()), byteOf(e.Name()), unix.F_WRLCK) != nil:
			idle = false
		default:
			_ = fileio.TryLockByte(int(locks.Fd()), byteOf(e.Name()), unix.F_UNLCK)
			unheld[e.Name()] = true
		}
	}
	for _, name := range harness.HomeLinks() {
		target, _ := os.Readlink(name)
		inside, isOurs := strings.CutPrefix(target, f.dir+"/")
		digest, _, _ := strings.Cut(inside, "/")
		if isOurs && idle {
			_ = os.Remove(name)
		} else if isOurs {
			delete(unheld, digest)
		}
	}
	for name := range unheld {
		_ = f.RemoveAll(name)
	}
}

// leave sweeps after a start whose own locks are closed.
func (f *folders) leave() {
	defer f.Close()
	locks, err := f.OpenFile(foldersLockFile, os.O_RDWR, 0)
	if err != nil {
		return // The next start sweeps.
	}
	defer locks.Close()
	_ = inTurn(context.Background(), locks, func() error {
		f.sweep(locks)
		return nil
	})
}
