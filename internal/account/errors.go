package account

import (
	"errors"
	"fmt"
	"io/fs"

	"golang.org/x/sys/unix"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
)

// fault words a failed system call for an operator.
func fault(path, verb string, err error) error {
	var worded *text.Error
	if err == nil || errors.As(err, &worded) {
		return err
	}
	cause := err
	var errno unix.Errno
	if errors.As(err, &errno) {
		cause = errno
	}
	cure := "fix that and run again"
	switch errno {
	case unix.EACCES, unix.EPERM:
		cure = "run as root or as the account's owner, and check the permissions of the file and its directory"
	case unix.ENOSPC, unix.EDQUOT:
		cure = "free some space and run again"
	case unix.EROFS:
		cure = "mount the file system for writing and run again"
	case unix.ELOOP:
		cure = "repair the link"
	case unix.ENOTDIR:
		cure = "move away the file that stands in a directory's place"
	}
	return &text.Error{File: path, Cause: fmt.Sprintf("cannot %s it: %v", verb, cause), Cure: cure, Err: err}
}

// readFault keeps absence bare: it is the common case and needs no words.
func (a *Dir) readFault(name string, err error) error {
	if errors.Is(err, unix.ENOENT) {
		return fs.ErrNotExist
	}
	if name == "." {
		name = a.path
	}
	return a.noteDoubt(fault(name, "read", err))
}

// noteDoubt keeps an error for Doubt, unless it describes the file and so would
// be the same next time.
func (a *Dir) noteDoubt(err error) error {
	var errno unix.Errno
	if a.doubt != nil || !errors.As(err, &errno) {
		return err
	}
	switch errno {
	case unix.ENOENT, unix.ENOTDIR, unix.ELOOP, unix.EACCES, unix.EPERM, unix.ENAMETOOLONG, unix.EINVAL:
	case unix.ENXIO, unix.ENODEV, unix.EOPNOTSUPP: // a socket or a device
	default:
		a.doubt = err
	}
	return err
}

// Doubt returns and forgets the first read that failed for a passing reason.
func (a *Dir) Doubt() (err error) {
	err, a.doubt = a.doubt, nil
	return err
}

// NotAFile is the error for a directory, FIFO, socket or device in a file's place.
func NotAFile(path string, typ fs.FileMode) error {
	what := "device"
	switch typ {
	case fs.ModeDir:
		what = "directory"
	case fs.ModeNamedPipe:
		what = "FIFO"
	case fs.ModeSocket:
		what = "socket"
	}
	return &text.Error{File: path, Cause: "it is a " + what + ", not a regular file", Cure: "move it away and run again"}
}

func tooLarge(path string, limit int64) error {
	return &text.Error{File: path, Cause: fmt.Sprintf("it is over the limit of %d MiB", limit>>20), Cure: "move the bulk of it to another file"}
}

// Fits keeps a write from making a file that no later run could read.
func (a *Dir) Fits(name string, size int) error {
	if limit := a.limit(name); int64(size) > limit {
		return &text.Error{File: name, Cause: fmt.Sprintf("this change would take it over the limit of %d MiB", limit>>20), Cure: "make room in it, or change less at once"}
	}
	return nil
}
