package account

import (
	"cmp"
	"errors"
	"os"
	"path"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/sitedesk/sitedesk-account/internal/fileio"
	"github.com/sitedesk/sitedesk-account/internal/plan"
)

// build is write for an account under construction. Nobody sees that before it is whole,
// so its files need no temporary names, no order, and only the caller's one sync.
func (w *writer) build(own, steps []plan.Step) (failed string, err error) {
	all := slices.Concat(own, steps)
	if slices.ContainsFunc(all, func(s plan.Step) bool { return s.Op != plan.Create && s.Op != plan.Mkdir }) {
		return w.write(own, steps)
	}
	w.building = true
	for _, s := range all {
		if s.Op == plan.Mkdir {
			_, err = w.folder(s.Path, s.After.Mode)
		} else {
			err = w.createInPlace(s.Path, s.After)
		}
		if err != nil {
			return s.Path, err
		}
	}
	w.logChange()
	return "", nil
}

func (w *writer) createInPlace(name string, file *plan.File) error {
	dir, err := w.folder(path.Dir(name), dirMode(path.Dir(name)))
	if err != nil {
		return err
	}
	var fd int
	err = fileio.Retry(func() (err error) {
		fd, err = unix.Openat(dir.fd, path.Base(name), unix.O_WRONLY|unix.O_CREAT|unix.O_EXCL|unix.O_CLOEXEC, uint32(file.Mode))
		return err
	})
	if err != nil {
		return err
	}
	dir.dirty = true
	f := os.NewFile(uintptr(fd), name)
	_, err = f.WriteString(file.Data)
	err = cmp.Or(err, w.owner.setOn(fd, uint32(file.Mode), false))
	if err == nil && dir.volume == nil {
		err = f.Sync()
	}
	return errors.Join(err, f.Close())
}
