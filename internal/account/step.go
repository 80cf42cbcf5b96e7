package account

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path"
	"strings"

	"github.com/google/renameio/v2"
	"golang.org/x/sys/unix"

	"github.com/sitedesk/sitedesk-account/internal/fileio"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/state"
)

// errChanged means that somebody wrote the file after it was planned from.
var errChanged error = &text.Error{
	Cause: "cannot write it: somebody else keeps changing it",
	Cure:  "run again when that has ended",
	Code:  text.CodeLocked,
}

// location is a name in an open directory.
type location struct {
	dir  *folder
	name string
}

// staged is a step with its slow work done: only a rename or an unlink is left.
type staged struct {
	plan.Step
	location
	from location
	temp string
	swap *swap // if it replaces or removes a file that others may write

	own       bool // it is the writer's, and no part of the plan
	waits     bool // it is in a folder that takes the place of a file, and is staged once that has gone
	committed bool
}

// locate opens the directory of a path. With follow, a link in the last place
// is followed too, and so stays a link.
func (w *writer) locate(name string, follow bool, mode fs.FileMode) (location, error) {
	dir, base := path.Dir(name), path.Base(name)
	var err error
	if follow {
		var to string
		to, err = w.destination(name)
		dir, base = path.Dir(to), path.Base(to)
	} else {
		dir, err = w.destination(dir)
	}
	if err != nil {
		return location{}, err
	}
	f, err := w.folder(dir, mode)
	return location{f, base}, err
}

func (w *writer) stage(s *staged) (err error) {
	switch s.Op {
	case plan.Mkdir:
		var to string
		if to, err = w.destination(s.Path); err == nil {
			s.dir, err = w.folder(to, s.After.Mode)
		}
	case plan.Move:
		if s.from, err = w.locate(s.From, false, 0); err == nil {
			s.location, err = w.locate(s.Path, false, 0)
			origin, again := w.moved[s.From] // a file that moves twice is still in its first place
			if !again {
				origin = s.from
			}
			w.moved[s.Path] = origin
		}
	case plan.Rmdir, plan.Remove, plan.Chmod:
		s.location, err = w.locate(s.Path, s.Op == plan.Remove, 0)
	case plan.Create, plan.Update:
		if s.location, err = w.locate(s.Path, true, dirMode(path.Dir(s.Path))); err == nil {
			err = w.writeTemp(s)
		}
	}
	if err == nil && (s.Op == plan.Update || s.Op == plan.Remove) && !w.isRecord(s.Path) {
		s.swap = &swap{
			Path:   state.Bytes(path.Join(s.dir.name, s.name)),
			Temp:   cmp.Or(s.temp, tempName()),
			Before: fingerprintOf(s.Before),
			After:  fingerprintOf(s.After),
		}
	}
	return err
}

// isRecord reports whether a file is one that only this tool writes, in an account or in a root.
func (w *writer) isRecord(name string) bool {
	if w.opts.Plain {
		return strings.Contains("/"+name, "/"+layout.SharedDir+"/")
	}
	return layout.IsState(name)
}

// writeTemp leaves the rename to commit, since renameio's own cannot keep the file that it replaces.
func (w *writer) writeTemp(s *staged) error {
	root, err := w.osRoot(s.dir)
	if err != nil {
		return err
	}
	pending, err := renameio.NewPendingFile(layout.TempPrefix[1:], renameio.WithRoot(root))
	if err != nil {
		return err
	}
	s.temp = path.Base(pending.Name())
	_, err = pending.WriteString(s.After.Data)
	if err == nil {
		err = w.copyMetadata(s, int(pending.Fd()))
	}
	if s.dir.volume != nil {
		s.dir.dirty = true
	} else if err == nil {
		err = pending.Sync()
	}
	return errors.Join(err, pending.Close())
}

// copyMetadata gives a temporary file the owner, mode and attributes that it must have.
func (w *writer) copyMetadata(s *staged, fd int) error {
	mode := uint32(s.After.Mode)
	if s.Before == nil || w.opts.OwnFiles {
		return w.fileOwner().setOn(fd, mode, false)
	}
	now, moved := w.moved[s.Path]
	if !moved {
		now = s.location
	}
	old, err := fileio.OpenAt(now.dir.fd, now.name, unix.O_NOFOLLOW)
	if err != nil {
		return err
	}
	defer unix.Close(old)
	var st unix.Stat_t
	if err := unix.Fstat(old, &st); err != nil {
		return err
	}
	if s.After.Mode == s.Before.Mode {
		mode |= uint32(st.Mode) & modeBits &^ uint32(fs.ModePerm) //nolint:unconvert // 16 bits on macOS
	}
	if err := copyAttributes(old, fd); err != nil {
		return err
	}
	return ownerOf(&st).setOn(fd, mode, true)
}

func (w *writer) fileOwner() Owner {
	if w.opts.OwnFiles {
		return Owner{os.Geteuid(), os.Getegid()}
	}
	return w.owner
}

func (w *writer) commit(s *staged) (err error) {
	switch s.Op {
	case plan.Mkdir:
		return nil
	case plan.Create:
		err = fileio.RenameToFree(s.dir.fd, s.temp, s.dir.fd, s.name)
	case plan.Update, plan.Remove:
		if err := w.checkUnchanged(s); err != nil {
			return err
		}
		if s.swap != nil {
			return w.displace(s)
		}
		return w.replace(s)
	case plan.Move:
		s.from.dir.dirty = true
		err = fileio.RenameToFree(s.from.dir.fd, s.from.name, s.dir.fd, s.name)
	case plan.Chmod:
		err = s.chmod()
	case plan.Rmdir:
		err = fileio.Retry(func() error { return unix.Unlinkat(s.dir.fd, s.name, unix.AT_REMOVEDIR) })
	}
	if err == nil {
		s.temp, s.dir.dirty = "", true
	}
	return err
}

// replace replaces or removes a file without keeping it.
func (w *writer) replace(s *staged) error {
	err := fileio.Retry(func() error {
		if s.Op == plan.Remove {
			return unix.Unlinkat(s.dir.fd, s.name, 0)
		}
		return unix.Renameat(s.dir.fd, s.temp, s.dir.fd, s.name)
	})
	if err == nil {
		s.temp, s.dir.dirty = "", true
	}
	return err
}

// checkUnchanged compares the file with what was planned from. A swap compares
// again, but by then a reader may have seen a file that is about to be taken back.
func (w *writer) checkUnchanged(s *staged) error {
	fd, err := fileio.OpenAt(s.dir.fd, s.name, unix.O_NOFOLLOW)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	data, mode, err := fileio.ReadRegular(fd, s.Path, w.limit(s.Path))
	if err == nil && (data != s.Before.Data || mode != s.Before.Mode) {
		return errChanged
	}
	return err
}

// discard removes a temporary file that was not renamed. If that fails too,
// the next writing run removes it.
func (s *staged) discard() {
	if s.temp != "" {
		_ = unix.Unlinkat(s.dir.fd, s.temp, 0)
	}
}

// raced reports whether an error means that the account changed under the plan.
func raced(err error) bool {
	for _, sign := range [...]error{errChanged, unix.ENOENT, unix.EEXIST, unix.ENOTEMPTY, unix.ELOOP} {
		if errors.Is(err, sign) {
			return true
		}
	}
	return false
}
