package account

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"

	"github.com/sitedesk/sitedesk-account/internal/plan"
)

func appendEntries(to plan.RawListing, fd int) (plan.RawListing, error) {
	own, err := unix.FcntlInt(uintptr(fd), unix.F_DUPFD_CLOEXEC, 0) // for the File to close
	if err != nil {
		return to, err
	}
	dir := os.NewFile(uintptr(own), "")
	defer dir.Close()
	found, err := dir.ReadDir(-1)
	for _, e := range found {
		to = to.Append([]byte(e.Name()), e.Type())
	}
	return to, err
}

func renameExclusive(fromDir int, from string, toDir int, to string) error {
	return unix.RenameatxNp(fromDir, from, toDir, to, unix.RENAME_EXCL)
}

func fileSystemSync(int) func(int) error { return nil }

func dropInheritedAccess(int) error { return nil }

// syncDir does what os.File.Sync does here: plain fsync leaves data in the disk's cache.
func syncDir(fd int) error {
	if _, err := unix.FcntlInt(uintptr(fd), unix.F_FULLFSYNC, 0); !errors.Is(err, unix.ENOTSUP) {
		return err
	}
	return unix.Fsync(fd)
}
