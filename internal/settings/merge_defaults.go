package settings

import (
	"slices"

	"github.com/sitedesk/sitedesk-account/internal/format/merge"
	"github.com/sitedesk/sitedesk-account/internal/format/yamledit"
)

// MergeDefaults is merge.Lines for the defaults file. Values merge key by key, so
// changes on adjacent lines both survive, and a new key arrives with its comments
// even when there is no base. Only a value is ever a conflict: where both sides
// changed a comment, the operator's stays, unless side is merge.Theirs.
// The template's other comments arrive once no conflict is left.
func MergeDefaults(base, ours, theirs string, side merge.Side) (merge.Result, error) {
	return mergeDefaults(base, ours, theirs, side, nil)
}

func mergeDefaults(base, ours, theirs string, side merge.Side, pins []pin) (merge.Result, error) {
	b, o, t, err := merge.ReadAll(base, ours, theirs, func(raw string) (document, error) { return File{Raw: raw}.document() })
	if err != nil {
		return merge.Result{}, err
	}
	if merge.Same(base, ours) && len(pins) == 0 {
		return merge.Lines(base, ours, theirs, merge.Theirs)
	}
	m := valueMerge{side: side}
	want := m.entries(nil, b.Root, o.Root, t.Root)
	for _, p := range pins {
		if above := leafAbove(want, p.path); above == nil || isHollow(above) {
			want = want.With(p.path, p.value)
		}
	}
	merged, err := o.Rewrite(want, t.Doc)
	if err != nil {
		return merge.Result{}, err
	}
	result := merge.Result{Base: theirs}
	record := t.Root
	for _, path := range m.disputed {
		if !yamledit.Equal(merged.Root.Get(path...), t.Root.Get(path...)) {
			result.Conflicts = append(result.Conflicts, valueConflict(path, b.Root, merged.Root, t.Root))
			record = record.With(path, b.Root.Get(path...))
		}
	}
	if len(result.Conflicts) == 0 && (base != "" || side == merge.Theirs) && !merge.Same(base, theirs) {
		merged = withComments(b.Doc, merged, t.Doc, side)
	}
	result.Text = o.enc.Encode(merged.Source)
	if len(result.Conflicts) == 0 {
		return result, nil
	}
	slices.SortStableFunc(result.Conflicts, byLine)
	result.Base = base // if no record can be made, the old one reports the same conflicts
	if next, err := b.Rewrite(record, t.Doc); base != "" && err == nil && next.Source != "" && yamledit.Equal(next.Root, record) {
		result.Base = next.Source
	}
	return result, nil
}

func byLine(a, b merge.Conflict) int { return a.First - b.First }

// leafAbove is the leaf that stands on the way to a path, if there is one.
func leafAbove(v *yamledit.Value, path []string) *yamledit.Value {
	for _, name := range path[:len(path)-1] {
		v = v.Get(name)
		if !isBranch(v) {
			return v
		}
	}
	return nil
}

type valueMerge struct {
	side     merge.Side
	disputed [][]string
}

func (m *valueMerge) value(path []string, b, o, t *yamledit.Value) *yamledit.Value {
	decision := merge.Decide(b, o, t, yamledit.Equal)
	mappings := (o == nil || o.Kind == yamledit.Map) && (t == nil || t.Kind == yamledit.Map) && (isBranch(o) || isBranch(t))
	if decision == merge.Conflicting && mappings && (isBranch(b) || o != nil && t != nil) {
		if v := m.entries(path, b, o, t); isBranch(v) {
			return v
		}
		return nil
	}
	switch m.side.Settle(decision) {
	case merge.Take:
		return t
	case merge.Conflicting:
		m.disputed = append(m.disputed, path)
	}
	return o
}

// entries is in the template's order, which places the new keys.
func (m *valueMerge) entries(path []string, b, o, t *yamledit.Value) *yamledit.Value {
	var fields []yamledit.Field
	own := slices.DeleteFunc(slices.Clone(o.Entries()), func(f yamledit.Field) bool { return t.Get(f.Key) != nil })
	for _, f := range slices.Concat(t.Entries(), own) {
		f.Value = m.value(append(slices.Clip(path), f.Key), b.Get(f.Key), o.Get(f.Key), t.Get(f.Key))
		if f.Value != nil {
			fields = append(fields, f)
		}
	}
	return yamledit.NewMap(fields)
}

// withComments brings in the template's changes to comments. Once all three
// texts hold the merged values, nothing else is left for a line merge to see.
func withComments(base, merged, theirs *yamledit.Doc, side merge.Side) *yamledit.Doc {
	if side == merge.Report {
		side = merge.Ours
	}
	next, err := theirs.Rewrite(merged.Root, merged)
	if err == nil && base.Source != "" {
		base, err = base.Rewrite(merged.Root, next)
	}
	if err != nil {
		return merged
	}
	lines, err := merge.Lines(base.Source, merged.Source, next.Source, side)
	if err != nil {
		return merged
	}
	doc, err := File{Raw: lines.Text}.document()
	if err != nil || !yamledit.Equal(doc.Root, merged.Root) {
		return merged
	}
	return doc.Doc
}

func valueConflict(path []string, base, ours, theirs *yamledit.Value) merge.Conflict {
	line := 1
	for i, name := range path {
		line = max(line, ours.Get(path[:i]...).Line(name))
	}
	show := func(root *yamledit.Value) []string {
		if v := root.Get(path...); v != nil {
			return []string{join(path) + ": " + v.String()}
		}
		return nil
	}
	return merge.Conflict{First: line, Last: line, Base: show(base), Ours: show(ours), Theirs: show(theirs)}
}
