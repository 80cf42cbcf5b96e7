package plan

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"
)

// listing is a directory as it is on disk.
type listing struct {
	entries []Entry
	byName  map[string]Entry // once Entry has needed it
	err     error
}

// List returns a directory's entries in no particular order, without the
// writer's temporary files. "." is the account, and an absent directory is empty.
// The caller must not change the slice.
func (d *Draft) List(dir string) ([]Entry, error) {
	l := d.listing(dir)
	if len(d.Steps) == 0 || len(d.plannedIn[dir]) == 0 || l.err != nil {
		return l.entries, l.err
	}
	entries := slices.DeleteFunc(slices.Clone(l.entries), func(e Entry) bool { return d.files[join(dir, e.Name)].planned })
	onDisk := len(entries)
	for _, name := range d.plannedIn[dir] {
		if v := d.files[name]; v.exists {
			if v.dir {
				v.typ = fs.ModeDir
			}
			entries = append(entries, Entry{path.Base(name), v.typ})
		}
	}
	slices.SortFunc(entries[onDisk:], func(a, b Entry) int { return strings.Compare(a.Name, b.Name) })
	return entries, nil
}

// listing reads a directory once.
func (d *Draft) listing(dir string) *listing {
	l := d.listings[dir]
	if l == nil {
		entries, err := d.src.List(dir)
		if errors.Is(err, fs.ErrNotExist) {
			err = nil
		}
		kept := slices.DeleteFunc(entries, Entry.isTemp)
		if len(kept) < len(entries) {
			d.HasTempFiles = true
		}
		l = &listing{entries: slices.Clip(kept), err: err}
		d.listings[dir] = l
	}
	if l.err != nil && (d.files[dir].wasFile || d.isBelowRemovedFile(dir)) {
		return &listing{}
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
