package account

import (
	"cmp"
	"encoding/json"
	"io"
	"os"
	"path"

	"golang.org/x/sys/unix"

	"github.com/sitedesk/sitedesk-account/internal/fileio"
	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/state"
)

// swapListName is the file that lists a plan's swaps until all its steps are on disk. After a
// kill, it tells a displaced file from the temporary ones that can simply be deleted, and names
// the folders to sync. It is not synced itself: a power cut leaves neither of those to do.
const swapListName = layout.TempPrefix + "0"

// swapListDir is where no agent can plant a list.
func (a *Dir) swapListDir() string {
	if a.opts.Plain {
		return "."
	}
	return layout.StateDir
}

// listSwaps writes the list before a plan's first step. A step that displaces nothing has only its path.
func (w *writer) listSwaps(all []staged) error {
	var swaps []swap
	for i := range all {
		s := &all[i]
		if s.swap != nil {
			swaps = append(swaps, *s.swap)
		} else {
			swaps = append(swaps, swap{Path: state.Bytes(s.Path)})
		}
		if s.Op == plan.Move {
			swaps = append(swaps, swap{Path: state.Bytes(s.From)})
		}
	}
	data, err := json.Marshal(swaps)
	if err != nil {
		return err
	}
	at, err := w.locate(path.Join(w.swapListDir(), swapListName), false, 0)
	if err != nil {
		return err
	}
	fd, err := unix.Openat(at.dir.fd, at.name, fileio.WriteFlags|unix.O_CREAT|unix.O_EXCL, 0o600)
	if os.IsExist(err) || os.IsPermission(err) {
		return nil // the name is another user's, as it can be in /tmp; only a kill would need the list
	}
	if err != nil {
		return err
	}
	w.swapList = at
	err = w.owner.setOn(fd, 0o600, false)
	if n, writeErr := unix.Write(fd, data); n < len(data) {
		err = cmp.Or(writeErr, io.ErrShortWrite)
	}
	return cmp.Or(err, unix.Close(fd))
}

// dropSwapList keeps the list for the next run if a swap is not settled.
func (w *writer) dropSwapList() {
	if at := w.swapList; at.dir != nil && w.unsettled == nil {
		_ = unix.Unlinkat(at.dir.fd, at.name, 0) // else the next run does it
	}
	w.swapList = location{}
}

// WasInterrupted reports whether a run stopped, or still is, in the middle of its steps.
func (a *Dir) WasInterrupted() bool {
	var st unix.Stat_t
	err := unix.Fstatat(a.fd, path.Join(a.swapListDir(), swapListName), &st, unix.AT_SYMLINK_NOFOLLOW)
	return err == nil || isTransient(err)
}

// Recover settles the swaps of a killed run, so that a write which it had displaced is in
// place again, and puts its steps on disk. The caller holds the lock, and plans only after this.
func (a *Dir) Recover() ([]plan.Finding, error) {
	if !a.WasInterrupted() {
		return nil, nil
	}
	w := a.newWriter(Run{})
	defer w.release()
	defer a.resetSeen()
	err := w.recover()
	if !isTransient(err) {
		err = nil // the list is out of reach, and will stay so
	}
	return w.findings, fileio.Fault(a.path, "recover", err)
}

func (w *writer) recover() error {
	list, err := w.locate(path.Join(w.swapListDir(), swapListName), false, 0)
	if err != nil {
		return err
	}
	swaps, err := readSwaps(list)
	if isTransient(err) {
		return err
	}
	for _, s := range swaps {
		at, err := w.locate(string(s.Path), false, 0)
		if err == nil {
			at.dir.dirty = true
		}
		if err == nil && layout.IsTemp(s.Temp) {
			_, err = w.settle(at.dir, s)
		}
		if isTransient(err) {
			return err
		}
	}
	if err := w.sync(); err != nil {
		return err
	}
	return unix.Unlinkat(list.dir.fd, list.name, 0)
}

// readSwaps returns none from a stranger's list, or from one that was cut short: no step had begun then.
func readSwaps(list location) (swaps []swap, err error) {
	fd, err := fileio.OpenAt(list.dir.fd, list.name, unix.O_NOFOLLOW)
	if err != nil {
		return nil, err
	}
	defer unix.Close(fd)
	var st unix.Stat_t
	if err := unix.Fstat(fd, &st); err != nil {
		return nil, err
	}
	if st.Uid != list.dir.stat.Uid && int(st.Uid) != os.Geteuid() {
		return nil, nil
	}
	data, _, err := fileio.ReadRegular(fd, list.name, fileio.MaxFile)
	if err != nil || json.Unmarshal([]byte(data), &swaps) != nil {
		return nil, err
	}
	return swaps, nil
}
