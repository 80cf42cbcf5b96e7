package account

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/sitedesk/sitedesk-account/internal/fileio"
	"github.com/sitedesk/sitedesk-account/internal/plan"
)

var direntBuffers = sync.Pool{New: func() any { return new([32 << 10]byte) }}

// appendEntries reads a directory to its end, where os.File would allocate twice an entry.
func appendEntries(to plan.RawListing, fd int) (plan.RawListing, error) {
	const nextAt, lengthAt, typeAt, nameAt = 8, 16, 18, 19 // in struct linux_dirent64
	buf := direntBuffers.Get().(*[32 << 10]byte)
	defer direntBuffers.Put(buf)
	for {
		n, err := unix.Getdents(fd, buf[:])
		if errors.Is(err, unix.EINTR) {
			continue
		}
		if n <= 0 {
			return to, err
		}
		var entry []byte
		for rest := buf[:n]; len(rest) > 0; rest = rest[len(entry):] {
			entry = rest[:binary.NativeEndian.Uint16(rest[lengthAt:])]
			if name := entry[nameAt : nameAt+bytes.IndexByte(entry[nameAt:], 0)]; string(name) != "." && string(name) != ".." {
				to = to.Append(name, direntType(fd, name, entry[typeAt]))
			}
		}
		// No position follows the largest, with which ext4 marks the end. That spares asking again.
		if binary.NativeEndian.Uint64(entry[nextAt:]) == math.MaxInt64 {
			return to, nil
		}
	}
}

func direntType(dir int, name []byte, typ byte) fs.FileMode {
	switch typ {
	case unix.DT_REG:
		return 0
	case unix.DT_DIR:
		return fs.ModeDir
	}
	var st unix.Stat_t
	if typ == unix.DT_LNK || unix.Fstatat(dir, string(name), &st, unix.AT_SYMLINK_NOFOLLOW) != nil {
		return fs.ModeSymlink // callers then ask Type, which reports any error
	}
	return fileio.TypeOf(&st)
}

func renameExclusive(fromDir int, from string, toDir int, to string) error {
	return unix.Renameat2(fromDir, from, toDir, to, unix.RENAME_NOREPLACE)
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
