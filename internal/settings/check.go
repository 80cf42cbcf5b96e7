package settings

import (
	"slices"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/format/yamledit"
)

// change is a leaf that differs between two files.
type change struct {
	key      string
	path     []string
	row      *row // nil if no row classes it
	from, to *yamledit.Value
}

// changes classes every leaf that differs.
func (c *contract) changes(from, to *yamledit.Value) []change {
	var out []change
	var walk func(path []string, from, to *yamledit.Value)
	walk = func(path []string, from, to *yamledit.Value) {
		if from == to {
			return
		}
		// A hollow value that gains or loses entries changes only those entries.
		differs := !isHollow(from) || !isHollow(to)
		if !isBranch(from) && !isBranch(to) {
			differs = !yamledit.Equal(from, to) && len(path) > 0
		} else if isBranch(from) && isBranch(to) {
			differs = from.Tag != to.Tag
		}
		if differs {
			key, r := join(path), c.governing(path)
			// A scalar in a map's place hides the defaults of every key below it.
			if under := c.below[key]; under != nil && (!isHollow(from) || !isHollow(to)) {
				r = stricter(r, under)
			}
			out = append(out, change{key, path, r, from, to})
		}
		for _, f := range from.Entries() {
			walk(append(slices.Clip(path), f.Key), f.Value, to.Get(f.Key))
		}
		for _, f := range to.Entries() {
			if from.Get(f.Key) == nil {
				walk(append(slices.Clip(path), f.Key), nil, f.Value)
			}
		}
	}
	walk(nil, from, to)
	return out
}

// CheckReport is the result of Check.
type CheckReport struct {
	// Guarded lists the changed settings that are guarded, sorted.
	Guarded  []string `json:"guarded"`
	Warnings []error  `json:"-"`
}

// Check compares two settings files. Absent, null and "" are the same value,
// since a form sends an untouched field back as any of them.
func Check(contractFile, before, after File) (CheckReport, error) {
	v := CheckReport{Guarded: []string{}}
	c, err := contractFile.contract()
	if err != nil {
		v.Warnings = append(v.Warnings, err)
	}
	from, err := before.optional().document()
	if err != nil {
		return v, err
	}
	if before.Err != nil {
		v.Warnings = append(v.Warnings, &text.Error{File: before.Name, Cause: "there is no such file, so it counts as empty"})
	}
	to, err := after.document()
	if err != nil {
		return v, err
	}
	v.Guarded = guardedKeys(c.edits(from.Root, to.Root))
	return v, nil
}

// edits is changes without those between absent, null and "".
func (c *contract) edits(from, to *yamledit.Value) []change {
	return slices.DeleteFunc(c.changes(from, to), func(ch change) bool { return isBlank(ch.from) && isBlank(ch.to) })
}

func guardedKeys(changes []change) []string {
	return sortedKeys(slices.DeleteFunc(slices.Clone(changes), func(ch change) bool { return classOf(ch.row) != guarded }))
}

func sortedKeys(changes []change) []string {
	keys := []string{}
	for _, ch := range changes {
		keys = append(keys, ch.key)
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}
