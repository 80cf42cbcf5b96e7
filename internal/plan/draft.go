package plan

import (
	"errors"
	"io"
	"io/fs"
	"path"
	"slices"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
)

// ErrLink is wrapped by a Source's refusal to follow a link.
var ErrLink = errors.New("link refused")

// Source is an account as it is on disk. Paths are from the account, with
// slashes. What is absent gives fs.ErrNotExist; other errors name their path.
type Source interface {
	Read(path string) (File, error)
	// Open is for a regular file of any size that is read in pieces.
	Open(path string) (io.ReadCloser, error)
	List(dir string) ([]Entry, error)
	// Stat follows links, and gives the type and the permission bits.
	Stat(path string) (fs.FileMode, error)
	// Lstat is Stat without following a link in the last place.
	Lstat(path string) (fs.FileMode, error)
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

	dir       string
	src       Source
	files     map[string]view
	plannedIn map[string][]string // by directory, the paths in it that the plan changes
	listings  map[string]*listing
	failures  map[string]int // where in Errors each text is
	abandoned bool
}

// NewDraft starts a plan for the account at dir.
func NewDraft(dir string, src Source) *Draft {
	return &Draft{
		dir: dir, src: src,
		files: make(map[string]view, 48), plannedIn: map[string][]string{}, listings: map[string]*listing{},
	}
}

// OnDisk returns a draft of the same account without the steps planned so far.
func (d *Draft) OnDisk() *Draft {
	if len(d.Steps) == 0 {
		return d
	}
	return NewDraft(d.dir, d.src)
}

// Reset starts over for another account, keeping the draft's memory.
func (d *Draft) Reset(dir string, src Source) {
	clear(d.files)
	clear(d.listings)
	clear(d.plannedIn)
	*d = Draft{dir: dir, src: src, files: d.files, plannedIn: d.plannedIn, listings: d.listings}
}

// Dir is the account's directory: absolute, with links as they were given.
func (d *Draft) Dir() string { return d.dir }

// Name is the last part of Dir.
func (d *Draft) Name() string { return path.Base(d.Dir()) }

// Root is the directory that holds the account.
func (d *Draft) Root() string { return path.Dir(d.dir) }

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

// DoWithout notes why a file that an account can work without was not written.
// A failing disk still fails the account, since running again may mend that.
func (d *Draft) DoWithout(err error, consequence string) {
	if code := text.CodeOf(err); code == text.CodeDiskFull || code == text.CodeSystem {
		d.Fail(err)
	} else if err != nil {
		d.Note(consequence + ": " + err.Error())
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
