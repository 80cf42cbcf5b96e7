// Package plantest gives planners an account in memory, for tests that make
// more plans than a disk allows.
package plantest

import (
	"io"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/plan"
)

// Files is a plan.Source of paths and their bytes. A directory exists while it holds a file.
type Files map[string]string

// Run plans, and makes the changes.
func (f Files) Run(planner func(*plan.Draft)) plan.Plan {
	d := plan.NewDraft("/accounts/sample", f)
	planner(d)
	p := d.Finish()
	for _, s := range p.Steps {
		switch s.Op {
		case plan.Create, plan.Update:
			f[s.Path] = s.After.Data
		case plan.Move:
			f[s.Path] = f[s.From]
			delete(f, s.From)
		case plan.Remove:
			delete(f, s.Path)
		}
	}
	return p
}

// Read gives every file the mode that only its owner may read.
func (f Files) Read(name string) (plan.File, error) {
	data, ok := f[name]
	if !ok {
		return plan.File{}, fs.ErrNotExist
	}
	return plan.File{Data: data, Mode: plan.PrivateMode}, nil
}

// Open implements plan.Source.
func (f Files) Open(name string) (io.ReadCloser, error) {
	file, err := f.Read(name)
	return io.NopCloser(strings.NewReader(file.Data)), err
}

// List implements plan.Source.
func (f Files) List(dir string) (entries []plan.Entry, _ error) {
	for _, name := range slices.Sorted(maps.Keys(f)) {
		if rest, below := strings.CutPrefix(name, dir+"/"); below || dir == "." {
			first, _, deeper := strings.Cut(rest, "/")
			entry := plan.Entry{Name: first}
			if deeper {
				entry.Type = fs.ModeDir
			}
			entries = append(entries, entry)
		}
	}
	if entries == nil {
		return nil, fs.ErrNotExist
	}
	return slices.Compact(entries), nil
}

// Stat implements plan.Source.
func (f Files) Stat(name string) (fs.FileMode, error) {
	if _, isFile := f[name]; isFile {
		return plan.PrivateMode, nil
	}
	if _, err := f.List(name); err != nil {
		return 0, err
	}
	return fs.ModeDir | plan.DirMode, nil
}

// Lstat is Stat, since there are no links.
func (f Files) Lstat(name string) (fs.FileMode, error) { return f.Stat(name) }

// Writable refuses nothing.
func (Files) Writable(string) error { return nil }

// Fits refuses nothing.
func (Files) Fits(string, int) error { return nil }

// TransientErr is always nil.
func (Files) TransientErr() error { return nil }
