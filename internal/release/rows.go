package release

import (
	"cmp"
	"maps"
	"slices"

	"github.com/sitedesk/sitedesk-account/internal/format/schema"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/state"
	"github.com/sitedesk/sitedesk-account/templates"
)

// Backfill is the template text that SCHEMA.md has gained beside its base: the
// deny rows that reconcile added, with their section if the file had none.
type Backfill struct {
	Section state.Bytes            `json:"section,omitempty"`
	Rows    map[string]state.Bytes `json:"rows,omitempty"` // reasons, by name
}

// Add records the deny rows that a file has gained from a template.
func (b Backfill) Add(before, after, template *schema.Doc) Backfill {
	rows, had := map[string]state.Bytes{}, before.Lookup(schema.Denied)
	for _, row := range after.Rows(schema.Denied) {
		if !had(row.Name) {
			rows[row.Name] = state.Bytes(row.Value)
		}
	}
	if len(rows) == 0 {
		return b
	}
	if !before.Has(schema.Denied) {
		section, _ := new(schema.Doc).Backfill(template)
		return Backfill{state.Bytes(section), rows}
	}
	return Backfill{Rows: rows}.Union(b)
}

func (b Backfill) Union(other Backfill) Backfill {
	if len(other.Rows) == 0 {
		return b
	}
	rows := maps.Clone(other.Rows)
	maps.Copy(rows, b.Rows)
	return Backfill{cmp.Or(b.Section, other.Section), rows}
}

// Apply returns a base and a file in which the backfilled text is no edit: the
// base gains it. Where no base can, the file loses the rows that the template
// does not have in those words.
func (b Backfill) Apply(base, ours, template string) (string, string) {
	if len(b.Rows) == 0 {
		return base, ours
	}
	mine, err := schema.Parse(ours)
	if err != nil {
		return base, ours
	}
	if docs, ok := ParseSchemas(layout.SchemaFile, base, string(b.Section)); ok && !docs[0].Has(schema.Denied) {
		base, _ = docs[0].Backfill(docs[1])
	}
	if docs, ok := ParseSchemas(layout.SchemaFile, base); ok && docs[0].Has(schema.Denied) {
		var edits []text.Edit
		for _, name := range slices.Sorted(maps.Keys(b.Rows)) {
			if row, has := mine.Find(schema.Denied, name); has && row.Value == string(b.Rows[name]) {
				edits = append(edits, setRow(docs[0], schema.Denied, name, row.Value, true)...)
			}
		}
		return text.Splice(docs[0].Text, edits...), ours
	}
	docs, ok := ParseSchemas(layout.SchemaFile, template)
	if !ok {
		return base, ours
	}
	return base, b.Strip(ours, func(row schema.Row) bool {
		theirs, has := docs[0].Find(schema.Denied, row.Name)
		return has && theirs.Value == row.Value
	})
}

// Strip removes the rows that are still as they were written, but for those that are to stay.
func (b Backfill) Strip(raw string, stays func(schema.Row) bool) string {
	doc, err := schema.Parse(raw)
	if err != nil {
		return raw
	}
	var edits []text.Edit
	for _, row := range doc.Rows(schema.Denied) {
		if reason, written := b.Rows[row.Name]; written && string(reason) == row.Value && !stays(row) {
			edits = append(edits, text.Edit{Start: row.Start, End: row.End})
		}
	}
	return doc.Encoding.Encode(text.Splice(doc.Text, edits...))
}

// Regions are the plugins' rows of an account.
type Regions struct {
	Dirs    []schema.Entry `json:"dirs,omitempty"`
	Files   []schema.Entry `json:"files,omitempty"`
	Plugins []string       `json:"plugins"` // those that account.json listed then; nil is all
}

// Rows is a change that reconcile made to the deny fence or the regions.
type Rows struct {
	Before, After *schema.Doc
	From          *templates.Platform
	Adopted       bool     // the account is held to From from now on
	Plugins       []string // those that account.json lists
}

// RecordRows records such a change, so that no merge takes it for an edit. A
// record that cannot be read is left to whoever reports it.
func (r Result) RecordRows(d *plan.Draft, rows Rows) {
	if r.Merged() {
		r.Bases.addRows(rows)
		return
	}
	loaded, err := readRecord(d, Cache{})
	if err != nil {
		return
	}
	// Format 1's bases stay where they are. The record goes first: a row that
	// is in the base and not yet in the file does no harm.
	b := &Bases{Record: loaded.Clone(), Draft: d, Loaded: loaded}
	b.addRows(rows)
	if b.Changed() {
		d.Abandon(b.WriteRecord(plan.Early))
	}
}

func (b *Bases) addRows(rows Rows) {
	before := rows.Before
	b.Backfilled = b.Backfilled.Add(before, rows.After, rows.From.Schema())
	if b.Loaded.HeldTo() == "" && b.Regions == nil && !b.Created && (rows.Adopted || b.Format1 != nil) {
		b.Regions = &Regions{before.Listed(schema.OwnedDirs), before.Listed(schema.DeclaredFiles), rows.Plugins}
	}
	if id := rows.From.ID(); rows.Adopted && id == b.Release {
		b.Rows = nil
	} else if rows.Adopted {
		b.Rows = AppendLast(b.Rows, MaxUnfinished, id)
	}

	// An allowed name of the operator's stays theirs when a plugin comes to own it.
	// Without a release, it may as well be one that the older scripts added.
	if b.Loaded.Release == "" {
		return
	}
	wasListed, wasAllowed := listedNames(before), before.Lookup(schema.Allowed)
	for _, e := range slices.Concat(rows.After.Listed(schema.OwnedDirs), rows.After.Listed(schema.DeclaredFiles)) {
		if wasListed[e.Name] || !wasAllowed(e.Name) {
			continue
		}
		if docs, ok := ParseSchemas(layout.SchemaFile, b.Get(layout.SchemaFile)); ok && !docs[0].Lookup(schema.Allowed)(e.Name) {
			b.Own = b.Own.withRows(schema.Allowed, append(slices.Clone(b.Own.Rows[schema.Allowed.String()]), e.Name))
		}
	}
}

// OwnNames lists allowed names that are the operator's, though a region may list them too.
func (r Result) OwnNames(d *plan.Draft) []string {
	own := OwnRules{}
	if r.Merged() {
		own = r.Bases.Own
	} else if b, err := ReadBases(d, Cache{}); err == nil {
		own = b.Own
	}
	return own.Rows[schema.Allowed.String()]
}
