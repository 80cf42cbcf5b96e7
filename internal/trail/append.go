package trail

import (
	"cmp"
	"context"
	"errors"
	"io"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"

	"github.com/sitedesk/sitedesk-account/internal/fileio"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/layout"
)

const (
	// FileSize is the size at which the agent's or the job's file is set aside, and a new one begun.
	FileSize = 512 << 10
	// MaxFileSize is where that happens even though another process holds the file's lock.
	MaxFileSize = FileSize + lockedGrowth

	lockedGrowth = 64 << 10
	lockTimeout  = time.Second
)

// Append adds events to the trail of the account at dir. It waits for no disk,
// and for a lock only as rotate says. The error is for a warning: it must change no verdict.
func Append(dir string, events ...Event) error {
	w, err := open(dir)
	if err != nil {
		return err
	}
	defer unix.Close(w.StateDir)
	for _, e := range events {
		e.Account = filepath.Base(dir)
		err = cmp.Or(err, w.Append(e))
	}
	return text.InDir(dir, err)
}

// NoteRan records that the guard is running now under a harness.
func NoteRan(dir, harness string) error {
	w, err := open(dir)
	if err != nil {
		return err
	}
	defer unix.Close(w.StateDir)
	name := ranFile(harness)
	fd, _, err := w.openFile(name, 0)
	if err == nil {
		defer unix.Close(fd)
		_, err = unix.Pwrite(fd, append(time.Now().UTC().AppendFormat(nil, timeLayout), '\n'), 0)
	}
	return text.InDir(dir, fault(name, err))
}

func ranFile(harness string) string { return "guard-ran-" + filepath.Base(harness) }

func fault(name string, err error) error {
	return fileio.Fault(layout.StateDir+"/"+name, "write", err)
}

// Writer appends to the trail in an open state directory.
type Writer struct {
	StateDir int
	Sync     bool // put each event on disk
}

// Append writes the event with one call in append mode, so that simultaneous
// writers cannot tear a line.
func (w Writer) Append(e Event) error {
	if e.Time.IsZero() {
		e.Time = time.Now()
	}
	stream := e.stream()
	return fault(stream.file(), w.appendLine(stream, e.appendLine(make([]byte, 0, 512))))
}

func (w Writer) appendLine(stream Stream, line []byte) error {
	name := stream.file()
	fd, st, err := w.openFile(name, unix.O_APPEND)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	last := []byte{'\n'}
	if st.Size > 0 {
		// A full disk or a power cut may have torn the last line.
		if _, err := unix.Pread(fd, last, st.Size-1); err != nil || last[0] != '\n' {
			line = append([]byte{'\n'}, line...)
		}
	}
	if n, err := unix.Write(fd, line); n < len(line) {
		return cmp.Or(err, io.ErrShortWrite)
	}
	full := stream != Operator && st.Size+int64(len(line)) >= FileSize
	if full {
		err = w.rotate(name, fd, &st, len(line))
	}
	if w.Sync {
		err = cmp.Or(err, unix.Fsync(fd))
		if st.Size == 0 || full {
			err = cmp.Or(err, unix.Fsync(w.StateDir))
		}
	}
	return err
}

// rotate sets a full file aside. Writers that have it open still reach it under
// its new name. The lock keeps a second one from setting its successor aside
// too, which would drop the full file.
//
// Any reader can hold that lock for ever. So one writer for each lockedGrowth
// waits, in case the holder is only slow, and then goes on without it.
func (w Writer) rotate(name string, fd int, held *unix.Stat_t, written int) error {
	end, err := unix.Seek(fd, 0, io.SeekCurrent) // unlike the size, no other writer has this offset
	if err != nil {
		return err
	}
	if end >= MaxFileSize && (end-FileSize)%lockedGrowth < int64(written) {
		_ = fileio.Lock(context.Background(), fd, lockTimeout)
	} else if fileio.Lock(context.Background(), fd, 0) != nil {
		return nil
	}
	var named unix.Stat_t
	if unix.Fstatat(w.StateDir, name, &named, unix.AT_SYMLINK_NOFOLLOW) != nil || named.Ino != held.Ino {
		return nil
	}
	return unix.Renameat(w.StateDir, name, w.StateDir, name+olderSuffix)
}

// openFile opens or creates a regular file that belongs to the directory's
// owner, so that an agent can go on with a file that root began. The directory
// is a tenant's, so no link is followed, be it a hard link to another user's file.
func (w Writer) openFile(name string, flags int) (fd int, st unix.Stat_t, err error) {
	flags |= unix.O_RDWR | unix.O_CREAT | unix.O_NOFOLLOW | unix.O_NONBLOCK | unix.O_NOCTTY | unix.O_CLOEXEC
	if fd, err = unix.Openat(w.StateDir, name, flags, 0o600); err != nil {
		return -1, st, err
	}
	var dir unix.Stat_t
	switch err = cmp.Or(unix.Fstat(fd, &st), unix.Fstat(w.StateDir, &dir)); {
	case err != nil:
	case fileio.TypeOf(&st) != 0:
		err = fileio.NotAFile(layout.StateDir+"/"+name, fileio.TypeOf(&st))
	case st.Uid != dir.Uid && st.Nlink > 1:
		const cause = "it is a hard link to another user's file"
		err = &text.Error{File: layout.StateDir + "/" + name, Cause: cause, Cure: "remove it"}
	case st.Uid != dir.Uid:
		err = unix.Fchown(fd, int(dir.Uid), int(dir.Gid))
	}
	if err == nil && st.Size == 0 && st.Mode&0o777 != 0o600 {
		err = unix.Fchmod(fd, 0o600) // the umask narrowed it
	}
	if err != nil {
		_ = unix.Close(fd) // nothing was written
		return -1, st, err
	}
	return fd, st, nil
}

// open opens an account's state directory, and makes it if the account has none.
func open(dir string) (Writer, error) {
	account, err := fileio.OpenAt(unix.AT_FDCWD, dir, unix.O_DIRECTORY)
	if err != nil {
		return Writer{}, fileio.Fault(dir, "open", err)
	}
	defer unix.Close(account)
	fd, err := fileio.OpenBeneath(account, layout.StateDir, unix.O_DIRECTORY)
	switch {
	case errors.Is(err, unix.ENOENT):
		if fd, err = makeDir(account, layout.ClaudeDir, 0o755); err == nil {
			defer unix.Close(fd)
			fd, err = makeDir(fd, filepath.Base(layout.StateDir), 0o700)
		}
	case errors.Is(err, unix.ELOOP), errors.Is(err, unix.ENOTDIR):
		// A link may lead to another place in the account; OpenBeneath refuses the rest.
		from, _ := filepath.EvalSymlinks(dir)
		to, _ := filepath.EvalSymlinks(filepath.Join(dir, layout.StateDir))
		if inside, relErr := filepath.Rel(from, to); relErr == nil && to != "" && filepath.IsLocal(inside) {
			fd, err = fileio.OpenBeneath(account, inside, unix.O_DIRECTORY)
		}
	}
	return Writer{StateDir: fd}, fileio.Fault(filepath.Join(dir, layout.StateDir), "open", err)
}

// makeDir opens a directory. If it has to make it, it gives it to its parent's owner.
func makeDir(parent int, name string, mode uint32) (int, error) {
	mkdirErr := unix.Mkdirat(parent, name, mode)
	if mkdirErr != nil && !errors.Is(mkdirErr, unix.EEXIST) {
		return -1, mkdirErr
	}
	fd, err := fileio.OpenAt(parent, name, unix.O_DIRECTORY|unix.O_NOFOLLOW)
	var above unix.Stat_t
	if err == nil && mkdirErr == nil && unix.Fstat(parent, &above) == nil {
		_ = unix.Fchown(fd, int(above.Uid), int(above.Gid)) // only root can, and only root needs to
	}
	return fd, err
}
