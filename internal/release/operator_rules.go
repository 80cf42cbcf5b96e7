package release

import (
	"maps"
	"slices"

	"github.com/sitedesk/sitedesk-account/internal/format/schema"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/settings"
)

// OperatorRules are what the operator added or tightened, and the template has since
// come to say too. The base no longer shows them as edits, so a later template
// that drops them would take them away.
type OperatorRules struct {
	Rows    map[string][]string       `json:"rows,omitempty"`    // names, by fence
	Classes map[string]settings.Class `json:"classes,omitempty"` // by key
}

func (o OperatorRules) union(other OperatorRules) OperatorRules {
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

func (o OperatorRules) withRows(kind schema.FenceKind, names []string) OperatorRules {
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
func (o OperatorRules) find(key, base, ours string) OperatorRules {
	if key == settings.ContractPath {
		o.Classes = settings.OwnClasses(base, ours, o.Classes)
	}
	docs, ok := parseSchemas(key, base, ours)
	if !ok {
		return o
	}
	listed := docs[1].ListedNames()
	for _, kind := range schema.FenceKinds() {
		baseRows, ourRows := fenceRows(docs[0], kind), fenceRows(docs[1], kind)
		names := stricterOrAdded(kind, baseRows, ourRows, listed)
		for _, name := range o.Rows[kind.String()] {
			_, has := ourRows[name]
			if sameRule(kind, name, baseRows, ourRows) || has && listed[name] {
				names = append(names, name)
			}
		}
		o = o.withRows(kind, names)
	}
	return o
}

// stricterOrAdded lists the rows that a file's fence adds to its base or makes
// shallower, and the allowed names that it takes away. Reconcile adds those that are listed.
func stricterOrAdded(kind schema.FenceKind, base, ours map[string]schema.Row, listed map[string]bool) (names []string) {
	for name, row := range ours {
		baseRow, inBase := base[name]
		added := !inBase && (kind != schema.Allowed || !listed[name])
		if added || kind == schema.MaxDepth && row.Depth() < baseRow.Depth() {
			names = append(names, name)
		}
	}
	for name := range base {
		if _, stays := ours[name]; !stays && kind == schema.Allowed && len(ours) > 0 {
			names = append(names, name)
		}
	}
	return names
}

// protect returns a base and a file whose merge with the template keeps the rules.
func (o OperatorRules) protect(key, base, ours, template string) (string, string) {
	if key == settings.ContractPath {
		return settings.ProtectClasses(base, ours, template, o.Classes)
	}
	if len(o.Rows) == 0 {
		return base, ours
	}
	docs, ok := parseSchemas(key, base, template)
	if !ok {
		return base, ours
	}
	// Where the base says what the template says, the merge leaves the row to the file.
	var edits []text.Edit
	for _, kind := range schema.FenceKinds() {
		baseRows, theirs := fenceRows(docs[0], kind), fenceRows(docs[1], kind)
		for _, name := range o.Rows[kind.String()] {
			row, has := theirs[name]
			tighter := kind == schema.MaxDepth && has && row.Depth() < baseRows[name].Depth()
			switch {
			case sameRule(kind, name, baseRows, theirs) || tighter:
			case has:
				edits = append(edits, docs[0].SetRow(kind, name, row.Value)...)
			default:
				edits = append(edits, docs[0].RemoveRow(kind, name)...)
			}
		}
	}
	if len(edits) == 0 {
		return base, ours
	}
	return text.Splice(docs[0].Text, edits...), ours
}

// hiddenBy keeps the rules of one file that its new base would hide.
func (o OperatorRules) hiddenBy(key, base, ours string) OperatorRules {
	if key == settings.ContractPath {
		o.Classes = settings.HiddenClasses(base, o.Classes)
	}
	if len(o.Rows) == 0 {
		return o
	}
	if docs, ok := parseSchemas(key, base, ours); ok {
		listed := docs[1].ListedNames()
		for _, kind := range schema.FenceKinds() {
			baseRows, ourRows := fenceRows(docs[0], kind), fenceRows(docs[1], kind)
			o = o.withRows(kind, slices.DeleteFunc(slices.Clone(o.Rows[kind.String()]), func(name string) bool {
				return !sameRule(kind, name, baseRows, ourRows) && !listed[name]
			}))
		}
	}
	return o
}

// parseSchemas reports false unless the key is the schema's, and every text is there and parses.
func parseSchemas(key string, texts ...string) ([]*schema.Doc, bool) {
	if key != layout.SchemaFile {
		return nil, false
	}
	return schema.ParseAll(texts...)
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
