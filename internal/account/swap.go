package account

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"path"
	"strconv"
	"time"

	"golang.org/x/sys/unix"

	"github.com/sitedesk/sitedesk-account/internal/fileio"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/state"
)

// A swap replaces or removes a file that others write without a lock. The file is
// not deleted but displaced, to a temporary name beside it. What was displaced is
// then compared with what was planned from, so no write can slip in between.
type swap struct {
	Path   state.Bytes `json:"path"` // free of links
	Temp   string      `json:"temp,omitempty"`
	Before fingerprint `json:"before,omitempty"`
	After  fingerprint `json:"after,omitempty"`
}

// fingerprint tells a file's versions apart.
type fingerprint string

const (
	noFile    fingerprint = ""
	otherFile fingerprint = "other" // no regular file, or too large to be a managed one
)

func fingerprintOf(f *plan.File) fingerprint {
	if f == nil {
		return noFile
	}
	return fingerprint(fmt.Sprintf("%o %d %08x", f.Mode, len(f.Data), crc32.ChecksumIEEE([]byte(f.Data))))
}

// displace puts the staged file, or nothing, in the place of the present one. It
// returns errChanged if it had to put back a file that somebody had just written.
func (w *writer) displace(s *staged) error {
	var err error
	if s.Op == plan.Remove {
		err = fileio.RenameToFree(s.dir.fd, s.name, s.dir.fd, s.swap.Temp)
	} else {
		err = exchange(s.dir.fd, s.temp, s.name)
		if fileio.LacksRenameFlag(err) {
			return w.replace(s)
		}
	}
	if err != nil {
		return err
	}
	s.temp, s.dir.dirty = "", true
	putBack, err := w.settle(s.dir, *s.swap)
	w.unsettled = err
	if putBack {
		return errChanged
	}
	return nil
}

func exchange(dir int, a, b string) error {
	return fileio.Retry(func() error { return renameExchange(dir, a, b) })
}

// settle clears a swap's temporary name. It deletes only a version that the run
// knew. Any other is somebody's write: that goes back to its place, or if the
// place has been written too, stays beside it. It is safe to repeat after a kill.
func (w *writer) settle(dir *folder, s swap) (putBack bool, err error) {
	displaced, isOpen, err := w.examine(dir, s.Temp)
	if err == nil && displaced != noFile && displaced != s.Before && displaced != s.After {
		putBack, err = w.putBack(dir, s)
	}
	if putBack {
		displaced, isOpen, err = w.examine(dir, s.Temp)
	}
	switch {
	case err != nil || displaced == noFile:
	case displaced != s.Before && displaced != s.After:
		err = w.keepBeside(dir, s, "another program wrote this version of %s while that file was being replaced")
	case isOpen:
		err = w.keepBeside(dir, s, "a program had %s open for writing when it was replaced, and now writes here")
	default:
		err = fileio.Retry(func() error { return unix.Unlinkat(dir.fd, s.Temp, 0) })
	}
	if errors.Is(err, unix.ENOENT) {
		return putBack, nil
	}
	return putBack, fileio.Fault(string(s.Path), "replace", err)
}

// putBack reverses a swap, unless its place has been written since.
func (w *writer) putBack(dir *folder, s swap) (bool, error) {
	name := path.Base(string(s.Path))
	inPlace, _, err := w.examine(dir, name)
	switch {
	case err != nil:
		return false, err
	case inPlace == noFile && s.After == noFile:
		err = fileio.RenameToFree(dir.fd, s.Temp, dir.fd, name)
	case inPlace == s.After:
		err = exchange(dir.fd, s.Temp, name)
	default:
		return false, nil
	}
	if errors.Is(err, unix.EEXIST) || errors.Is(err, unix.ENOENT) {
		return false, nil
	}
	dir.dirty = true
	return err == nil, err
}

// keepBeside gives a displaced file a name that people will see. why has a verb for the file's own name.
func (w *writer) keepBeside(dir *folder, s swap, why string) error {
	const longestStem = 200 // so that the suffix fits in a name
	name := path.Base(string(s.Path))
	for n := 1; ; n++ {
		kept := name[:min(len(name), longestStem)] + ".displaced-" + strconv.Itoa(n)
		err := fileio.RenameToFree(dir.fd, s.Temp, dir.fd, kept)
		if errors.Is(err, unix.EEXIST) {
			continue
		}
		if err == nil {
			dir.dirty = true
			w.findings = append(w.findings, plan.Finding{
				Kind:    plan.Displaced,
				Path:    path.Join(dir.name, kept),
				Message: fmt.Sprintf(why, text.Printable(name)) + "; copy over what you want to keep, and delete it",
			})
		}
		return err
	}
}

// patience is how long one run waits, in one account, for programs to close files that it has displaced.
const patience = time.Second

// examine reads a file once no program has it open for writing. isOpen says that one still has.
func (w *writer) examine(dir *folder, name string) (version fingerprint, isOpen bool, err error) {
	fd, err := fileio.OpenAt(dir.fd, name, unix.O_NOFOLLOW)
	if err != nil {
		version, err = unreadable(err)
		return version, false, err
	}
	defer unix.Close(fd)
	start := time.Now()
	isOpen = nil != fileio.Await(context.Background(), patience-w.waited, func() error { return checkNoWriter(fd) })
	w.waited += time.Since(start)
	data, mode, err := fileio.ReadRegular(fd, name, w.limit(name))
	if err != nil {
		version, err = unreadable(err)
		return version, false, err
	}
	return fingerprintOf(&plan.File{Data: data, Mode: mode}), isOpen, nil
}

// unreadable is the version of a file that failed to be read. Only a transient failure is an error.
func unreadable(err error) (fingerprint, error) {
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return noFile, nil
	case isTransient(err):
		return otherFile, err
	}
	return otherFile, nil
}
