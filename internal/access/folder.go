package access

import (
	"errors"
	"hash/fnv"
	"os"
	"strconv"

	"golang.org/x/sys/unix"

	"github.com/sitedesk/sitedesk-account/internal/fileio"
	"github.com/sitedesk/sitedesk-account/internal/layout"
)

// folder is an open directory at or below a root. No link is followed from it.
type folder struct {
	fd       int
	uid, gid int    // of the root, whose owner must be able to go on after a run by the superuser
	mode     uint32 // for new folders: anybody may pass, and whoever may list the root may list them
}

// makeFolder opens the folder that the names lead to from root, and makes those that are missing.
func makeFolder(root string, names ...string) (folder, error) {
	fd, err := fileio.OpenAt(unix.AT_FDCWD, root, unix.O_DIRECTORY)
	if err != nil {
		return folder{}, err
	}
	var st unix.Stat_t
	if err := unix.Fstat(fd, &st); err != nil {
		unix.Close(fd)
		return folder{}, err
	}
	mode := uint32(st.Mode)&0o044 | 0o711 //nolint:unconvert // 16 bits on macOS
	current := folder{fd: fd, uid: int(st.Uid), gid: int(st.Gid), mode: mode}
	for _, name := range names {
		next, err := current.child(name)
		current.close()
		if err != nil {
			return folder{}, err
		}
		current = next
	}
	return current, nil
}

func (f folder) close() { unix.Close(f.fd) }

// child opens a folder in f, and makes it if it is missing.
func (f folder) child(name string) (folder, error) {
	child, err := f.open(name)
	if !errors.Is(err, unix.ENOENT) {
		return child, err
	}
	// Another run may make it at the same time.
	if err := f.mkdir(name); err != nil && !errors.Is(err, unix.EEXIST) && !errors.Is(err, unix.ENOENT) {
		return folder{}, err
	}
	return f.open(name)
}

func (f folder) open(name string) (_ folder, err error) {
	f.fd, err = fileio.OpenAt(f.fd, name, unix.O_DIRECTORY|unix.O_NOFOLLOW)
	return f, err
}

// mkdir names a folder only once it has its owner and mode, since a later run takes it as it is.
func (f folder) mkdir(name string) error {
	temp := tempName(name)
	made, err := f.makeTemp(temp)
	if err == nil {
		made.close()
		err = f.publish(temp, name)
	}
	if err != nil {
		_ = unix.Unlinkat(f.fd, temp, unix.AT_REMOVEDIR) // Otherwise the next run takes it over.
	}
	return err
}

// makeTemp makes a folder under a temporary name, or takes over the one that a killed run left.
func (f folder) makeTemp(temp string) (folder, error) {
	if err := unix.Mkdirat(f.fd, temp, f.mode); err != nil && !errors.Is(err, unix.EEXIST) {
		return folder{}, err
	}
	made, err := f.open(temp)
	if err != nil {
		return folder{}, err
	}
	if err := errors.Join(f.handOver(made.fd, f.mode), unix.Fsync(made.fd)); err != nil {
		made.close()
		return folder{}, err
	}
	return made, nil
}

// publish gives a folder its name. It replaces none, since an agent may have been shown that one.
func (f folder) publish(temp, name string) error {
	if err := fileio.RenameToFree(f.fd, temp, f.fd, name); err != nil {
		return err
	}
	return unix.Fsync(f.fd)
}

// tempName depends only on the name, so that a run finds what a killed one left.
func tempName(name string) string {
	hash := fnv.New64a()
	hash.Write([]byte(name))
	return layout.TempPrefix + strconv.FormatUint(hash.Sum64(), 10)
}

// handOver gives what was just made its owner, and its mode whatever the umask.
func (f folder) handOver(fd int, mode uint32) error {
	if os.Geteuid() == 0 && f.uid != 0 {
		if err := unix.Fchown(fd, f.uid, f.gid); err != nil {
			return err
		}
	}
	return unix.Fchmod(fd, mode)
}

// replace writes a file atomically. The caller holds a lock on the folder.
func (f folder) replace(name, data string) error {
	temp := tempName(name)
	_ = unix.Unlinkat(f.fd, temp, 0) // A killed run may have left it.
	fd, err := unix.Openat(f.fd, temp, unix.O_WRONLY|unix.O_CREAT|unix.O_EXCL|unix.O_CLOEXEC, 0o644)
	if err != nil {
		return err
	}
	file := os.NewFile(uintptr(fd), temp)
	_, err = file.WriteString(data)
	if err = errors.Join(err, f.handOver(fd, 0o644), file.Sync(), file.Close()); err != nil {
		_ = unix.Unlinkat(f.fd, temp, 0)
		return err
	}
	if err := unix.Renameat(f.fd, temp, f.fd, name); err != nil {
		return err
	}
	return unix.Fsync(f.fd)
}
