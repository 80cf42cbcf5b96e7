package account

import (
	"errors"
	"io/fs"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/sitedesk/sitedesk-account/internal/fileio"
	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
)

// Read returns a regular file. See resolve for the links that it follows.
func (a *Dir) Read(name string) (plan.File, error) {
	fd, err := a.open(name, 0, false)
	if err != nil {
		return plan.File{}, a.readFault(name, err)
	}
	defer unix.Close(fd)
	data, mode, err := fileio.ReadRegular(fd, name, a.limit(name))
	return plan.File{Data: data, Mode: mode}, a.noteTransient(err)
}

// List returns a directory's entries, wherever links lead: unlike content,
// names are never copied into the account.
func (a *Dir) List(dir string) ([]plan.Entry, error) {
	fd, err := a.open(dir, unix.O_DIRECTORY, true)
	if err != nil {
		return nil, a.readFault(dir, err)
	}
	entries, err := listAndClose(fd)
	if err != nil {
		return nil, a.readFault(dir, err)
	}
	return entries, nil
}

// Type says what a path leads to; 0 is a regular file.
func (a *Dir) Type(name string) (fs.FileMode, error) {
	if a.fd < 0 {
		return 0, fs.ErrNotExist
	}
	var st unix.Stat_t
	if err := fileio.Retry(func() error { return unix.Fstatat(a.fd, name, &st, 0) }); err != nil {
		return 0, a.readFault(name, err)
	}
	return fileio.TypeOf(&st), nil
}

// limit lets a record hold both sides of several files of the largest size.
func (a *Dir) limit(name string) int {
	switch {
	case a.opts.Limit > 0:
		return a.opts.Limit
	case layout.IsState(name):
		return 32 * fileio.MaxFile
	}
	return fileio.MaxFile
}

// open takes one system call unless the path has a link in it.
func (a *Dir) open(name string, flags int, anywhere bool) (int, error) {
	if a.fd < 0 {
		return -1, unix.ENOENT
	}
	fd, err := openBeneath(a.fd, name, flags)
	if !errors.Is(err, unix.ELOOP) && !errors.Is(err, unix.ENOTDIR) {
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
		return openBeneath(a.fd, to.path, flags)
	}
	return fileio.OpenAt(unix.AT_FDCWD, to.path, flags|unix.O_NOFOLLOW)
}

// walkBeneath opens a path one segment at a time and follows no link.
func walkBeneath(dir int, name string, flags int) (int, error) {
	first, rest, deeper := strings.Cut(name, "/")
	if first == ".." {
		return -1, unix.EINVAL
	}
	if !deeper {
		return fileio.OpenAt(dir, name, flags|unix.O_NOFOLLOW)
	}
	next, err := fileio.OpenAt(dir, first, unix.O_DIRECTORY|unix.O_NOFOLLOW)
	if err != nil {
		return -1, err
	}
	defer unix.Close(next)
	return walkBeneath(next, rest, flags)
}
