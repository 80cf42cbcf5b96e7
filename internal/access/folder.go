package access

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"

	"github.com/sitedesk/sitedesk-account/internal/fileio"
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
	current := folder{fd: fd, uid: int(st.Uid), gid: int(st.Gid), mode: uint32(st.Mode)&0o044 | 0o711}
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
	mkdirErr := unix.Mkdirat(f.fd, name, f.mode)
	fd, err := fileio.OpenAt(f.fd, name, unix.O_DIRECTORY|unix.O_NOFOLLOW)
	if errors.Is(err, unix.ENOENT) && mkdirErr != nil {
		err = mkdirErr
	}
	if err != nil {
		return folder{}, err
	}
	if mkdirErr == nil {
		if err := errors.Join(f.handOver(fd, f.mode), unix.Fsync(fd), unix.Fsync(f.fd)); err != nil {
			unix.Close(fd)
			return folder{}, err
		}
	}
	f.fd = fd
	return f, nil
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
	temp := name + newSuffix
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
	return f.rename(temp, name)
}

// rename returns once the new name is on disk.
func (f folder) rename(from, to string) error {
	if err := unix.Renameat(f.fd, from, f.fd, to); err != nil {
		return err
	}
	return unix.Fsync(f.fd)
}
