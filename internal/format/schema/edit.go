package schema

import (
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
)

// ParseAll parses several schemas. It reports false if one is empty or does not parse.
func ParseAll(texts ...string) (docs []*Doc, ok bool) {
	for _, raw := range texts {
		doc, err := Parse(raw)
		if raw == "" || err != nil {
			return nil, false
		}
		docs = append(docs, doc)
	}
	return docs, true
}

// ListedNames returns the names that the regions list.
func (d *Doc) ListedNames() map[string]bool {
	names := map[string]bool{}
	for kind := range RegionKind(len(d.Regions)) {
		for _, e := range d.Listed(kind) {
			names[e.Name] = true
		}
	}
	return names
}

// SetRow returns the edits that replace or add the row of a name, outside the
// regions. It adds no row without a fence to hold it.
func (d *Doc) SetRow(kind FenceKind, name, value string) []text.Edit {
	return d.replaceRows(kind, name, strings.TrimSuffix(name+"\t"+value, "\t")+"\n")
}

// RemoveRow returns the edits that remove the rows of a name, outside the regions.
func (d *Doc) RemoveRow(kind FenceKind, name string) []text.Edit {
	return d.replaceRows(kind, name, "")
}

// replaceRows puts line in the place of a name's first row, and removes its other rows.
func (d *Doc) replaceRows(kind FenceKind, name, line string) (edits []text.Edit) {
	end := -1
	for _, f := range d.Fences {
		if !f.IsOwn(kind) {
			continue
		}
		end = f.Body.End
		for _, row := range f.Rows {
			if row.Name == name {
				edits = append(edits, text.Edit{Start: row.Start, End: row.End, Text: line})
				line = ""
			}
		}
	}
	if line != "" && end >= 0 {
		edits = append(edits, text.InsertLines(d.Text, end, line))
	}
	return edits
}
