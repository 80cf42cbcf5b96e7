package yamledit

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
)

// Rewrite splices into the source so that it reads as want, and returns the
// result parsed again. A key that it adds is copied with its comments from
// template, if that is not nil and has it.
//
// The result equals want, with one exception that the caller must judge: an
// alias follows its anchor, so its value may have changed too.
func (d *Doc) Rewrite(want *Value, template *Doc) (*Doc, error) {
	if Equal(d.Root, want) {
		return d, nil
	}
	var withAliasChanges *Doc
	src := newSource(d.Source)
	for _, fallback := range []bool{false, true} {
		e := editor{source: src, fallback: fallback, indentStep: 2, templateKeys: map[*yaml.Node]map[string]int{}}
		var from *yaml.Node
		if template != nil && !fallback {
			e.template, from = newSource(template.Source), template.top
		}
		e.document(d, want, from)
		if e.err != nil {
			return nil, e.err
		}
		out, ok := e.result()
		switch {
		case !ok:
		case Equal(out.Root, want):
			return out, nil
		case withAliasChanges == nil && d.aliases && hasAllChanges(d.Root, want, out.Root):
			withAliasChanges = out
		}
	}
	if withAliasChanges == nil {
		return nil, &text.Error{
			Cause: "the value cannot be changed in place without disturbing others",
			Cure:  "edit the file by hand",
		}
	}
	return withAliasChanges, nil
}

// hasAllChanges reports whether got has every change that leads from have to want.
func hasAllChanges(have, want, got *Value) bool {
	switch {
	case Equal(have, want):
		return true
	case len(have.Entries()) == 0 || len(want.Entries()) == 0:
		return Equal(want, got)
	}
	return !slices.ContainsFunc(have.Fields, func(f Field) bool {
		return want.Get(f.Key) == nil && got.Get(f.Key) != nil
	}) && !slices.ContainsFunc(want.Fields, func(f Field) bool {
		return !hasAllChanges(have.Get(f.Key), f.Value, got.Get(f.Key))
	})
}

type editor struct {
	*source
	template     *source
	templateKeys map[*yaml.Node]map[string]int
	// fallback is for the second try: it gives up matching the file's style, and
	// adds keys at the top of their map, where they can disturb no block scalar.
	fallback   bool
	indentStep int // the file's columns of indentation for each level
	edits      []text.Edit
	err        error
}

func (e *editor) result() (*Doc, bool) {
	slices.SortStableFunc(e.edits, func(a, b text.Edit) int {
		return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.End, b.End))
	})
	at := 0
	for _, edit := range e.edits {
		if edit.Start < at || edit.End < edit.Start {
			return nil, false
		}
		at = edit.End
	}
	out, err := Parse(text.Splice(e.src, e.edits...))
	return out, err == nil && len(out.Duplicates) == 0
}

func (e *editor) put(start, end int, s string) {
	if strings.Contains(s, "\n") {
		s = text.WithEOL(s, text.EOL(e.src, start))
	}
	e.edits = append(e.edits, text.Edit{Start: start, End: end, Text: s})
}

// linesAfter adds whole lines below the one that holds an offset. A file with
// no final newline stays so.
func (e *editor) linesAfter(at int, lines string) {
	at = e.lineEnd(at)
	if lines != "" {
		e.put(at, at, "\n"+strings.TrimSuffix(lines, "\n"))
	}
}

func (e *editor) document(d *Doc, want *Value, template *yaml.Node) {
	top := d.top
	if top != nil && top.Kind == yaml.MappingNode {
		for i := 1; i < len(top.Content) && isBlock(top); i += 2 {
			if n := top.Content[i]; isBlock(n) && n.Kind == yaml.MappingNode {
				e.indentStep = max(1, n.Content[0].Column-top.Content[0].Column)
				break
			}
		}
		e.mapping(top, d.Root, want, template)
		return
	}
	at := len(e.src)
	if top != nil && !isEmpty(top) {
		e.put(e.start(top), e.end(top), "")
	}
	if i := strings.Index(e.src, "\n..."); i >= 0 {
		at = i + 1
	}
	e.edits = append(e.edits, text.InsertLines(e.src, at, e.entries(want.Fields, 0, template)))
}

// mapping turns the map at n from have into want, key by key.
func (e *editor) mapping(n *yaml.Node, have, want *Value, template *yaml.Node) {
	own, templateKeys := keysOf(n), keysOf(template)
	removed := map[int]bool{}
	for _, f := range have.Fields {
		i, written := own[f.Key]
		switch to := want.Get(f.Key); {
		case Equal(f.Value, to):
		case to == nil && written:
			removed[i] = true
		case written:
			var from *yaml.Node
			if j, ok := templateKeys[f.Key]; ok {
				from = template.Content[j+1]
			}
			e.value(n, i, f.Value, to, from)
		case to == nil || keepsAnyValue(f.Value, to):
			e.refuseAliasEdit(n.Line, f.Key)
		}
	}
	// Each new key goes after the key that it follows in want.
	added, after := map[int][]Field{}, len(n.Content)-2
	for _, f := range want.Fields {
		if i, written := own[f.Key]; written {
			after = i
		} else if !Equal(have.Get(f.Key), f.Value) {
			if template == nil {
				after = len(n.Content) - 2
			}
			added[after] = append(added[after], f)
		}
	}
	if isBlock(n) {
		e.blockEntries(n, removed, added, template)
	} else {
		e.flowEntries(n, removed, added)
	}
}

// keepsAnyValue reports whether want holds any of the map have's values. Writing want
// over an alias would cut those off from their anchor.
func keepsAnyValue(have, want *Value) bool {
	return slices.ContainsFunc(have.Entries(), func(f Field) bool {
		return Equal(f.Value, want.Get(f.Key)) || keepsAnyValue(f.Value, want.Get(f.Key))
	})
}

func (e *editor) refuseAliasEdit(line int, key string) {
	e.err = &text.Error{
		Line:  line,
		Cause: "`" + text.Printable(key) + "` comes from an alias that other settings share",
		Cure:  "write its values out by hand, then try again",
	}
}

// keysOf maps the keys written in a map to their place in its Content.
func keysOf(n *yaml.Node) map[string]int {
	if n == nil || n.Kind != yaml.MappingNode {
		return nil
	}
	keys := make(map[string]int, len(n.Content)/2)
	for i := 0; i < len(n.Content); i += 2 {
		key := n.Content[i]
		if key.Kind == yaml.AliasNode {
			key = key.Alias
		}
		if !isMerge(key) {
			keys[unmask(key.Value)] = i
		}
	}
	return keys
}
