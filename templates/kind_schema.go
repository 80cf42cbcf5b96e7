package templates

import (
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/schema"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
)

// sameSchema compares two schemas apart from their regions, and from the
// allowed rows that the file has for the names that its regions list.
func sameSchema(base, ours string) bool {
	docs, ok := schema.ParseAll(base, ours)
	if !ok {
		return false
	}
	listed := docs[1].ListedNames()
	return sameButBlankLines(withoutRegions(docs[0], listed), withoutRegions(docs[1], listed))
}

func withoutRegions(doc *schema.Doc, listed map[string]bool) string {
	var edits []text.Edit
	for _, r := range doc.Regions {
		edits = append(edits, text.Edit{Start: r.Start, End: r.End})
	}
	for name := range listed {
		edits = append(edits, doc.RemoveRow(schema.Allowed, name)...)
	}
	return text.Splice(doc.Text, edits...)
}

func sameButBlankLines(a, b string) bool {
	lines := func(s string) []string {
		return slices.DeleteFunc(strings.Split(text.WithEOL(s, "\n"), "\n"), text.Blank)
	}
	return slices.Equal(lines(a), lines(b))
}
