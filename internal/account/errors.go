package account

import (
	"errors"
	"fmt"
	"io/fs"

	"golang.org/x/sys/unix"

	"github.com/sitedesk/sitedesk-account/internal/fileio"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
)

// readFault words a failed read. A missing file is common, and gets the bare fs.ErrNotExist.
func (a *Dir) readFault(name string, err error) error {
	if errors.Is(err, unix.ENOENT) {
		return fs.ErrNotExist
	}
	if name == "." {
		name = a.path
	}
	return a.noteTransient(fileio.Fault(name, "read", err))
}

// noteTransient keeps an error for TransientErr, unless it describes the file and so would
// be the same next time.
func (a *Dir) noteTransient(err error) error {
	var errno unix.Errno
	if a.transient != nil || !errors.As(err, &errno) {
		return err
	}
	switch errno {
	case unix.ENOENT, unix.ENOTDIR, unix.ELOOP, unix.EACCES, unix.EPERM, unix.ENAMETOOLONG, unix.EINVAL:
	case unix.ENXIO, unix.ENODEV, unix.EOPNOTSUPP: // a socket or a device
	default:
		a.transient = err
	}
	return err
}

// TransientErr returns and forgets the first read error that a retry might not give.
func (a *Dir) TransientErr() (err error) {
	err, a.transient = a.transient, nil
	return err
}

// Fits refuses a size that no later run could read.
func (a *Dir) Fits(name string, size int) error {
	if limit := a.limit(name); size > limit {
		return &text.Error{File: name, Cause: fmt.Sprintf("this change would take it over the limit of %d MiB", limit>>20), Cure: "make room in it, or change less at once"}
	}
	return nil
}
