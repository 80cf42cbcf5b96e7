package merge

import (
	"maps"
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/schema"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
)

// rows is all fences of one kind outside the regions, read as one.
type rows struct {
	all   []placedRow
	first map[string]placedRow // of several rows with one name, the first counts
	count map[string]int
	last  *schema.Fence // nil if the file has no such fence
}

type placedRow struct {
	schema.Row
	in *schema.Fence
}

func rowsOf(doc *schema.Doc, kind schema.FenceKind) rows {
	out := rows{first: map[string]placedRow{}, count: map[string]int{}}
	for i := range doc.Fences {
		f := &doc.Fences[i]
		if !f.IsOwn(kind) {
			continue
		}
		out.last = f
		for _, r := range f.Rows {
			out.all = append(out.all, placedRow{r, f})
			out.count[r.Name]++
			if out.count[r.Name] == 1 {
				out.first[r.Name] = placedRow{r, f}
			}
		}
	}
	return out
}

// A state is what a file says of one name. The zero state is to have no row.
type state struct {
	present bool
	value   string
}

func (r rows) state(name string) state {
	row, ok := r.first[name]
	return state{ok, row.Value}
}

func (s state) row(name string) []string {
	switch {
	case !s.present:
		return nil
	case s.value == "":
		return []string{name}
	}
	return []string{name + "\t" + s.value}
}

// A rowMerge is the merge of one kind of fence, by name.
type rowMerge struct {
	kind               schema.FenceKind
	base, ours, theirs rows
	names              []string         // the template's in order, then the others
	want               map[string]state // in the file
	record             map[string]state // in the next base
	disputed           map[string]bool
}

func mergeRows(kind schema.FenceKind, s *schemaMerge) *rowMerge {
	m := &rowMerge{
		kind: kind, base: rowsOf(s.base, kind), ours: rowsOf(s.ours, kind), theirs: rowsOf(s.theirs, kind),
		want: map[string]state{}, record: map[string]state{}, disputed: map[string]bool{},
	}
	pinned := m.pinned(s.ours)
	for _, from := range [...]rows{m.theirs, m.ours} {
		for _, r := range from.all {
			if _, done := m.want[r.Name]; !done {
				m.names = append(m.names, r.Name)
				m.decide(r.Name, s, pinned)
			}
		}
	}
	return m
}

func (m *rowMerge) decide(name string, s *schemaMerge, pinned func(string) bool) {
	b, o, t := m.base.state(name), m.ours.state(name), m.theirs.state(name)
	m.want[name], m.record[name] = o, t
	switch {
	case m.kind == schema.Denied && !o.present:
		m.want[name] = t
	case m.ours.last == nil:
		// Whether a fence to hold it arrives, or is disputed, is for the prose to say.
		m.want[name] = t
		delete(m.record, name)
	case pinned(name):
	default:
		switch s.side.Settle(DecideValues(b, o, t, s.known || !t.present)) {
		case Take:
			m.want[name] = t
		case Conflicting:
			m.record[name], m.disputed[name] = b, true
		}
	}
}

// pinned returns a test for the allowed names that the template has no say in.
func (m *rowMerge) pinned(ours *schema.Doc) func(name string) bool {
	// An allowed fence with no rows allows everything. So one that the operator
	// emptied gains none, and one that the template gave up is not cut down to
	// the operator's own: either would lock agents out of all other names.
	emptied := len(m.ours.all) == 0 && len(m.base.all) > 0
	givenUp := len(m.theirs.all) == 0 &&
		slices.ContainsFunc(m.ours.all, func(r placedRow) bool { return m.base.count[r.Name] == 0 })
	listed := map[string]bool{}
	if m.kind == schema.Allowed {
		for kind := range schema.RegionKind(len(ours.Regions)) {
			for _, e := range ours.Listed(kind) {
				listed[e.Name] = m.ours.count[e.Name] > 0
			}
		}
	}
	return func(name string) bool { return m.kind == schema.Allowed && (emptied || givenUp || listed[name]) }
}

// edits brings the fences of doc to the wanted states. A new row goes below the
// one that it follows in the template. No row is there more often than in like.
func (m *rowMerge) edits(doc *schema.Doc, want map[string]state, like rows) []text.Edit {
	have := rowsOf(doc, m.kind)
	if have.last == nil {
		return nil
	}
	write := func(f *schema.Fence, at int, name string) text.Edit {
		closing := doc.Text[f.Body.End:f.End]
		indent := closing[:len(closing)-len(strings.TrimLeft(closing, " \t"))]
		return text.InsertLines(doc.Text, at, indent+want[name].row(name)[0]+"\n")
	}
	var edits []text.Edit
	// A row that the template moved to a new fence is now there twice.
	doubled := func(name string) bool { return have.count[name] > max(1, like.count[name]) }
	chosen := maps.Clone(have.first)
	for _, r := range have.all {
		if home := m.theirs.first[r.Name].in; home != nil && doubled(r.Name) &&
			len(r.in.Rows) == len(home.Rows) && r.in.Rows[0].Name == home.Rows[0].Name {
			chosen[r.Name] = r
		}
	}
	for _, r := range have.all {
		w, merged := want[r.Name]
		first := chosen[r.Name].Line == r.Line
		switch {
		case !merged:
		case !w.present || !first && doubled(r.Name):
			edits = append(edits, text.Edit{Start: r.Start, End: r.End})
		case first && r.Value != w.value:
			edit := write(r.in, r.Start, r.Name)
			edit.End = r.End
			edits = append(edits, edit)
		}
	}
	m.walk(have, func(name string, above placedRow) {
		if want[name].present && have.count[name] == 0 {
			edits = append(edits, write(above.in, above.End, name))
		}
	})
	return edits
}

// walk gives each name its own row in have, or else the nearest before it, or
// else the opening line of a fence.
func (m *rowMerge) walk(have rows, visit func(name string, at placedRow)) {
	top := have.last
	if len(have.all) > 0 {
		top = have.all[0].in
	}
	at := placedRow{schema.Row{Line: top.Line, Span: schema.Span{End: top.Body.Start}}, top}
	for _, name := range m.names {
		if r, ok := have.first[name]; ok {
			at = r
		}
		visit(name, at)
	}
}

// conflicts lists the disputed rows, at their lines in ours.
func (m *rowMerge) conflicts() []Conflict {
	if len(m.disputed) == 0 {
		return nil // and ours may have no fence to walk
	}
	var out []Conflict
	m.walk(m.ours, func(name string, at placedRow) {
		if m.disputed[name] {
			out = append(out, Conflict{
				First: at.Line, Last: at.Line,
				Base: m.base.state(name).row(name), Ours: m.ours.state(name).row(name), Theirs: m.theirs.state(name).row(name),
			})
		}
	})
	return out
}
