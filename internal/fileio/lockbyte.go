package fileio

import (
	"errors"

	"golang.org/x/sys/unix"
)

// TryLockByte takes a unix.F_RDLCK or a unix.F_WRLCK on one byte of an open file, until the last
// descriptor of that is closed. It returns unix.EWOULDBLOCK while another's lock is in the way.
func TryLockByte(fd int, at int64, kind int16) error {
	lock := unix.Flock_t{Type: kind, Start: at, Len: 1}
	err := Retry(func() error { return unix.FcntlFlock(uintptr(fd), setOpenFileLock, &lock) })
	switch {
	case errors.Is(err, unix.EACCES):
		return unix.EWOULDBLOCK
	case kind == unix.F_RDLCK && (errors.Is(err, unix.EINVAL) || errors.Is(err, errors.ErrUnsupported)):
		return nil // This system has no such locks, so no write lock can be had either.
	}
	return err
}
