package plan

import (
	"errors"
	"io"
	"io/fs"
	"path"
	"syscall"
)

// view is what the draft knows of one path.
type view struct {
	File
	err     error
	exists  bool
	dir     bool
	planned bool
	wasFile bool        // the plan has removed a file here, so nothing on disk lies below it
	typ     fs.FileMode // of a moved entry
	step    int         // 1 + the index of a step that later writes fold into
	parsed  any         // see Parse
}

// load reads a file once.
func (d *Draft) load(name string) view {
	v, ok := d.files[name]
	if !ok {
		v.File, v.err = d.src.Read(name)
		v.exists = !errors.Is(v.err, fs.ErrNotExist)
		if !v.exists {
			v.err = nil
		}
		d.files[name] = v
	}
	if v.err != nil && !v.planned && d.isBelowRemovedFile(name) {
		return view{}
	}
	return v
}

// isBelowRemovedFile reports whether a path leads through a file that the plan
// removes. The disk can then only say that this is no directory.
func (d *Draft) isBelowRemovedFile(name string) bool {
	for dir := path.Dir(name); dir != "." && dir != "/"; dir = path.Dir(dir) {
		if d.files[dir].wasFile {
			return true
		}
	}
	return false
}

// Read returns a file's bytes. One that is there but cannot be read exists and
// has an error.
func (d *Draft) Read(name string) (data string, exists bool, err error) {
	v := d.load(name)
	return v.Data, v.exists, v.err
}

// ReadOnce is Read for a large file that no step will touch: the draft does not keep it.
func (d *Draft) ReadOnce(name string) (data string, exists bool, err error) {
	file, err := d.src.Read(name)
	if errors.Is(err, fs.ErrNotExist) {
		return "", false, nil
	}
	return file.Data, true, err
}

// Open is ReadOnce in pieces, and without a limit on the size. An absent file gives fs.ErrNotExist.
func (d *Draft) Open(name string) (io.ReadCloser, error) { return d.src.Open(name) }

// ReadStart is ReadOnce of at most the first size bytes. An absent file gives none.
func (d *Draft) ReadStart(name string, size int) (string, error) {
	file, err := d.Open(name)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	if err != nil {
		return "", err
	}
	defer file.Close()
	start, err := io.ReadAll(io.LimitReader(file, int64(size)))
	return string(start), err
}

// File is Read with the mode; nil means absent.
func (d *Draft) File(name string) (*File, error) {
	v := d.load(name)
	if !v.exists || v.err != nil {
		return nil, v.err
	}
	return &File{v.Data, v.Mode}, nil
}

// Type says what is at a path, following links: 0 is a regular file.
func (d *Draft) Type(name string) (typ fs.FileMode, exists bool, err error) {
	if v := d.files[name]; v.planned {
		if v.dir {
			typ = fs.ModeDir
		}
		return typ, v.exists, nil
	} else if v.exists && v.err == nil {
		return 0, true, nil
	}
	mode, exists, err := d.stat(name)
	return mode.Type(), exists, err
}

// HoldsNoFile reports whether a path is absent, a directory, or below a file.
func (d *Draft) HoldsNoFile(name string) bool {
	typ, exists, err := d.Type(name)
	return !exists || typ.IsDir() || errors.Is(err, syscall.ENOTDIR)
}

// Has reports whether a name is taken, if only by a dangling link, or may be. For
// a file that is mostly absent, asking this first costs less than a Read.
func (d *Draft) Has(name string) bool {
	if v := d.files[name]; v.planned {
		return v.exists
	}
	_, err := d.src.Lstat(name)
	return !errors.Is(err, fs.ErrNotExist)
}

// Perm returns the permission bits of a file or directory, following links. It
// reports false for one that is absent or cannot be reached.
func (d *Draft) Perm(name string) (fs.FileMode, bool) {
	if v := d.files[name]; v.planned || v.exists && v.err == nil {
		return v.Mode, v.exists && v.err == nil
	}
	mode, exists, err := d.stat(name)
	return mode.Perm(), exists && err == nil
}

func (d *Draft) stat(name string) (mode fs.FileMode, exists bool, err error) {
	mode, err = d.src.Stat(name)
	exists = err == nil || !errors.Is(err, fs.ErrNotExist) && !d.isBelowRemovedFile(name)
	if !exists {
		mode, err = 0, nil
	}
	return mode, exists, err
}
