package fileio

import (
	"context"
	"errors"
	"io/fs"
	"math/rand/v2"
	"path"
	"time"

	"golang.org/x/sys/unix"

	"github.com/sitedesk/sitedesk-account/internal/layout"
)

// LockFile is a root's layout.LockFile, open for writing. The file stays empty: each
// lock is a write lock on some of its bytes, and ends with Close.
//
// Anyone who can read a file or list a folder can flock it, but a write lock takes a
// descriptor that is open for writing. So only those who may write the root can hold these.
type LockFile struct{ fd int }

// WriteFlags open a file for writing, and are as harmless as ReadFlags. They follow no link.
const WriteFlags = unix.O_WRONLY | unix.O_NOFOLLOW | unix.O_NONBLOCK | unix.O_NOCTTY | unix.O_CLOEXEC

// OpenLockFile opens the lock file of a root, whose path starts at dir, and makes the
// file if it is missing. It returns nil and no error if the root has no shared
// directory, or if the caller may not write there.
func OpenLockFile(dir int, root string) (*LockFile, error) {
	shared, err := OpenAt(dir, root+"/"+layout.SharedDir, unix.O_DIRECTORY)
	if err != nil {
		return nil, unlessOutOfReach(err)
	}
	defer unix.Close(shared)
	fd, err := unix.Openat(shared, path.Base(layout.LockFile), WriteFlags|unix.O_CREAT, 0o600)
	if err != nil {
		return nil, unlessOutOfReach(err)
	}
	shareWithWriters(shared, fd)
	return &LockFile{fd}, nil
}

func unlessOutOfReach(err error) error {
	for _, sign := range [...]error{fs.ErrNotExist, fs.ErrPermission, unix.ENOTDIR, unix.EROFS} {
		if errors.Is(err, sign) {
			return nil
		}
	}
	return err
}

// shareWithWriters opens a file to those who may write its directory, and to nobody
// else. Only root and the file's owner can do that, so it may fail.
func shareWithWriters(dir, fd int) {
	var above, file unix.Stat_t
	if unix.Fstat(dir, &above) != nil || unix.Fstat(fd, &file) != nil || file.Nlink != 1 {
		return
	}
	if file.Uid != above.Uid || file.Gid != above.Gid {
		_ = unix.Fchown(fd, int(above.Uid), int(above.Gid))
	}
	mode := uint32(0o600)
	if above.Mode&unix.S_IWGRP != 0 {
		mode = 0o660
	}
	if uint32(file.Mode)&0o777 != mode { //nolint:unconvert // 16 bits on macOS
		_ = unix.Fchmod(fd, mode)
	}
}

// Close ends the file's locks. The file may be nil.
func (f *LockFile) Close() {
	if f != nil {
		_ = unix.Close(f.fd) // nothing was written
	}
}

// byteRange is the part of the lock file that stands for one lock.
type byteRange struct{ start, length int64 }

// A run that has the root alone locks all of rootRange. One that shares it locks any byte
// but the first. The folders' bytes lie above that.
var rootRange = byteRange{0, 1 << 32}

// LockFolder takes the lock that stands for an open folder, by its inode, and so
// under all its names. It returns unix.EWOULDBLOCK if that is not free in time.
func (f *LockFile) LockFolder(ctx context.Context, folder int, timeout time.Duration) error {
	var st unix.Stat_t
	if err := unix.Fstat(folder, &st); err != nil {
		return err
	}
	id := st.Ino ^ uint64(st.Dev)<<40 //nolint:unconvert // 32 bits on macOS
	wanted := byteRange{1<<61 | int64(id%(1<<61)), 1}
	return Await(ctx, timeout, func() error { return f.tryLock(wanted) })
}

// LockRoot takes the lock of the root as a whole. Any number of runs may share it, and one that
// wants it alone waits for those, at most so long. Nobody waits for a run that has it alone.
// The error is unix.EWOULDBLOCK if the lock is not free.
func (f *LockFile) LockRoot(shared bool, wait time.Duration) error {
	wanted := rootRange
	if shared {
		wanted = byteRange{1 + rand.N(rootRange.length-1), 1}
	}
	var err error
	_ = Await(context.Background(), wait, func() error {
		err = f.tryLock(wanted)
		if f.isLocked(byteRange{0, 1}) {
			return nil // ends the wait
		}
		return err
	})
	return err
}

// tryLock returns unix.EWOULDBLOCK while another writer holds any of the range.
func (f *LockFile) tryLock(r byteRange) error {
	lock := unix.Flock_t{Type: unix.F_WRLCK, Start: r.start, Len: r.length}
	err := Retry(func() error { return unix.FcntlFlock(uintptr(f.fd), setOpenFileLock, &lock) })
	switch {
	case errors.Is(err, unix.EINVAL), errors.Is(err, errors.ErrUnsupported):
		return nil // this system has no such locks
	case !errors.Is(err, unix.EAGAIN) && !errors.Is(err, unix.EACCES):
		return err
	case f.conflict(r, unix.F_WRLCK) == unix.F_RDLCK && !f.isLocked(r):
		return nil // no writer takes a read lock, and a mere reader must not stop one
	}
	return unix.EWOULDBLOCK
}

// isLocked reports whether another writer holds any of the range.
func (f *LockFile) isLocked(r byteRange) bool { return f.conflict(r, unix.F_RDLCK) != unix.F_UNLCK }

// conflict returns the type of a lock that is in the way of the wanted one, or unix.F_UNLCK.
func (f *LockFile) conflict(r byteRange, wanted int16) int16 {
	lock := unix.Flock_t{Type: wanted, Start: r.start, Len: r.length}
	if unix.FcntlFlock(uintptr(f.fd), getOpenFileLock, &lock) != nil {
		return unix.F_WRLCK
	}
	return lock.Type
}

// LockInRoot locks an open folder in a root's shared directory against this tool's other
// writers. A caller who cannot have the lock file takes a flock, which ends with the folder.
func LockInRoot(ctx context.Context, root string, folder int, timeout time.Duration) (unlock func(), err error) {
	file, err := OpenLockFile(unix.AT_FDCWD, root)
	switch {
	case err != nil:
	case file == nil:
		err = Lock(ctx, folder, timeout)
	default:
		err = file.LockFolder(ctx, folder, timeout)
	}
	if err != nil {
		file.Close()
		return nil, err
	}
	return file.Close, nil
}
