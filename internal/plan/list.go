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
	read    bool // a planner has seen its entries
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

// Others lists, in order, the names in a directory that are not in a set.
// Accounts that have none can share a plan, whichever of the set they have.
func (d *Draft) Others(dir string, set *NameSet) (names []string, err error) {
	isOther := func(e Entry) bool { return !set.names[e.Name] }
	if l := d.loadListing(dir); len(d.Steps) == 0 && l.err == nil && !slices.ContainsFunc(l.entries, isOther) {
		d.learned(check{kind: holdsOnly, path: dir, names: set}, nil)
		return nil, nil
	}
	entries, err := d.List(dir)
	for _, e := range entries {
		if isOther(e) {
			names = append(names, e.Name)
		}
	}
	slices.Sort(names)
	return names, err
}

func (d *Draft) listing(dir string) *listing {
	l := d.loadListing(dir)
	if d.tracking && !l.read {
		l.read = true
		d.learned(check{kind: hasEntries, path: dir, data: string(RawListingOf(l.entries))}, l.err)
	}
	return l
}

// loadListing is listing for a caller that does not pass the entries on.
func (d *Draft) loadListing(dir string) *listing {
	l := d.listings[dir]
	if l == nil {
		entries, err := d.src.List(dir)
		if errors.Is(err, fs.ErrNotExist) {
			err = nil
		}
		kept := slices.DeleteFunc(entries, Entry.isTemp)
		if len(kept) < len(entries) {
			d.HasTempFiles = true
			d.untrack()
		}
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
