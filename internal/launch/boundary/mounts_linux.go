package boundary

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

const (
	harmless = unix.MOUNT_ATTR_NOSUID | unix.MOUNT_ATTR_NODEV
	readOnly = unix.MOUNT_ATTR_RDONLY | harmless
)

// beginMounts makes the first changes, which show whether the host allows any.
func beginMounts(outerPID int) error {
	err := unix.MountSetattr(unix.AT_FDCWD, "/", unix.AT_RECURSIVE, &unix.MountAttr{Propagation: unix.MS_PRIVATE})
	if errors.Is(err, unix.ENOSYS) {
		return errors.New(oldKernel)
	}
	if err == nil && os.Getpid() == 1 {
		err = unix.Mount("proc", "/proc", "proc", unix.MS_NOSUID|unix.MS_NODEV|unix.MS_NOEXEC, "")
		// Programs name files after their process ID, and starts that overlap share a home.
		// Counting on from the outer process keeps those names apart, where the kernel allows it.
		_ = os.WriteFile("/proc/sys/kernel/ns_last_pid", []byte(strconv.Itoa(outerPID-1)), 0)
	}
	if err != nil {
		return unavailable(err)
	}
	return nil
}

// mountAll makes everything read-only, and puts the system's mounts and then the caller's on top.
func mountAll(mounts []Mount, uid int) error {
	defer unix.Umask(unix.Umask(0o022))
	mounts = append(systemMounts(uid), mounts...)
	// What is shown from outside is taken first, since the mounts cover it.
	trees := make([]int, len(mounts))
	for i, m := range mounts {
		var err error
		trees[i], err = m.take()
		if err != nil {
			return m.fault(err)
		}
	}
	if err := setAttributes("/", unix.AT_RECURSIVE, unix.MountAttr{Attr_set: readOnly}); err != nil {
		return err
	}
	// A sandbox inside writes its user map there. This process made it read-only, and so may undo that.
	if err := setAttributes("/proc", 0, unix.MountAttr{Attr_clr: unix.MOUNT_ATTR_RDONLY}); err != nil {
		return err
	}
	for i, m := range mounts {
		if err := m.put(trees[i]); err != nil {
			return m.fault(err)
		}
	}
	for _, m := range mounts {
		if m.Kind != Hidden {
			continue
		}
		if err := setAttributes(m.Path, 0, unix.MountAttr{Attr_set: readOnly}); err != nil {
			return err
		}
	}
	return nil
}

// The kinds that only systemMounts uses.
const (
	terminals Kind = "terminals" // a set of pseudo-terminals of its own
	console   Kind = "console"   // the terminal at Target
)

// systemMounts leave out the disks, which hold every hidden file, and other people's terminals.
func systemMounts(uid int) []Mount {
	mounts := []Mount{
		{Path: "/dev", Kind: Hidden},
		{Path: "/dev/pts", Kind: terminals},
		{Path: "/dev/ptmx", Kind: Link, Target: "pts/ptmx"},
		{Path: "/dev/fd", Kind: Link, Target: "/proc/self/fd"},
	}
	for fd, name := range []string{"stdin", "stdout", "stderr"} {
		mounts = append(mounts, Mount{Path: "/dev/" + name, Kind: Link, Target: "/proc/self/fd/" + strconv.Itoa(fd)})
	}
	for _, name := range []string{"null", "zero", "full", "random", "urandom", "tty"} {
		mounts = append(mounts, Mount{Path: "/dev/" + name, Kind: ReadOnly})
	}
	// ttyname(3) looks through /dev for the terminal that the command inherits.
	for fd := range 3 {
		name, _ := os.Readlink("/proc/self/fd/" + strconv.Itoa(fd))
		if strings.HasPrefix(name, "/dev/pts/") {
			mounts = append(mounts, Mount{Path: "/dev/console", Kind: console, Target: name})
			break
		}
	}
	// The kernel lets root write these without any capability.
	if uid == 0 {
		for _, name := range []string{"sys", "sysrq-trigger", "irq", "bus"} {
			mounts = append(mounts, Mount{Path: "/proc/" + name, Kind: Protected})
		}
	}
	return mounts
}

func (m Mount) fault(err error) error {
	return fmt.Errorf("cannot make %s %s: %w", m.Path, m.Kind, err)
}

const noTree = -1

// take returns a detached copy of what the mount shows from outside, or noTree.
func (m Mount) take() (int, error) {
	source, attributes := m.Path, uint64(readOnly)
	switch m.Kind {
	case ReadOnly:
	case Writable:
		attributes = harmless
	case console:
		source = m.Target
	default:
		return noTree, nil
	}
	if strings.HasPrefix(source, "/dev/") {
		attributes &^= unix.MOUNT_ATTR_NODEV
	}
	fd, err := openPath(source)
	if m.Kind != Writable && (errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission)) {
		return noTree, nil // It has gone since it was listed, or is out of this user's reach anyway.
	}
	if err != nil {
		return noTree, err
	}
	defer unix.Close(fd)
	return cloneTree(fd, attributes)
}

func (m Mount) put(tree int) error {
	switch m.Kind {
	case Hidden:
		return mountNew("tmpfs", m.Path, unix.MS_NODEV, "mode=755")
	case Private:
		return mountNew("tmpfs", m.Path, unix.MS_NODEV, "mode=1777")
	case terminals:
		return mountNew("devpts", m.Path, unix.MS_NOEXEC, "newinstance,ptmxmode=666,mode=620")
	case Link:
		return errors.Join(os.MkdirAll(path.Dir(m.Path), 0o755), os.Symlink(m.Target, m.Path))
	case Pinned:
		return pin(m.Path, harmless)
	case Protected:
		return pin(m.Path, readOnly)
	}
	if tree == noTree {
		return nil
	}
	defer unix.Close(tree)
	if err := makeMountPoint(m.Path, tree); err != nil {
		return err
	}
	at, err := openPath(m.Path)
	if err != nil {
		return err
	}
	defer unix.Close(at)
	return attach(tree, at)
}

// mountNew follows no link, since an agent can change the folders above one in the account.
func mountNew(filesystem, dir string, flags uintptr, options string) error {
	at, err := openPath(dir)
	if errors.Is(err, fs.ErrNotExist) {
		if err := os.MkdirAll(dir, 0o755); err != nil {
			return err
		}
		at, err = openPath(dir)
	}
	if err != nil {
		return err
	}
	defer unix.Close(at)
	return unix.Mount(filesystem, "/proc/self/fd/"+strconv.Itoa(at), filesystem, flags|unix.MS_NOSUID, options)
}

// makeMountPoint makes a folder or a file for a tree to be attached to, unless there is one.
func makeMountPoint(name string, tree int) error {
	var st unix.Stat_t
	if unix.Lstat(name, &st) == nil {
		return nil
	}
	if err := unix.Fstat(tree, &st); err != nil {
		return err
	}
	if st.Mode&unix.S_IFMT == unix.S_IFDIR {
		return os.MkdirAll(name, 0o755)
	}
	if err := os.MkdirAll(path.Dir(name), 0o755); err != nil {
		return err
	}
	return unix.Mknod(name, unix.S_IFREG|0o644, 0)
}

// pin mounts a name on itself, if it exists. One that is replaced from outside meanwhile is tried again.
func pin(name string, attributes uint64) (err error) {
	const tries = 3
	for range tries {
		err = pinOnce(name, attributes)
		if !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

func pinOnce(name string, attributes uint64) error {
	at, err := openPath(name)
	if err != nil {
		return err
	}
	defer unix.Close(at)
	tree, err := cloneTree(at, attributes)
	if err != nil {
		return err
	}
	defer unix.Close(tree)
	return attach(tree, at)
}

// openPath follows no link. One that has appeared since the path was resolved may be an agent's.
func openPath(name string) (int, error) {
	how := &unix.OpenHow{Flags: unix.O_PATH | unix.O_NOFOLLOW | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_SYMLINKS}
	return unix.Openat2(unix.AT_FDCWD, name, how)
}

func cloneTree(fd int, attributes uint64) (int, error) {
	tree, err := unix.OpenTree(fd, "", unix.OPEN_TREE_CLONE|unix.OPEN_TREE_CLOEXEC|unix.AT_EMPTY_PATH|unix.AT_RECURSIVE)
	if err != nil {
		return noTree, err
	}
	err = unix.MountSetattr(tree, "", unix.AT_EMPTY_PATH|unix.AT_RECURSIVE, &unix.MountAttr{Attr_set: attributes})
	if err != nil {
		unix.Close(tree)
		return noTree, err
	}
	return tree, nil
}

func attach(tree, at int) error {
	return unix.MoveMount(tree, "", at, "", unix.MOVE_MOUNT_F_EMPTY_PATH|unix.MOVE_MOUNT_T_EMPTY_PATH)
}

func setAttributes(name string, flags uint, attributes unix.MountAttr) error {
	if err := unix.MountSetattr(unix.AT_FDCWD, name, flags, &attributes); err != nil {
		return fmt.Errorf("cannot set the mount options of %s: %w", name, err)
	}
	return nil
}
