package fileio

import (
	"errors"
	"fmt"
	"io/fs"

	"golang.org/x/sys/unix"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
)

// Fault words a failed system call for an operator.
func Fault(path, verb string, err error) error {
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

// TooLarge is the error for a file over a limit.
func TooLarge(path string, limit int) error {
	return &text.Error{
		File:  path,
		Cause: fmt.Sprintf("it is over the limit of %d MiB", limit>>20),
		Cure:  "move the bulk of it to another file",
	}
}
