package plan

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"slices"
	"syscall"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/layout"
)

// Modes of what is created, whatever the umask.
const (
	FileMode       fs.FileMode = 0o644
	DirMode        fs.FileMode = 0o755
	PrivateMode    fs.FileMode = 0o600
	PrivateDirMode fs.FileMode = 0o700
)

// Put is a file to write.
type Put struct {
	Path  string
	Data  string
	Why   string      // one word for the report
	Mode  fs.FileMode // 0 keeps the file's mode; a new file then gets FileMode
	Phase Phase
}

// Writable says why Write would refuse a path, for a planner with several
// writes that only make sense together.
func (d *Draft) Writable(name string) error {
	if err := d.load(name).err; err != nil {
		return err
	}
	return d.mayWrite(name)
}

func (d *Draft) mayWrite(name string) error {
	err := d.src.Writable(name)
	if errors.Is(err, syscall.ENOTDIR) && d.isBelowRemovedFile(name) {
		return nil
	}
	return err
}

// Write plans a file's content and any missing directory above it. Writing what
// is already there plans nothing. After an error nothing is planned, and the
// caller decides whether that fails the account.
func (d *Draft) Write(put Put) error {
	v := d.load(put.Path)
	after := File{put.Data, put.Mode}
	switch {
	case put.Mode != 0:
	case v.exists:
		after.Mode = v.Mode
	case layout.IsState(put.Path):
		after.Mode = PrivateMode
	default:
		after.Mode = FileMode
	}
	if v.exists && v.err == nil && v.File == after {
		return nil
	}
	if err := cmp.Or(d.Writable(put.Path), d.src.Fits(put.Path, len(put.Data))); err != nil {
		return err
	}
	if v.step == 0 {
		step := Step{Change: Change{Path: put.Path, Op: Create}, Phase: put.Phase}
		if v.exists {
			step.Op, step.Before = Update, &File{v.Data, v.Mode}
		} else if err := d.parents(put.Path, put.Why); err != nil {
			return err
		}
		d.Steps = append(d.Steps, step)
		v.step = len(d.Steps)
	}
	step := &d.Steps[v.step-1]
	step.After = &after
	if !slices.Contains(step.Why, put.Why) {
		step.Why = append(step.Why, put.Why)
	}
	d.setPlanned(put.Path, view{File: after, exists: true, step: v.step})
	return nil
}

// Remove plans the removal of a file, if it is there.
func (d *Draft) Remove(name, why string, phase Phase) error {
	v := d.load(name)
	if !v.exists {
		return nil
	}
	if err := d.Writable(name); err != nil {
		return err
	}
	d.add(Step{Change: Change{Path: name, Op: Remove}, Before: &File{v.Data, v.Mode}, Phase: phase}, why)
	d.setPlanned(name, view{wasFile: true})
	return nil
}

// Move plans a rename to a free name. A link moves as a link.
func (d *Draft) Move(from, to, why string) error {
	for _, name := range [...]string{path.Dir(from), path.Dir(to), to} {
		if err := d.src.Writable(name); err != nil {
			return err
		}
	}
	if _, taken, err := d.Entry(to); err != nil {
		return err
	} else if taken {
		cause := "it is in the way of " + text.Printable(from)
		return &text.Error{File: to, Cause: cause, Cure: "move it elsewhere and run again"}
	}
	entry, _, err := d.Entry(from)
	if err != nil {
		return err
	}
	if err := d.parents(to, why); err != nil {
		return err
	}
	v := d.load(from)
	step := Step{Change: Change{Path: to, Op: Move, From: from}}
	if v.exists && v.err == nil && entry.Type == 0 {
		step.After = &File{v.Data, v.Mode}
	}
	d.add(step, why)
	d.setPlanned(from, view{})
	d.setPlanned(to, view{File: v.File, err: v.err, exists: true, typ: entry.Type})
	return nil
}

// Mkdir plans a directory and those above it, unless it is there.
func (d *Draft) Mkdir(name string, mode fs.FileMode, why string) error {
	typ, exists, err := d.Type(name)
	switch {
	case err != nil:
		return err
	case exists && typ != fs.ModeDir:
		return &text.Error{File: name, Cause: "it must be a directory", Cure: "move it away and run again"}
	case exists:
		return nil
	}
	if err := d.mayWrite(name); err != nil {
		return err
	}
	if err := d.parents(name, why); err != nil {
		return err
	}
	step := Step{Change: Change{Path: name, Op: Mkdir}, After: &File{Mode: mode}, Phase: Early}
	wasFile := d.files[name].wasFile
	if wasFile || d.isBelowRemovedFile(name) {
		step.Phase = Main // after that file has gone
	}
	d.add(step, why)
	d.setPlanned(name, view{File: File{Mode: mode}, exists: true, dir: true, wasFile: wasFile})
	return nil
}

// Rmdir plans the removal of a directory, if the plan leaves it empty.
func (d *Draft) Rmdir(name string, mode fs.FileMode, why string) error {
	typ, exists, err := d.Type(name)
	if errors.Is(err, syscall.ENOTDIR) {
		return nil
	}
	if !exists || typ != fs.ModeDir {
		return err
	}
	if entries, err := d.List(name); err != nil || len(entries) > 0 {
		return err
	}
	if err := d.src.Writable(name); err != nil {
		return err
	}
	d.add(Step{Change: Change{Path: name, Op: Rmdir}, Before: &File{Mode: mode}}, why)
	d.setPlanned(name, view{})
	return nil
}

// parents leaves the state directories to the writer: no report lists them and
// no undo removes them.
func (d *Draft) parents(name, why string) error {
	if dir := path.Dir(name); dir != "." && !layout.IsState(dir) {
		return d.Mkdir(dir, DirMode, why)
	}
	return nil
}

// setPlanned records what the plan leaves at a path.
func (d *Draft) setPlanned(name string, v view) {
	if !d.files[name].planned {
		dir := path.Dir(name)
		d.plannedIn[dir] = append(d.plannedIn[dir], name)
	}
	v.planned = true
	d.files[name] = v
}

func (d *Draft) add(step Step, why string) {
	step.Why = []string{why}
	d.Steps = append(d.Steps, step)
}

// Finish returns the plan with its steps in the order of writing, less those
// that later writes brought back to where they began. A plan that was made
// while the disk was failing has none: any of its planners may have been misled.
func (d *Draft) Finish() Plan {
	d.Abandon(d.src.TransientErr())
	if d.abandoned {
		d.Steps, d.Routing, d.Notes, d.Access, d.Defaults = nil, nil, nil, nil, ""
	}
	d.Steps = slices.DeleteFunc(d.Steps, func(s Step) bool { return s.Op == Update && *s.Before == *s.After })
	slices.SortStableFunc(d.Steps, func(a, b Step) int { return a.rank() - b.rank() })
	return d.Plan
}

// rank orders steps by phase. The release record comes last in its phase: once
// it is written, the run counts as finished.
func (s *Step) rank() int {
	if s.Path == layout.ReleaseFile {
		return 2*int(s.Phase) + 1
	}
	return 2 * int(s.Phase)
}
