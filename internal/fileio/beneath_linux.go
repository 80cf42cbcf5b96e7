package fileio

import (
	"errors"
	"strings"
	"sync/atomic"

	"golang.org/x/sys/unix"
)

// noOpenat2 is set on kernels before 5.6 and in sandboxes that forbid the call.
var noOpenat2 atomic.Bool

// OpenBeneath opens a path below dir and fails with ELOOP or ENOTDIR at a link.
func OpenBeneath(dir int, name string, flags int) (fd int, err error) {
	if noOpenat2.Load() {
		return walkBeneath(dir, name, flags)
	}
	how := unix.OpenHow{Flags: uint64(readFlags(flags)), Resolve: unix.RESOLVE_NO_SYMLINKS}
	if strings.HasPrefix(name, "/") || strings.Contains(name, "..") {
		how.Resolve |= unix.RESOLVE_BENEATH // without links no other path can leave, and the kernel's check takes time
	}
	err = Retry(func() error {
		fd, err = unix.Openat2(dir, name, &how)
		return err
	})
	if errno, _ := errors.AsType[unix.Errno](err); errno == unix.ENOSYS || errno == unix.EPERM {
		noOpenat2.Store(true)
		return walkBeneath(dir, name, flags)
	}
	return fd, err
}
