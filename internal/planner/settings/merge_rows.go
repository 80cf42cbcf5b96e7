package settings

import (
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/merge"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
)

// rowMerge decides each key's row.
type rowMerge struct {
	base, ours, theirs *contract
	side               merge.Side
	keep               map[string]bool
}

// verdict is a key's row after the merge.
type verdict struct {
	text     string
	class    Class
	disputed bool
}

// verdicts has no entry for a key whose row goes, or does not arrive.
func (m rowMerge) verdicts() map[string]verdict {
	all := map[string]verdict{}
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

func classed(r *row, class Class) verdict {
	return verdict{text: text.Splice(r.Text, r.cells[1].to(string(class))), class: class}
}

func (c cell) to(s string) text.Edit { return text.Edit{Start: c.at, End: c.at + len(c.text), Text: s} }

// sameRow ignores the padding, which formatters change.
func sameRow(a, b *row) bool {
	return a != nil && slices.EqualFunc(a.cells, b.cells, func(x, y cell) bool { return x.text == y.text })
}

// both merges cell by cell. A row that the operator left alone follows the
// template; in any other the stricter class wins.
func (m rowMerge) both(b, o, t *row) verdict {
	v := verdict{class: max(o.class, t.class)}
	if sameRow(b, o) {
		v.class = t.class
	}
	if len(o.cells) != len(t.cells) || b != nil && len(b.cells) != len(o.cells) {
		// The columns changed, so cells cannot be paired.
		take, disputed := m.choose(b != nil, b.tail(), o.tail(), t.tail())
		if take {
			o = t
		}
		v = classed(o, v.class)
		v.disputed = disputed
		return v
	}
	edits := []text.Edit{o.cells[1].to(string(v.class))}
	for i := 2; i < len(o.cells); i++ {
		was := ""
		if b != nil {
			was = b.cells[i].text
		}
		take, disputed := m.choose(b != nil, was, o.cells[i].text, t.cells[i].text)
		if take {
			edits = append(edits, o.cells[i].to(t.cells[i].text))
		}
		v.disputed = v.disputed || disputed
	}
	v.text = text.Splice(o.Text, edits...)
	return v
}

// choose says whether the template's text is taken.
func (m rowMerge) choose(known bool, b, o, t string) (take, disputed bool) {
	switch {
	case o == t, known && b == t:
		return false, false
	case known && b == o:
		return true, false
	}
	return m.side == merge.Theirs, m.side == merge.Report
}

// tail is the cells after the class.
func (r *row) tail() string {
	if r == nil {
		return ""
	}
	var s strings.Builder
	for _, c := range r.cells[2:] {
		s.WriteString(c.text + "|")
	}
	return s.String()
}
