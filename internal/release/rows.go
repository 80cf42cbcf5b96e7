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

// add records the deny rows that a file has gained from a template.
func (b Backfill) add(before, after, template *schema.Doc) Backfill {
	rows, wasDenied := map[string]state.Bytes{}, before.Lookup(schema.Denied)
	for _, row := range after.Rows(schema.Denied) {
		if !wasDenied(row.Name) {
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
	return Backfill{Rows: rows}.union(b)
}

func (b Backfill) union(other Backfill) Backfill {
	if len(other.Rows) == 0 {
		return b
	}
	rows := maps.Clone(other.Rows)
	maps.Copy(rows, b.Rows)
	return Backfill{cmp.Or(b.Section, other.Section), rows}
}

// apply returns a base and a file in which the backfilled text is no edit: the
// base gains it. Where no base can, the file loses the rows that the template
// does not have in those words.
func (b Backfill) apply(base, ours, template string) (string, string) {
	if len(b.Rows) == 0 {
		return base, ours
	}
	mine, err := schema.Parse(ours)
	if err != nil {
		return base, ours
	}
	if docs, ok := schema.ParseAll(base, string(b.Section)); ok && !docs[0].Has(schema.Denied) {
		base, _ = docs[0].Backfill(docs[1])
	}
	if docs, ok := schema.ParseAll(base); ok && docs[0].Has(schema.Denied) {
		var edits []text.Edit
		for _, name := range slices.Sorted(maps.Keys(b.Rows)) {
			if row, has := mine.Find(schema.Denied, name); has && row.Value == string(b.Rows[name]) {
				edits = append(edits, docs[0].SetRow(schema.Denied, name, row.Value)...)
			}
		}
		return text.Splice(docs[0].Text, edits...), ours
	}
	docs, ok := schema.ParseAll(template)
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

// RowChange is a change that reconcile made to the deny fence or the regions.
type RowChange struct {
	Before, After *schema.Doc
	From          *templates.Platform
	IsNewSource   bool     // the account is held to From from now on
	Plugins       []string // those that account.json lists
}

// RecordRows records such a change, so that no merge takes it for an edit. A
// record that cannot be read is left to whoever reports it.
func (r Result) RecordRows(d *plan.Draft, change RowChange) {
	if r.Merged() {
		r.Record.addRows(change)
		return
	}
	// No base changes, so the bases of an older format stay where they are.
	record, err := openStoredRecord(d, Cache{})
	if err != nil {
		return
	}
	record.addRows(change)
	if !record.changed() {
		return
	}
	// The journal of an interrupted run holds only while the record stays as it is.
	if recovered, err := OpenRecord(d, Cache{}); err == nil && recovered.Interruption != nil {
		record = recovered
		record.addRows(change)
	}
	// The record goes first: a row that is recorded and not yet in the file does no harm.
	d.Abandon(record.Save(plan.Early))
}

func (r *RecordDraft) addRows(change RowChange) {
	before := change.Before
	r.Backfilled = r.Backfilled.add(before, change.After, change.From.Schema())
	isFirst := r.stored.HeldTo() == "" && r.InitialRegions == nil && !r.Created
	if isFirst && (change.IsNewSource || r.InitialBases != nil) {
		r.InitialRegions = &Regions{before.Listed(schema.OwnedDirs), before.Listed(schema.DeclaredFiles), change.Plugins}
	}
	switch id := change.From.ID(); {
	case !change.IsNewSource:
	case id == r.Release:
		r.Rows = nil
	default:
		r.Rows = appendLast(r.Rows, maxUnfinished, id)
	}
	// Without a release, an allowed name may as well be one that the older scripts added.
	if r.stored.Release != "" {
		r.keepOperatorNames(before, change.After)
	}
}

// keepOperatorNames records the allowed names of the operator's that a plugin has come to own. They stay theirs.
func (r *RecordDraft) keepOperatorNames(before, after *schema.Doc) {
	wasListed, wasAllowed := before.ListedNames(), before.Lookup(schema.Allowed)
	for _, e := range slices.Concat(after.Listed(schema.OwnedDirs), after.Listed(schema.DeclaredFiles)) {
		if wasListed[e.Name] || !wasAllowed(e.Name) {
			continue
		}
		base, _ := r.Base(layout.SchemaFile)
		if docs, ok := schema.ParseAll(base); ok && !docs[0].Lookup(schema.Allowed)(e.Name) {
			names := append(slices.Clone(r.OperatorRules.Rows[schema.Allowed.String()]), e.Name)
			r.OperatorRules = r.OperatorRules.withRows(schema.Allowed, names)
		}
	}
}

// OperatorNames lists allowed names that are the operator's, though a region may list them too.
func (r Result) OperatorNames(d *plan.Draft) []string {
	record := r.Record
	if record == nil {
		var err error
		if record, err = OpenRecord(d, Cache{}); err != nil {
			return nil // whoever reads the record reports it
		}
	}
	return record.OperatorRules.Rows[schema.Allowed.String()]
}
