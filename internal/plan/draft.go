package plan

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/layout"
)

// Entry is a name in a directory. Type is 0 for a regular file, and a link is
// not followed.
type Entry struct {
	Name string
	Type fs.FileMode
}

// ErrLink is wrapped by a Source's refusal to follow a link.
var ErrLink = errors.New("link refused")

// Source is an account as it is on disk. Paths are from the account, with
// slashes. What is absent gives fs.ErrNotExist; other errors name their path.
type Source interface {
	Read(path string) (File, error)
	// ReadStart returns the start of a file, at most size bytes.
	ReadStart(path string, size int) (string, error)
	List(dir string) ([]Entry, error)
	// Type follows links, and gives 0 for a regular file.
	Type(path string) (fs.FileMode, error)
	// Writable says why a file or directory may not be written there.
	Writable(path string) error
	// Fits refuses a size that Read would refuse at this path.
	Fits(path string, size int) error
	// TransientErr returns, once, a failure since the last call that said nothing about
	// its file, such as an I/O error.
	TransientErr() error
}

// Draft is an account as it would be after the steps planned so far. Planners
// read and write through it, so that each sees the work of those before it.
// A file or directory is read once: what a step replaces is what its planner saw.
type Draft struct {
	Plan
	Dir string // absolute, with links as they were given

	src       Source
	files     map[string]view
	listings  map[string]*listing
	failures  map[string]int // where in Errors each text is
	abandoned bool
}

// view is what the draft knows of one path.
type view struct {
	File
	err     error
	exists  bool
	dir     bool
	planned bool
	typ     fs.FileMode // of a moved entry
	step    int         // 1 + the index of a step that later writes fold into
}

// listing is a directory as it is on disk.
type listing struct {
	entries []Entry
	byName  map[string]Entry // once Entry has needed it
	err     error
}

// NewDraft starts a plan for the account at dir.
func NewDraft(dir string, src Source) *Draft {
	return &Draft{Dir: dir, src: src, files: make(map[string]view, 48), listings: map[string]*listing{}}
}

// Reset starts over for another account, keeping the draft's memory.
func (d *Draft) Reset(dir string, src Source) {
	clear(d.files)
	clear(d.listings)
	*d = Draft{Dir: dir, src: src, files: d.files, listings: d.listings}
}

// Name is the name of the account's directory.
func (d *Draft) Name() string { return path.Base(d.Dir) }

// Abandon is Fail for an error after which nothing at all may be written.
func (d *Draft) Abandon(err error) {
	d.Fail(err)
	d.abandoned = d.abandoned || err != nil
}

// Report adds a finding about a path; line is 0 where there is none.
func (d *Draft) Report(kind Kind, path string, line int, message string) {
	d.Findings = append(d.Findings, Finding{kind, path, line, message})
}

// Note adds a sentence for the operator to the account's result.
func (d *Draft) Note(note string) {
	if !slices.Contains(d.Notes, note) {
		d.Notes = append(d.Notes, note)
	}
}

// Skip says why the account is left as it is.
func (d *Draft) Skip(note string) {
	d.Note(note)
	d.Skipped = true
}

// Fail makes the account count as failed, unless err is nil. Planning goes on.
func (d *Draft) Fail(err error) {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		for _, err := range joined.Unwrap() {
			d.Fail(err)
		}
		return
	}
	if err == nil {
		return
	}
	message := err.Error()
	if i, seen := d.failures[message]; seen && i < len(d.Errors) && d.Errors[i].Error() == message {
		return
	}
	if d.failures == nil {
		d.failures = map[string]int{}
	}
	d.failures[message] = len(d.Errors)
	d.Errors = append(d.Errors, err)
}

func (d *Draft) view(name string) view {
	v, ok := d.files[name]
	if !ok {
		v.File, v.err = d.src.Read(name)
		if v.exists = !errors.Is(v.err, fs.ErrNotExist); !v.exists {
			v.err = nil
		}
		d.files[name] = v
	}
	return v
}

// Read returns a file's bytes. One that is there but cannot be read exists and
// has an error.
func (d *Draft) Read(name string) (data string, exists bool, err error) {
	v := d.view(name)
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

// ReadStart is ReadOnce of at most the first size bytes. An absent file gives none.
func (d *Draft) ReadStart(name string, size int) (string, error) {
	start, err := d.src.ReadStart(name, size)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return start, err
}

// File is Read with the mode; nil means absent.
func (d *Draft) File(name string) (*File, error) {
	v := d.view(name)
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
	typ, err = d.src.Type(name)
	if errors.Is(err, fs.ErrNotExist) {
		return 0, false, nil
	}
	return typ, true, err
}

// List returns a directory's entries in no particular order, without the
// writer's temporary files. "." is the account, and an absent directory is empty.
// The caller must not change the slice.
func (d *Draft) List(dir string) ([]Entry, error) {
	l := d.listing(dir)
	if len(d.Steps) == 0 || l.err != nil {
		return l.entries, l.err
	}
	entries := slices.DeleteFunc(slices.Clone(l.entries), func(e Entry) bool { return d.files[join(dir, e.Name)].planned })
	onDisk := len(entries)
	for name, v := range d.files {
		if v.planned && v.exists && path.Dir(name) == dir {
			if v.dir {
				v.typ = fs.ModeDir
			}
			entries = append(entries, Entry{path.Base(name), v.typ})
		}
	}
	slices.SortFunc(entries[onDisk:], func(a, b Entry) int { return strings.Compare(a.Name, b.Name) })
	return entries, nil
}

func (d *Draft) listing(dir string) *listing {
	l := d.listings[dir]
	if l == nil {
		entries, err := d.src.List(dir)
		if errors.Is(err, fs.ErrNotExist) {
			err = nil
		}
		kept := slices.DeleteFunc(entries, func(e Entry) bool { return e.Name[0] == '.' && layout.IsTemp(e.Name) })
		d.HasTempFiles = d.HasTempFiles || len(kept) < len(entries)
		l = &listing{entries: slices.Clip(kept), err: err}
		d.listings[dir] = l
	}
	return l
}

// Entry is Type without following a link in the last place.
func (d *Draft) Entry(name string) (entry Entry, exists bool, err error) {
	dir, base := path.Dir(name), path.Base(name)
	if v := d.files[name]; v.planned && len(d.Steps) > 0 {
		if v.dir {
			v.typ = fs.ModeDir
		}
		return Entry{base, v.typ}, v.exists, nil
	}
	l := d.listing(dir)
	if l.byName == nil {
		l.byName = make(map[string]Entry, len(l.entries))
		for _, e := range l.entries {
			l.byName[e.Name] = e
		}
	}
	entry, exists = l.byName[base]
	return entry, exists, l.err
}

func join(dir, name string) string {
	if dir == "." {
		return name
	}
	return dir + "/" + name
}
