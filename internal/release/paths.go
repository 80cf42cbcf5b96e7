package release

import (
	"path"
	"sync"

	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/specialist"
)

// SpecialistKey is a specialist's key in the records, wherever it is parked.
func SpecialistKey(name string) string { return specialist.PathIn(specialist.LiveDir, name) }

// SpecialistOf returns the specialist that a key stands for, if it is one's.
func SpecialistOf(key string) (string, bool) {
	name, ok := specialist.NameOf(path.Base(key))
	return name, ok && key == SpecialistKey(name)
}

// KeyOf returns the key of the file at a path. Only that of a parked specialist differs from its path.
func KeyOf(file string) string {
	name, ok := specialist.NameOf(path.Base(file))
	if ok && path.Dir(path.Dir(file)) == specialist.TopDir {
		return SpecialistKey(name)
	}
	return file
}

// locator finds the files that keys stand for. It lists the parked specialists
// once, so it serves only until the plan moves one.
type locator struct {
	d      *plan.Draft
	parked func() map[string][]string
}

// newLocator reads nothing yet.
func newLocator(d *plan.Draft) locator {
	return locator{d, sync.OnceValue(func() map[string][]string {
		parked, _ := specialist.DisabledFiles(d) // whoever reads the specialists reports it
		return parked
	})}
}

// find returns the path of the file that a key stands for, or "" if there is none.
func (l locator) find(key string) string {
	_, exists, err := l.d.Read(key)
	if exists && (err == nil || !l.d.HoldsNoFile(key)) {
		return key
	}
	if name, ok := SpecialistOf(key); ok && len(l.parked()[name]) > 0 {
		return l.parked()[name][0]
	}
	return ""
}
