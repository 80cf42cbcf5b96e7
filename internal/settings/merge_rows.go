package settings

import (
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/markdown"
	"github.com/sitedesk/sitedesk-account/internal/format/merge"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
)

// rowMerge decides each key's row.
type rowMerge struct {
	base, ours, theirs *contract
	side               merge.Side
	keep               map[string]bool
}

// mergedRow is a key's row after the merge.
type mergedRow struct {
	text     string
	class    Class
	disputed bool
}

// mergedRows has no entry for a key whose row goes, or does not arrive.
func (m rowMerge) mergedRows() map[string]mergedRow {
	all := map[string]mergedRow{}
	for key, o := range m.ours.first {
		b, t := m.base.first[key], m.theirs.first[key]
		switch {
		case t != nil:
			all[key] = m.both(b, o, t)
		case !sameRow(b, o) || m.keep[key]:
			// The operator's own row must not hold a key open under a parent that the template tightened.
			all[key] = classed(o, max(o.class, tightened(m.theirs, key, m.base)))
		}
	}
	for _, r := range m.ours.rows {
		// Dropping the first of two rows would make the second count.
		if o := m.ours.first[r.key]; r.class.valid() && o != r && all[r.key].class == "" {
			all[r.key] = classed(o, o.class)
		}
	}
	for key, t := range m.theirs.first {
		if m.ours.first[key] != nil {
			continue
		}
		// A row that the operator deleted stays away, unless its key would be looser without it.
		parent := key[:max(0, strings.LastIndexByte(key, '.'))]
		without := min(classOf(m.ours.nearest(key)), classOf(m.theirs.nearest(parent)))
		if m.base.first[key] == nil || without < t.class || m.keep[key] {
			all[key] = classed(t, max(t.class, tightened(m.ours, key, m.base, m.theirs)))
		}
	}
	return all
}

// tightened is the class that c gives a key through an ancestor, if each of the
// others has that ancestor looser or not at all.
func tightened(c *contract, key string, others ...*contract) Class {
	r := c.nearest(key)
	if r == nil {
		return ""
	}
	for _, other := range others {
		if old := other.first[r.key]; old != nil && old.class >= r.class {
			return ""
		}
	}
	return r.class
}

func classed(r *row, class Class) mergedRow {
	return mergedRow{text: text.Splice(r.Text, r.cells[1].Replace(string(class))), class: class}
}

// sameRow ignores the padding, which formatters change.
func sameRow(a, b *row) bool {
	return a != nil && slices.EqualFunc(a.cells, b.cells, func(x, y markdown.Cell) bool { return x.Text == y.Text })
}

// both merges cell by cell. A row that the operator left alone follows the
// template; in any other the stricter class wins.
func (m rowMerge) both(b, o, t *row) mergedRow {
	v := mergedRow{class: max(o.class, t.class)}
	if sameRow(b, o) {
		v.class = t.class
	}
	if len(o.cells) != len(t.cells) || b != nil && len(b.cells) != len(o.cells) {
		// The columns changed, so cells cannot be paired.
		decision := m.side.Settle(merge.DecideValues(b.tail(), o.tail(), t.tail(), b != nil))
		if decision == merge.Take {
			o = t
		}
		v = classed(o, v.class)
		v.disputed = decision == merge.Conflicting
		return v
	}
	edits := []text.Edit{o.cells[1].Replace(string(v.class))}
	for i := 2; i < len(o.cells); i++ {
		was := ""
		if b != nil {
			was = b.cells[i].Text
		}
		decision := m.side.Settle(merge.DecideValues(was, o.cells[i].Text, t.cells[i].Text, b != nil))
		if decision == merge.Take {
			edits = append(edits, o.cells[i].Replace(t.cells[i].Text))
		}
		v.disputed = v.disputed || decision == merge.Conflicting
	}
	v.text = text.Splice(o.Text, edits...)
	return v
}

// tail is the text after the class, without padding.
func (r *row) tail() (s string) {
	for i := 2; r != nil && i < len(r.cells); i++ {
		s += r.cells[i].Text + "|"
	}
	return s
}
