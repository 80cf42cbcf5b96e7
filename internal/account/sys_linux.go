package account

import (
	"errors"
	"fmt"

	"golang.org/x/sys/unix"
)

func renameExchange(dir int, a, b string) error {
	return unix.Renameat2(dir, a, dir, b, unix.RENAME_EXCHANGE)
}

// checkNoWriter returns unix.EWOULDBLOCK if a file is open for writing anywhere: the
// kernel refuses a read lease for just that reason. A network file system has others.
func checkNoWriter(fd int) error {
	_, err := unix.FcntlInt(uintptr(fd), unix.F_SETLEASE, unix.F_RDLCK)
	if err == nil {
		_, _ = unix.FcntlInt(uintptr(fd), unix.F_SETLEASE, unix.F_UNLCK) // else closing it does
	}
	var fsys unix.Statfs_t
	if !errors.Is(err, unix.EAGAIN) || unix.Fstatfs(fd, &fsys) != nil {
		return nil
	}
	switch uint32(fsys.Type) {
	case unix.NFS_SUPER_MAGIC, unix.CIFS_SUPER_MAGIC, unix.SMB2_SUPER_MAGIC:
		return nil
	}
	return unix.EWOULDBLOCK
}

// dropInheritedAccess takes away the access list that a new file gets from its
// directory, which would open a replacement to users that the old file kept out.
func dropInheritedAccess(fd int) error {
	err := unix.Fremovexattr(fd, "system.posix_acl_access")
	if errors.Is(err, unix.ENODATA) || errors.Is(err, errors.ErrUnsupported) {
		return nil
	}
	return err
}

// fileSystemSync returns a call that makes a whole file system durable, or nil. It
// needs a local file system, and Linux 5.8 for write errors to be reported.
func fileSystemSync(fd int) func(fd int) error {
	var fsys unix.Statfs_t
	if !kernelReportsSyncErrors() || unix.Fstatfs(fd, &fsys) != nil {
		return nil
	}
	switch uint32(fsys.Type) {
	case unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC:
		if unix.Syncfs(fd) != nil {
			return nil // the kernel lacks the call, or a filter forbids it
		}
		return func(fd int) error {
			// Without a journal, ext4 writes metadata after syncfs has flushed the
			// device's cache. The fsync flushes it once more.
			return errors.Join(unix.Syncfs(fd), unix.Fsync(fd))
		}
	}
	return nil
}

func kernelReportsSyncErrors() bool {
	var host unix.Utsname
	var major, minor int
	if unix.Uname(&host) == nil {
		_, _ = fmt.Sscanf(unix.ByteSliceToString(host.Release[:]), "%d.%d", &major, &minor) // 0.0 if unknown
	}
	return major > 5 || (major == 5 && minor >= 8)
}

func syncDir(fd int) error { return unix.Fsync(fd) }
