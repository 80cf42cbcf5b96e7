// Package account reads an account without leaving it, and is the only code
// that writes one: confinement, the lock, atomic writes and the history.
package account

import (
	"errors"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/sitedesk/sitedesk-account/internal/fileio"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/layout"
)

// Options says how to treat a directory.
type Options struct {
	// Closed returns the top-level names that agents may not write, given the
	// bytes of SCHEMA.md. It is asked only when a link is met.
	Closed func(schema string) []string
	// Platform is a directory, with links resolved, that links may be read into.
	Platform string
	// Plain marks a directory that is no account: it gets no state and no history.
	Plain bool
	// OwnFiles gives the files that are written to the user who writes them. Folders stay the owner's.
	OwnFiles bool
	// Limit replaces fileio.MaxFile.
	Limit int
	// Reserve, if set, is given a file's size before the file is read, and may wait.
	Reserve func(size int)
}

// Dir is an open account. It is a plan.Source. One goroutine uses it at a time.
type Dir struct {
	path      string
	fd        int // -1 while a new account is only planned
	opts      Options
	closed    []string         // the result of Options.Closed, once needed
	format    *storedFormat    // once checked
	writeErrs map[string]error // paths that the writer failed on in this run
	transient error            // see TransientErr
	lockFile  *fileio.LockFile // while the writers' lock is held
	seen      *seen            // nil until the lock is held
	leases    leases
}

// seen is what the current plan has found out under the lock, and the writer
// need not ask again.
type seen struct {
	// linkFree holds paths without a link in them. Should one be swapped in, the
	// write fails, since it follows none, and is planned again.
	linkFree map[string]bool
	tidy     map[string]bool // directories without temporary files
	// newState says that layout.StateDir was not there. Then none of the many files
	// in it is, until the writer has made it, and none is a link.
	newState, madeState bool
}

func (a *Dir) resetSeen() {
	fd, err := fileio.OpenBeneath(a.fd, layout.StateDir, unix.O_DIRECTORY)
	if err == nil {
		_ = unix.Close(fd) // opened for reading
	}
	a.seen = &seen{linkFree: map[string]bool{}, tidy: map[string]bool{}, newState: errors.Is(err, unix.ENOENT)}
}

// isAbsent reports whether a path is known not to be there, without asking again.
func (a *Dir) isAbsent(name string) bool {
	return a.fd < 0 || a.seen != nil && a.seen.newState && !a.seen.madeState && layout.IsState(name)
}

// isLinkFree is the like for a path without a link in it.
func (a *Dir) isLinkFree(name string) bool {
	return a.seen != nil && (a.seen.linkFree[name] || a.seen.newState && layout.IsState(name))
}

// Open opens the directory at an absolute path, which may be a link.
func Open(path string, opts Options) (*Dir, error) {
	fd, err := fileio.OpenAt(unix.AT_FDCWD, path, unix.O_DIRECTORY)
	switch {
	case errors.Is(err, unix.ENOENT):
		return nil, &text.Error{
			File:  path,
			Cause: "there is no such directory",
			Cure:  "check the path; only provision creates an account",
			Code:  text.CodeUnknownAccount,
			Err:   err,
		}
	case errors.Is(err, unix.ENOTDIR):
		return nil, &text.Error{
			File:  path,
			Cause: "it is not a directory",
			Cure:  "name the account's directory",
			Code:  text.CodeUnknownAccount,
			Err:   err,
		}
	case err != nil:
		return nil, fileio.Fault(path, "open", err)
	}
	return &Dir{path: path, fd: fd, opts: opts}, nil
}

// Absent is an account that does not exist yet: it reads as empty.
func Absent(path string) *Dir { return &Dir{path: path, fd: -1} }

// Close releases the directory and its locks.
func (a *Dir) Close() {
	a.lockFile.Close()
	a.lockFile = nil
	a.leases.close()
	if a.fd >= 0 {
		_ = unix.Close(a.fd) // opened for reading, so nothing can be lost
		a.fd = -1
	}
}

// Vanished reports whether the directory is no longer at its path.
func (a *Dir) Vanished() bool {
	var held, named unix.Stat_t
	if err := unix.Stat(a.path, &named); err != nil {
		return errors.Is(err, unix.ENOENT) || errors.Is(err, unix.ENOTDIR)
	}
	return unix.Fstat(a.fd, &held) == nil && !sameFile(&held, &named)
}

func sameFile(a, b *unix.Stat_t) bool { return a.Dev == b.Dev && a.Ino == b.Ino }

// within returns the rest of an absolute path that is at or below dir.
func within(dir, path string) (string, bool) {
	rest, ok := strings.CutPrefix(path, strings.TrimSuffix(dir, "/"))
	switch {
	case !ok || dir == "":
		return "", false
	case rest == "" || rest == "/":
		return ".", true
	}
	return rest[1:], rest[0] == '/'
}
