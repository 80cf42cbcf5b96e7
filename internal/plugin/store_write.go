package plugin

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/sitedesk/sitedesk-account/internal/fileio"
	"github.com/sitedesk/sitedesk-account/internal/layout"
)

// Folders stay writable for their owner, as git's are, so that rm -r can remove a root.
const (
	folderMode     = 0o755
	fileMode       = 0o444
	executableMode = 0o555
)

// A version is built and taken apart under a name of the form DIGEST.tmp-RANDOM, which no reader opens.
const tempMark = ".tmp-"

func tempName(digest string) string { return digest + tempMark + rand.Text() }

// Put stores each plugin that is missing or damaged. The store must have its LockFile. A release that names
// the plugins must be stored first, or Drop may take them.
func (s Store) Put(ctx context.Context, plugins []*Content) error {
	var digests []string
	for _, c := range plugins {
		digests = append(digests, c.Digest)
	}
	hold, err := s.Hold(ctx, digests)
	if err != nil {
		return err
	}
	defer hold.Close()
	wanting := make([]*Content, len(plugins))
	InParallel(len(plugins), func(i int) {
		if _, err := s.Open(plugins[i].Name, plugins[i].Digest, Thorough); err != nil {
			wanting[i] = plugins[i]
		}
	})
	wanting = slices.DeleteFunc(wanting, func(c *Content) bool { return c == nil })
	if len(wanting) == 0 {
		return nil
	}
	w, err := s.openWriter()
	if err == nil {
		defer w.Close()
		err = w.put(ctx, wanting)
	}
	return fileio.Fault(s.Dir(), "write", err)
}

// writer changes the store. It follows no link out of it, since root may work in a folder that another user owns.
type writer struct {
	*os.Root
	store Store
	owner *syscall.Stat_t // of the store, if what is made must be given to it
}

func (s Store) openWriter() (*writer, error) {
	shared, err := os.OpenRoot(filepath.Join(s.Root, layout.SharedDir))
	if err != nil {
		return nil, err
	}
	defer shared.Close()
	info, err := shared.Stat(path.Base(layout.PluginsDir))
	if err != nil {
		return nil, err
	}
	w := &writer{store: s}
	if owner := info.Sys().(*syscall.Stat_t); os.Geteuid() == 0 && owner.Uid != 0 {
		w.owner = owner
	}
	w.Root, err = shared.OpenRoot(path.Base(layout.PluginsDir))
	return w, err
}

// put copies all the plugins before it names any, so that they share one wait for the disk.
func (w *writer) put(ctx context.Context, plugins []*Content) error {
	dir, err := w.Open(".")
	if err != nil {
		return err
	}
	defer dir.Close()
	temps, faults := make([]string, len(plugins)), make([]error, len(plugins))
	for i, c := range plugins {
		temps[i] = tempName(c.Digest)
		defer w.RemoveAll(temps[i]) //nolint:errcheck // Drop removes what is left.
	}
	InParallel(len(plugins), func(i int) { faults[i] = w.build(ctx, temps[i], plugins[i]) })
	if err := cmp.Or(faults...); err != nil {
		return err
	}
	if err := syncFileSystem(dir); err != nil {
		return err
	}
	for i, c := range plugins {
		if err := w.publish(temps[i], c); err != nil {
			return err
		}
	}
	return syncFileSystem(dir)
}

func (w *writer) build(ctx context.Context, temp string, c *Content) error {
	if err := w.makeFolder(temp); err != nil {
		return err
	}
	err := w.makeFile(path.Join(temp, listingFile), fileMode, func(file *os.File) error {
		_, err := file.Write(c.listing())
		return err
	})
	if err != nil {
		return err
	}
	if err := w.makeFolder(path.Join(temp, c.Name)); err != nil {
		return err
	}
	top, err := w.OpenRoot(path.Join(temp, c.Name))
	if err != nil {
		return err
	}
	defer top.Close()
	inside := &writer{top, w.store, w.owner}
	for _, e := range c.Entries { // By path, a folder comes before what it holds.
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := inside.copyEntry(c, e); err != nil {
			return err
		}
	}
	return nil
}

func (w *writer) copyEntry(c *Content, e Entry) error {
	mode := fs.FileMode(fileMode)
	switch e.Kind {
	case Folder:
		return w.makeFolder(e.Path)
	case Link:
		return w.Symlink(e.Target, e.Path)
	case Executable:
		mode = executableMode
	}
	return w.makeFile(e.Path, mode, func(file *os.File) error {
		sum, err := c.copyFile(file, e)
		if err == nil && sum != e.Sum {
			return c.changedMeanwhile(e)
		}
		return err
	})
}

func (w *writer) makeFolder(name string) error {
	if err := w.Mkdir(name, folderMode); err != nil {
		return err
	}
	folder, err := w.OpenFile(name, os.O_RDONLY|syscall.O_DIRECTORY, 0)
	if err != nil {
		return err
	}
	defer folder.Close()
	return w.setOwnerAndMode(folder, folderMode)
}

func (w *writer) makeFile(name string, mode fs.FileMode, fill func(*os.File) error) error {
	file, err := w.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	err = fill(file)
	if err == nil {
		err = w.setOwnerAndMode(file, mode)
	}
	if err == nil {
		times := syscall.NsecToTimeval(stamp.UnixNano())
		err = syscall.Futimes(int(file.Fd()), []syscall.Timeval{times, times})
	}
	return cmp.Or(err, file.Close())
}

// setOwnerAndMode gives the mode that the umask may have narrowed: the agents of every user must read a plugin.
func (w *writer) setOwnerAndMode(file *os.File, mode fs.FileMode) error {
	if w.owner != nil {
		if err := file.Chown(int(w.owner.Uid), int(w.owner.Gid)); err != nil {
			return err
		}
	}
	return file.Chmod(mode)
}

// publish gives a finished copy its name, in place of a damaged one.
func (w *writer) publish(temp string, c *Content) error {
	err := w.Rename(temp, c.Digest)
	if err == nil {
		return nil
	}
	if _, absent := w.Lstat(c.Digest); absent != nil {
		return err
	}
	if _, damage := w.store.Open(c.Name, c.Digest, Thorough); damage == nil {
		return nil // Another run has stored it meanwhile, and an agent may be using that copy.
	}
	damaged := tempName(c.Digest)
	defer w.RemoveAll(damaged) //nolint:errcheck // Drop removes what is left.
	if err := w.Rename(c.Digest, damaged); err != nil {
		return err
	}
	return w.Rename(temp, c.Digest)
}

// Drop removes what killed runs have left, and each version that no release needs and no running agent
// holds. It asks twice which are needed, the second time with the others locked: a run may store a release
// that names one of them at any time.
func (s Store) Drop(needed func() (map[string]bool, error)) error {
	entries, _ := os.ReadDir(s.Dir()) // A store that cannot be listed is reported by those who read it.
	var names []string
	for _, e := range entries {
		if IsDigest(digestIn(e.Name())) {
			names = append(names, e.Name())
		}
	}
	names, err := without(names, needed)
	if len(names) == 0 {
		return err
	}
	w, err := s.openWriter()
	if err == nil {
		defer w.Close()
		err = w.drop(names, needed)
	}
	return fileio.Fault(s.Dir(), "tidy", err)
}

func digestIn(name string) string {
	digest, _, _ := strings.Cut(name, tempMark)
	return digest
}

func without(names []string, needed func() (map[string]bool, error)) ([]string, error) {
	if len(names) == 0 {
		return nil, nil
	}
	keep, err := needed()
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(names, func(name string) bool { return keep[name] }), nil
}

func (w *writer) drop(names []string, needed func() (map[string]bool, error)) error {
	locks, err := w.OpenFile(path.Base(LockFile), os.O_WRONLY|syscall.O_NONBLOCK, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return nil // Then it cannot be known which are in use.
	}
	if err != nil {
		return err
	}
	defer locks.Close()
	names = slices.DeleteFunc(names, func(name string) bool { return lock(locks, digestIn(name), syscall.F_WRLCK) != nil })
	if names, err = without(names, needed); err != nil {
		return err
	}
	for _, name := range names {
		gone := tempName(digestIn(name))
		if err := w.Rename(name, gone); err != nil {
			return err
		}
		if err := w.RemoveAll(gone); err != nil {
			return err
		}
	}
	return nil
}
