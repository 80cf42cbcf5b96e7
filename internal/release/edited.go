package release

import (
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/agentsmd"
	"github.com/sitedesk/sitedesk-account/internal/format/merge"
	"github.com/sitedesk/sitedesk-account/internal/format/schema"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/specialist"
)

// Edited lists the files in which the operator has changed a template's text.
// It returns nil if the account has no record by which to tell.
func (c Cache) Edited(d *plan.Draft) []string {
	b, err := ReadBases(d, c)
	d.Fail(err)
	if err != nil || b.Source == "" {
		return nil
	}
	edited := []string{}
	for _, key := range b.Keys() {
		path := Locate(d, key)
		if path == "" {
			continue
		}
		ours, _, err := d.Read(path)
		if err != nil || c.TextID(ours) == b.Files[key].Base || b.Outdated(key, ours) {
			continue
		}
		if !b.SameTemplateText(key, b.Get(key), ours) {
			edited = append(edited, path)
		}
	}
	d.Fail(b.Err)
	if b.Err != nil {
		return nil
	}
	slices.Sort(edited)
	return edited
}

// SameTemplateText compares a file with its base, apart from what reconcile writes in it.
func (b *Bases) SameTemplateText(key, base, ours string) bool {
	switch key {
	case layout.SchemaFile:
		base, ours = b.Backfilled.Apply(base, ours, base)
		docs, ok := ParseSchemas(key, base, ours)
		return ok && sameButBlankLines(withoutRegions(docs[0], docs[1]), withoutRegions(docs[1], docs[1]))
	case specialist.RoutingFile:
		return sameButBlankLines(withoutRoutingLines(base), withoutRoutingLines(ours))
	}
	return merge.Same(base, ours)
}

// withoutRegions also leaves out the allowed names that the regions of like list.
func withoutRegions(doc, like *schema.Doc) string {
	var edits []text.Edit
	for _, r := range doc.Regions {
		edits = append(edits, text.Edit{Start: r.Start, End: r.End})
	}
	for name := range listedNames(like) {
		edits = append(edits, setRow(doc, schema.Allowed, name, "", false)...)
	}
	return text.Splice(doc.Text, edits...)
}

func withoutRoutingLines(raw string) string {
	file, err := agentsmd.Parse(raw)
	if err != nil {
		return raw
	}
	all := make([]int, len(file.Lines))
	for i := range all {
		all[i] = i
	}
	rest, _, _ := text.Decode(file.Edit(all, nil))
	return rest
}

func sameButBlankLines(a, b string) bool {
	lines := func(s string) []string {
		return slices.DeleteFunc(strings.Split(text.WithEOL(s, "\n"), "\n"), text.Blank)
	}
	return slices.Equal(lines(a), lines(b))
}
