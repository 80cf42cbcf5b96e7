package account

import (
	"errors"
	"io/fs"
	"math/rand/v2"
	"os"
	"path"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/sitedesk/sitedesk-account/internal/fileio"
	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
)

// folder is an open directory of the account. All writing is relative to one,
// so that renaming a directory or swapping in a link cannot redirect it.
type folder struct {
	name   string // from the account, free of links
	fd     int
	stat   unix.Stat_t
	root   *os.Root // for renameio, once a file is staged here
	volume *volume
	dirty  bool // it has changes that are not on disk yet
}

// folder opens a link-free directory. A missing one is made with this mode,
// unless that is 0.
func (w *writer) folder(name string, mode fs.FileMode) (*folder, error) {
	if f := w.folders[name]; f != nil {
		return f, nil
	}
	if w.seen != nil && layout.IsState(name) {
		w.seen.madeState = true
	}
	fd, err := fileio.OpenBeneath(w.fd, name, unix.O_DIRECTORY)
	made := false
	if errors.Is(err, unix.ENOENT) && mode != 0 && name != "." {
		fd, err = w.mkdir(name, mode)
		made = true
	}
	if err != nil {
		return nil, err
	}
	f := &folder{name: name, fd: fd, dirty: made}
	w.folders[name] = f
	if made {
		w.made = append(w.made, name)
	}
	if err := unix.Fstat(fd, &f.stat); err != nil {
		return nil, err
	}
	f.volume = w.run.Group.volume(fd, &f.stat)
	return f, nil
}

// mkdir names a directory only once it has its owner and a mode that the umask
// has not narrowed: a later run would take one that a kill left behind as it is.
func (w *writer) mkdir(name string, mode fs.FileMode) (int, error) {
	parent, err := w.folder(path.Dir(name), dirMode(path.Dir(name)))
	if err != nil {
		return -1, err
	}
	base := path.Base(name)
	temp := base
	if !w.building && (mode != plan.PrivateDirMode || !w.owner.isOurs()) {
		temp = tempName()
	}
	if err := fileio.Retry(func() error { return unix.Mkdirat(parent.fd, temp, uint32(mode)) }); err != nil {
		return -1, err
	}
	parent.dirty = true
	fd, err := fileio.OpenAt(parent.fd, temp, unix.O_DIRECTORY|unix.O_NOFOLLOW)
	if err == nil {
		if err = w.owner.setOn(fd, uint32(mode), false); err == nil && temp != base {
			err = fileio.RenameToFree(parent.fd, temp, parent.fd, base)
		}
		if err == nil {
			return fd, nil
		}
		_ = unix.Close(fd)
	}
	_ = unix.Unlinkat(parent.fd, temp, unix.AT_REMOVEDIR) // else the next run removes it
	return -1, err
}

func dirMode(name string) fs.FileMode {
	if layout.IsState(name) {
		return plan.PrivateDirMode
	}
	return plan.DirMode
}

func tempName() string { return layout.TempPrefix + strconv.FormatUint(rand.Uint64(), 10) }

// osRoot returns the folder as an os.Root. That can only be opened by name, so
// it is checked to be the same directory.
func (w *writer) osRoot(f *folder) (*os.Root, error) {
	if f.root != nil {
		return f.root, nil
	}
	root, err := os.OpenRoot(w.path + "/" + f.name + "/.")
	if err != nil {
		return nil, err
	}
	named, err := root.Stat(".")
	if err == nil {
		if st := named.Sys().(*syscall.Stat_t); st.Dev != f.stat.Dev || st.Ino != f.stat.Ino {
			err = errChanged
		}
	}
	if err != nil {
		root.Close()
		return nil, err
	}
	f.root = root
	return root, nil
}

func (f *folder) close() {
	_ = unix.Close(f.fd) // opened for reading
	if f.root != nil {
		f.root.Close()
	}
}
