package account

import (
	"errors"

	"golang.org/x/sys/unix"
)

func renameExchange(dir int, a, b string) error {
	return unix.RenameatxNp(dir, a, dir, b, unix.RENAME_SWAP)
}

// checkNoWriter cannot tell here whether a file is open for writing.
func checkNoWriter(int) error { return nil }

func fileSystemSync(int) func(int) error { return nil }

func dropInheritedAccess(int) error { return nil }

// syncDir does what os.File.Sync does here: plain fsync leaves data in the disk's cache.
func syncDir(fd int) error {
	if _, err := unix.FcntlInt(uintptr(fd), unix.F_FULLFSYNC, 0); !errors.Is(err, unix.ENOTSUP) {
		return err
	}
	return unix.Fsync(fd)
}
