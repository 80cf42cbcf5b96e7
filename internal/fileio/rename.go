package fileio

import (
	"errors"

	"golang.org/x/sys/unix"
)

// RenameToFree never replaces anything. Where the file system cannot promise
// that, it looks first.
func RenameToFree(fromDir int, from string, toDir int, to string) error {
	err := Retry(func() error { return renameExclusive(fromDir, from, toDir, to) })
	if !LacksRenameFlag(err) {
		return err
	}
	var st unix.Stat_t
	switch err := unix.Fstatat(toDir, to, &st, unix.AT_SYMLINK_NOFOLLOW); {
	case err == nil:
		return unix.EEXIST
	case !errors.Is(err, unix.ENOENT):
		return err
	}
	return unix.Renameat(fromDir, from, toDir, to)
}

// LacksRenameFlag reports whether a rename failed because the system lacks its flag.
func LacksRenameFlag(err error) bool {
	return errors.Is(err, unix.EINVAL) || errors.Is(err, errors.ErrUnsupported)
}
