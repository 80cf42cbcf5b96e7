package account

import (
	"errors"
	"io/fs"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/sitedesk/sitedesk-account/internal/plan"
)

// Read returns a regular file. See resolve for the links that it follows.
func (a *Dir) Read(name string) (plan.File, error) {
	fd, err := a.open(name, 0, false)
	if err != nil {
		return plan.File{}, a.readFault(name, err)
	}
	defer unix.Close(fd)
	if data, ok := a.scratch.read(fd); ok {
		return plan.File{Data: data}, nil
	}
	file, err := readAll(fd, name, a.limit(name))
	if err != nil {
		return file, a.noteDoubt(err)
	}
	return file, nil
}

// ReadFile reads a regular file that is in no account, within MaxFile.
func ReadFile(path string) (string, error) {
	fd, err := openat(unix.AT_FDCWD, path, 0)
	if err != nil {
		return "", fault(path, "read", err)
	}
	defer unix.Close(fd)
	file, err := readAll(fd, path, MaxFile)
	return file.Data, err
}

// List returns a directory's entries, wherever links lead: names alone give
// nothing away that a write could use.
func (a *Dir) List(dir string) ([]plan.Entry, error) {
	fd, err := a.open(dir, unix.O_DIRECTORY, true)
	if err != nil {
		return nil, a.readFault(dir, err)
	}
	entries, err := listAndClose(fd, a.scratch)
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
	if err := retry(func() error { return unix.Fstatat(a.fd, name, &st, 0) }); err != nil {
		return 0, a.readFault(name, err)
	}
	return typeOf(&st), nil
}

// limit lets a record hold both sides of several files of the largest size.
func (a *Dir) limit(name string) int64 {
	switch {
	case a.opts.Limit > 0:
		return a.opts.Limit
	case plan.IsState(name):
		return 32 * MaxFile
	}
	return MaxFile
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
		return openat(a.fd, name, flags)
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
	return openat(unix.AT_FDCWD, to.path, flags|unix.O_NOFOLLOW)
}

// walkBeneath opens a path one segment at a time and follows no link.
func walkBeneath(dir int, name string, flags int) (int, error) {
	first, rest, deeper := strings.Cut(name, "/")
	if first == ".." {
		return -1, unix.EINVAL
	}
	if !deeper {
		return openat(dir, name, flags|unix.O_NOFOLLOW)
	}
	next, err := openat(dir, first, unix.O_DIRECTORY|unix.O_NOFOLLOW)
	if err != nil {
		return -1, err
	}
	defer unix.Close(next)
	return walkBeneath(next, rest, flags)
}

// readFlags make opening a FIFO or a terminal harmless.
const readFlags = unix.O_RDONLY | unix.O_CLOEXEC | unix.O_NONBLOCK | unix.O_NOCTTY

func openat(dir int, name string, flags int) (fd int, err error) {
	err = retry(func() error {
		fd, err = unix.Openat(dir, name, readFlags|flags, 0)
		return err
	})
	return fd, err
}

func readAll(fd int, name string, limit int64) (plan.File, error) {
	var st unix.Stat_t
	if err := unix.Fstat(fd, &st); err != nil {
		return plan.File{}, fault(name, "read", err)
	}
	if typ := typeOf(&st); typ != 0 {
		return plan.File{}, NotAFile(name, typ)
	}
	if st.Size > limit {
		return plan.File{}, tooLarge(name, limit)
	}
	// The spare byte shows whether the file grew, without a second read.
	data := make([]byte, 0, st.Size+1)
	for {
		n, err := unix.Read(fd, data[len(data):cap(data)])
		if errors.Is(err, unix.EINTR) {
			continue
		}
		if err != nil {
			return plan.File{}, fault(name, "read", err)
		}
		data = data[:len(data)+n]
		switch size := int64(len(data)); {
		case size > limit:
			return plan.File{}, tooLarge(name, limit)
		case n == 0 || size == st.Size:
			// Nothing else refers to data, so it can be the string's memory.
			return plan.File{Data: unsafe.String(unsafe.SliceData(data), len(data)), Mode: fs.FileMode(st.Mode).Perm()}, nil
		case len(data) == cap(data):
			data = append(data, 0)[:len(data)]
		}
	}
}

func typeOf(st *unix.Stat_t) fs.FileMode {
	switch st.Mode & unix.S_IFMT {
	case unix.S_IFREG:
		return 0
	case unix.S_IFDIR:
		return fs.ModeDir
	case unix.S_IFLNK:
		return fs.ModeSymlink
	case unix.S_IFIFO:
		return fs.ModeNamedPipe
	case unix.S_IFSOCK:
		return fs.ModeSocket
	}
	return fs.ModeDevice
}

// retry repeats a system call that a signal interrupted, which network file
// systems allow even for files.
func retry(call func() error) error {
	for {
		if err := call(); !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}
