// Package fileio has the one bounded read, and the wording of failed system
// calls. It avoids os.File, whose first use starts the poller: the guard's
// start-up would pay for that.
package fileio

import (
	"errors"
	"hash/maphash"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/sys/unix"
)

// MaxFile is the size of the largest managed file.
const MaxFile = 8 << 20

// ReadFlags make opening a FIFO or a terminal harmless.
const ReadFlags = unix.O_RDONLY | unix.O_CLOEXEC | unix.O_NONBLOCK | unix.O_NOCTTY

// readFlags leaves O_NONBLOCK off a directory, which never blocks. os.NewFile would offer it to the poller.
func readFlags(more int) int {
	if more&unix.O_DIRECTORY != 0 {
		return ReadFlags&^unix.O_NONBLOCK | more
	}
	return ReadFlags | more
}

// OpenAt opens a name in a directory for reading.
func OpenAt(dir int, name string, flags int) (fd int, err error) {
	err = Retry(func() error {
		fd, err = unix.Openat(dir, name, readFlags(flags), 0)
		return err
	})
	return fd, err
}

// ReadFile reads a regular file of at most MaxFile bytes, following links.
func ReadFile(path string) (string, error) {
	fd, err := OpenAt(unix.AT_FDCWD, path, 0)
	if err != nil {
		return "", Fault(path, "read", err)
	}
	defer unix.Close(fd)
	data, _, err := ReadRegular(fd, path, MaxFile)
	return data, err
}

// ReadRegular reads an open file, which must be a regular one, and returns its
// permission bits too. name is for errors.
func ReadRegular(fd int, name string, limit int) (string, fs.FileMode, error) {
	size, mode, err := StatRegular(fd, name, limit)
	if err != nil {
		return "", 0, err
	}
	data, err := ReadSized(fd, name, size, limit)
	return data, mode, err
}

// StatRegular is the first half of ReadRegular, and ReadSized the second.
func StatRegular(fd int, name string, limit int) (size int, mode fs.FileMode, err error) {
	var st unix.Stat_t
	switch err := unix.Fstat(fd, &st); {
	case err != nil:
		return 0, 0, Fault(name, "read", err)
	case TypeOf(&st) != 0:
		return 0, 0, NotAFile(name, TypeOf(&st))
	case st.Size > int64(limit):
		return 0, 0, TooLarge(name, limit)
	}
	return int(st.Size), fs.FileMode(st.Mode).Perm(), nil
}

const bufferSize = 128 << 10

// buffers spare a small file its second allocation: only the string is new.
var buffers = sync.Pool{New: func() any { return new([bufferSize]byte) }}

// ReadSized stops at size, the length that fstat gave, which saves the call that
// would return 0. The buffer is larger, so a file that has grown is read on.
func ReadSized(fd int, name string, size, limit int) (string, error) {
	buf := make([]byte, 0, 4<<10)
	if size >= cap(buf) {
		pooled := buffers.Get().(*[bufferSize]byte)
		defer buffers.Put(pooled)
		buf = slices.Grow(pooled[:0], size+1)
	}
	for {
		if len(buf) == cap(buf) {
			buf = slices.Grow(buf, min(3*len(buf), limit+1-len(buf)))
		}
		n, err := unix.Read(fd, buf[len(buf):cap(buf)])
		buf = buf[:len(buf)+max(n, 0)]
		switch {
		case errors.Is(err, unix.EINTR):
		case err != nil:
			return "", Fault(name, "read", err)
		case len(buf) > limit:
			return "", TooLarge(name, limit)
		case n == 0 || len(buf) == size:
			return intern(buf), nil
		}
	}
}

var seed = sync.OnceValue(maphash.MakeSeed)

// recent holds texts that were read lately, by their length and start.
var recent [509]atomic.Pointer[string]

// intern is string(data), but returns the same string again for the same bytes.
// Most accounts hold the same templates, which then cost no memory, and compare
// as equal by their address.
func intern(data []byte) string {
	if len(data) < 4<<10 || len(data) > bufferSize {
		return string(data)
	}
	slot := &recent[(uint64(len(data))+maphash.Bytes(seed(), data[:64]))%uint64(len(recent))]
	if known := slot.Load(); known != nil && *known == string(data) {
		return *known
	}
	fresh := string(data)
	slot.Store(&fresh)
	return fresh
}

// TypeOf returns the type bits of a file's mode; 0 is a regular file.
func TypeOf(st *unix.Stat_t) fs.FileMode {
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

// SameFile reports whether two paths lead to one file that exists.
func SameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// Retry repeats a system call that a signal interrupted, which network file
// systems allow even for files.
func Retry(call func() error) error {
	for {
		if err := call(); err != unix.EINTR { //nolint:errorlint // a bare errno, and this way it is inlined
			return err
		}
	}
}

// walkBeneath opens a path one segment at a time and follows no link.
func walkBeneath(dir int, name string, flags int) (int, error) {
	first, rest, deeper := strings.Cut(name, "/")
	if first == ".." {
		return -1, unix.EINVAL
	}
	if !deeper {
		return OpenAt(dir, name, flags|unix.O_NOFOLLOW)
	}
	next, err := OpenAt(dir, first, unix.O_DIRECTORY|unix.O_NOFOLLOW)
	if err != nil {
		return -1, err
	}
	defer unix.Close(next)
	return walkBeneath(next, rest, flags)
}
