package release

import (
	"maps"
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/schema"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/settings"
)

// OwnRules are what the operator added or tightened, and the template has since
// come to say too. The base no longer shows them as edits, so a later template
// that drops them would take them away.
type OwnRules struct {
	Rows    map[string][]string       `json:"rows,omitempty"`    // names, by fence
	Classes map[string]settings.Class `json:"classes,omitempty"` // by key
}

func (o OwnRules) Union(other OwnRules) OwnRules {
	for _, kind := range schema.FenceKinds() {
		o = o.withRows(kind, slices.Concat(o.Rows[kind.String()], other.Rows[kind.String()]))
	}
	if len(other.Classes) > 0 {
		classes := maps.Clone(other.Classes)
		maps.Copy(classes, o.Classes)
		o.Classes = classes
	}
	return o
}

func (o OwnRules) withRows(kind schema.FenceKind, names []string) OwnRules {
	rows := map[string][]string{}
	maps.Copy(rows, o.Rows)
	rows[kind.String()] = slices.Compact(slices.Sorted(slices.Values(names)))
	if len(names) == 0 {
		delete(rows, kind.String())
	}
	o.Rows = rows
	if len(rows) == 0 {
		o.Rows = nil
	}
	return o
}

// find returns the rules of one file that are the operator's now: those that
// differ from the base, and the recorded ones that the file still has.
func (o OwnRules) find(key, base, ours string) OwnRules {
	if key == settings.ContractPath {
		o.Classes = settings.OwnClasses(base, ours, o.Classes)
	}
	docs, ok := ParseSchemas(key, base, ours)
	if !ok {
		return o
	}
	listed := listedNames(docs[1])
	for _, kind := range schema.FenceKinds() {
		b, mine := fenceRows(docs[0], kind), fenceRows(docs[1], kind)
		var names []string
		for name, row := range mine {
			if was, inBase := b[name]; !inBase && (kind != schema.Allowed || !listed[name]) ||
				kind == schema.MaxDepth && row.Depth() < was.Depth() {
				names = append(names, name)
			}
		}
		for name := range b {
			if _, stays := mine[name]; !stays && kind == schema.Allowed && len(mine) > 0 {
				names = append(names, name)
			}
		}
		for _, name := range o.Rows[kind.String()] {
			if _, has := mine[name]; sameRule(kind, name, b, mine) || has && listed[name] {
				names = append(names, name)
			}
		}
		o = o.withRows(kind, names)
	}
	return o
}

// Protect returns a base and a file whose merge with the template keeps the rules.
func (o OwnRules) Protect(key, base, ours, template string) (string, string) {
	if key == settings.ContractPath {
		return settings.ProtectClasses(base, ours, template, o.Classes)
	}
	if len(o.Rows) == 0 {
		return base, ours
	}
	docs, ok := ParseSchemas(key, base, template)
	if !ok {
		return base, ours
	}
	// Where the base says what the template says, the merge leaves the row to the file.
	var edits []text.Edit
	for _, kind := range schema.FenceKinds() {
		b, theirs := fenceRows(docs[0], kind), fenceRows(docs[1], kind)
		for _, name := range o.Rows[kind.String()] {
			row, has := theirs[name]
			tighter := kind == schema.MaxDepth && has && row.Depth() < b[name].Depth()
			if !sameRule(kind, name, b, theirs) && !tighter {
				edits = append(edits, setRow(docs[0], kind, name, row.Value, has)...)
			}
		}
	}
	if len(edits) == 0 {
		return base, ours
	}
	return text.Splice(docs[0].Text, edits...), ours
}

// Hidden keeps the rules of one file that its new base would hide.
func (o OwnRules) Hidden(key, base, ours string) OwnRules {
	if key == settings.ContractPath {
		o.Classes = settings.HiddenClasses(base, o.Classes)
	}
	if len(o.Rows) == 0 {
		return o
	}
	if docs, ok := ParseSchemas(key, base, ours); ok {
		listed := listedNames(docs[1])
		for _, kind := range schema.FenceKinds() {
			b, mine := fenceRows(docs[0], kind), fenceRows(docs[1], kind)
			o = o.withRows(kind, slices.DeleteFunc(slices.Clone(o.Rows[kind.String()]), func(name string) bool {
				return !sameRule(kind, name, b, mine) && !listed[name]
			}))
		}
	}
	return o
}

// ParseSchemas reports false unless the key is the schema's, and every text is there and parses.
func ParseSchemas(key string, texts ...string) (docs []*schema.Doc, ok bool) {
	if key != layout.SchemaFile {
		return nil, false
	}
	for _, raw := range texts {
		doc, err := schema.Parse(raw)
		if raw == "" || err != nil {
			return nil, false
		}
		docs = append(docs, doc)
	}
	return docs, true
}

// sameRule compares what two fences say of a name, but not the reason that they give.
func sameRule(kind schema.FenceKind, name string, a, b map[string]schema.Row) bool {
	x, inA := a[name]
	y, inB := b[name]
	return inA == inB && (kind != schema.MaxDepth || x.Depth() == y.Depth())
}

// fenceRows returns the row that counts for each name, outside the regions.
func fenceRows(doc *schema.Doc, kind schema.FenceKind) map[string]schema.Row {
	rows := map[string]schema.Row{}
	for _, f := range slices.Backward(doc.Fences) {
		if f.IsOwn(kind) {
			for _, row := range slices.Backward(f.Rows) {
				rows[row.Name] = row
			}
		}
	}
	return rows
}

// listedNames are those that the regions list, and for which reconcile keeps allowed rows.
func listedNames(doc *schema.Doc) map[string]bool {
	names := map[string]bool{}
	for kind := range schema.RegionKind(len(doc.Regions)) {
		for _, e := range doc.Listed(kind) {
			names[e.Name] = true
		}
	}
	return names
}

// setRow replaces, adds or removes the row of a name. It adds none without a fence to hold it.
func setRow(doc *schema.Doc, kind schema.FenceKind, name, value string, present bool) (edits []text.Edit) {
	line, end := "", -1
	if present {
		line = strings.TrimSuffix(name+"\t"+value, "\t") + "\n"
	}
	for _, f := range doc.Fences {
		if !f.IsOwn(kind) {
			continue
		}
		end = f.Body.End
		for _, row := range f.Rows {
			if row.Name == name {
				edits, line = append(edits, text.Edit{Start: row.Start, End: row.End, Text: line}), ""
			}
		}
	}
	if line != "" && end >= 0 {
		edits = append(edits, text.InsertLines(doc.Text, end, line))
	}
	return edits
}
