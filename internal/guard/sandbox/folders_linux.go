package sandbox

import (
	"errors"
	"os"
	"path"
	"slices"

	"golang.org/x/sys/unix"
)

// makeFolders makes the missing folders. One that cannot be made is withheld.
func (r *Rules) makeFolders() {
	r.Grants = slices.DeleteFunc(r.Grants, func(g Grant) bool {
		if !g.Missing {
			return false
		}
		mode := uint32(0o755)
		if g.Access == Add || g.Path == r.ShellHome() {
			mode = 0o700
		}
		err := makeFolder(g.Path, mode)
		if err != nil {
			r.withhold(g, "it cannot be made: "+err.Error())
		}
		return err != nil
	})
}

// makeFolder gives a new folder the owner of the one above, and a mode that ignores the umask.
func makeFolder(name string, mode uint32) error {
	parent, err := openResolved(path.Dir(name))
	if errors.Is(err, unix.ENOENT) {
		if err = makeFolder(path.Dir(name), 0o755); err == nil {
			parent, err = openResolved(path.Dir(name))
		}
	}
	if err != nil {
		return err
	}
	defer func() { _ = unix.Close(parent) }()
	err = unix.Mkdirat(parent, path.Base(name), mode)
	if errors.Is(err, unix.EEXIST) {
		return nil // another command made it
	}
	if err != nil {
		return err
	}
	fd, err := unix.Openat(parent, path.Base(name), unix.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer func() { _ = unix.Close(fd) }()
	var above unix.Stat_t
	if err = unix.Fstat(parent, &above); err == nil && os.Geteuid() == 0 {
		err = unix.Fchown(fd, int(above.Uid), int(above.Gid))
	}
	return errors.Join(err, unix.Fchmod(fd, mode|above.Mode&unix.S_ISGID))
}
