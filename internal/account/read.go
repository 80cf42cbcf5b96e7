package account

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/sitedesk/sitedesk-account/internal/fileio"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/state"
)

// Read returns a regular file. See resolve for the links that it follows.
func (a *Dir) Read(name string) (plan.File, error) {
	fd, err := a.open(name, 0, false)
	if err != nil {
		return plan.File{}, a.readFault(name, err)
	}
	defer unix.Close(fd)
	size, mode, err := fileio.StatRegular(fd, name, a.limit(name))
	if err != nil {
		return plan.File{}, a.noteTransient(err)
	}
	if a.opts.Reserve != nil {
		a.opts.Reserve(size)
	}
	data, err := fileio.ReadSized(fd, name, size, a.limit(name))
	return plan.File{Data: data, Mode: mode}, a.noteTransient(err)
}

// Open returns a regular file of any size, to be read in pieces.
func (a *Dir) Open(name string) (io.ReadCloser, error) {
	fd, err := a.open(name, 0, false)
	if err != nil {
		return nil, a.readFault(name, err)
	}
	if _, _, err := fileio.StatRegular(fd, name, math.MaxInt); err != nil {
		_ = unix.Close(fd) // opened for reading
		return nil, a.noteTransient(err)
	}
	return &openFile{dir: a, name: name, fd: fd}, nil
}

// openFile words its errors as the directory's other reads do.
type openFile struct {
	dir  *Dir
	name string
	fd   int
}

func (f *openFile) Read(buf []byte) (n int, err error) {
	err = fileio.Retry(func() (err error) {
		n, err = unix.Read(f.fd, buf)
		return err
	})
	switch {
	case err != nil:
		return 0, f.dir.readFault(f.name, err)
	case n == 0 && len(buf) > 0:
		return 0, io.EOF
	}
	return n, nil
}

func (f *openFile) Close() error { return unix.Close(f.fd) }

// List returns a directory's entries, wherever links lead: unlike content,
// names are never copied into the account.
func (a *Dir) List(dir string) ([]plan.Entry, error) {
	fd, err := a.open(dir, unix.O_DIRECTORY, true)
	if err != nil {
		return nil, a.readFault(dir, err)
	}
	entries, err := readDir(fd, dir)
	if err != nil {
		return nil, a.readFault(dir, err)
	}
	if a.seen != nil {
		a.seen.tidy[dir] = !slices.ContainsFunc(entries, func(e plan.Entry) bool { return layout.IsTemp(e.Name) })
	}
	return entries, nil
}

// readDir reads an open directory to its end, and closes it.
func readDir(fd int, dir string) ([]plan.Entry, error) {
	file := os.NewFile(uintptr(fd), dir)
	defer file.Close()
	found, err := file.ReadDir(-1)
	entries := make([]plan.Entry, len(found))
	for i, e := range found {
		entries[i] = plan.Entry{Name: e.Name(), Type: e.Type()}
	}
	return entries, err
}

// Stat returns the type and the permission bits of what a path leads to.
func (a *Dir) Stat(name string) (fs.FileMode, error) { return a.stat(name, 0) }

// Lstat is Stat without following a link in the last place.
func (a *Dir) Lstat(name string) (fs.FileMode, error) { return a.stat(name, unix.AT_SYMLINK_NOFOLLOW) }

func (a *Dir) stat(name string, flags int) (fs.FileMode, error) {
	if a.isAbsent(name) {
		return 0, fs.ErrNotExist
	}
	var st unix.Stat_t
	if err := fileio.Retry(func() error { return unix.Fstatat(a.fd, name, &st, flags) }); err != nil {
		return 0, a.readFault(name, err)
	}
	return fileio.TypeOf(&st) | fs.FileMode(st.Mode).Perm(), nil
}

func (a *Dir) limit(name string) int {
	switch {
	case a.opts.Limit > 0:
		return a.opts.Limit
	case layout.IsState(name):
		return state.MaxRecord
	}
	return fileio.MaxFile
}

// open takes one system call unless the path has a link in it.
func (a *Dir) open(name string, flags int, anywhere bool) (int, error) {
	if a.isAbsent(name) {
		return -1, unix.ENOENT
	}
	fd, err := fileio.OpenBeneath(a.fd, name, flags)
	if errno, _ := errors.AsType[unix.Errno](err); errno != unix.ELOOP && errno != unix.ENOTDIR {
		if a.seen != nil && (err == nil || errno == unix.ENOENT) {
			a.seen.linkFree[name], a.seen.linkFree[path.Dir(name)] = true, true
		}
		return fd, err
	}
	if anywhere {
		return fileio.OpenAt(a.fd, name, flags)
	}
	to, err := a.resolve(name)
	if err != nil {
		return -1, err
	}
	if err := a.mayRead(name, to); err != nil {
		return -1, err
	}
	if !to.outside {
		return fileio.OpenBeneath(a.fd, to.path, flags)
	}
	return fileio.OpenAt(unix.AT_FDCWD, to.path, flags|unix.O_NOFOLLOW)
}

// readFault words a failed read. A missing file is common, and gets the bare fs.ErrNotExist.
func (a *Dir) readFault(name string, err error) error {
	if errno, _ := errors.AsType[unix.Errno](err); errno == unix.ENOENT {
		return fs.ErrNotExist
	}
	a.leases.note(name, err)
	if name == "." {
		name = a.path
	}
	return a.noteTransient(fileio.Fault(name, "read", err))
}

// noteTransient keeps a transient error for TransientErr.
func (a *Dir) noteTransient(err error) error {
	if a.transient == nil && isTransient(err) {
		a.transient = err
	}
	return err
}

// isTransient is false for an error that describes its file, and so would be the same next time.
func isTransient(err error) bool {
	errno, ok := errors.AsType[unix.Errno](err)
	switch errno {
	case unix.ENOENT, unix.ENOTDIR, unix.EISDIR, unix.ELOOP, unix.EACCES, unix.EPERM, unix.ENAMETOOLONG, unix.EINVAL:
		return false
	case unix.ENXIO, unix.ENODEV, unix.EOPNOTSUPP: // a socket or a device
		return false
	case unix.EWOULDBLOCK: // a lease, with which an agent must not stop the other files
		return false
	}
	return ok
}

// TransientErr returns and forgets the first read error that a retry might not give.
func (a *Dir) TransientErr() (err error) {
	err, a.transient = a.transient, nil
	return err
}

// Fits refuses a size that no later run could read.
func (a *Dir) Fits(name string, size int) error {
	if limit := a.limit(name); size > limit {
		return &text.Error{
			File:  name,
			Cause: fmt.Sprintf("this change would take it over the limit of %d MiB", limit>>20),
			Cure:  "make room in it, or change less at once",
		}
	}
	return nil
}
