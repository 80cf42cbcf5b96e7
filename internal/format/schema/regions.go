package schema

import (
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/markdown"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
)

// Listings is the wanted content of each region; nil leaves one as it is.
type Listings [regionKinds]*Listing

// MergeRegions returns the file with its regions rewritten and the allowed
// fence brought in step with them. The Doc must have passed Check.
func (d *Doc) MergeRegions(want Listings, template *Doc) (raw string, changed bool) {
	var edits []text.Edit
	var missing []string
	var before []Entry
	for k, listing := range want {
		kind, region := RegionKind(k), d.Regions[k]
		switch {
		case listing == nil:
		case region.Line == 0 && listing.body != "":
			missing = append(missing, kind.marker("start")+"\n"+listing.body+kind.marker("end")+"\n")
		case !sameLines(d.slice(region.Body), listing.body):
			before = append(before, d.Listed(kind)...)
			body := text.WithEOL(listing.body, text.EOL(d.Text, region.Body.Start))
			edits = append(edits, text.Edit{Start: region.Body.Start, End: region.Body.End, Text: body})
		}
	}
	if len(missing) > 0 {
		edits = append(edits, text.InsertBlock(d.Text, d.regionsEnd(), strings.Join(missing, "\n")))
	}
	edits = append(edits, d.allow(want)...)
	edits = append(edits, d.disallow(before, want, template)...)
	if len(edits) == 0 {
		return "", false
	}
	return d.Encoding.Encode(text.Splice(d.Text, edits...)), true
}

// sameLines ignores what a formatter does to a table or around a fence, so
// that it and this tool do not undo each other's work for ever.
func sameLines(have, want string) bool {
	return have == want || unformatted(have) == unformatted(want)
}

func unformatted(body string) string {
	var out strings.Builder
	for line := range strings.Lines(body) {
		line = text.Trim(line)
		if cells := markdown.Cells(line); len(cells) > 1 && line[0] == '|' && strings.HasSuffix(line, "|") {
			line = ""
			for _, c := range cells {
				line += c.Text + "|"
			}
			if strings.Trim(line, "-:|") == "" {
				continue
			}
		}
		if line != "" {
			out.WriteString(line + "\n")
		}
	}
	return out.String()
}

// regionsEnd is where a missing region goes: after the last one, else at the end.
func (d *Doc) regionsEnd() int {
	end := 0
	for _, r := range d.Regions {
		end = max(end, r.End)
	}
	if end == 0 {
		return len(d.Text)
	}
	return end
}

// allow adds the listed names to the allowed fence. An absent or empty fence
// denies nothing, so a first name in it would lock agents out of all others.
func (d *Doc) allow(want Listings) []text.Edit {
	if len(d.Rows(Allowed)) == 0 {
		return nil
	}
	fence, has := d.last(Allowed), d.Lookup(Allowed)
	var rows strings.Builder
	for _, listing := range want {
		if listing == nil {
			continue
		}
		for _, e := range listing.entries {
			if !has(e.Name) {
				rows.WriteString(fence.format(e.Name, ""))
			}
		}
	}
	if rows.Len() == 0 {
		return nil
	}
	return []text.Edit{fence.appendRows(d, rows.String())}
}

// disallow takes out the names that a region listed before, none lists now,
// and the template does not have.
func (d *Doc) disallow(before []Entry, want Listings, template *Doc) []text.Edit {
	if len(before) == 0 {
		return nil
	}
	gone := make(map[string]bool, len(before))
	for _, e := range before {
		gone[e.Name] = true
	}
	for k, listing := range want {
		if listing == nil {
			listing = &Listing{entries: d.Listed(RegionKind(k))}
		}
		for _, e := range listing.entries {
			delete(gone, e.Name)
		}
	}
	for _, r := range template.Rows(Allowed) {
		delete(gone, r.Name)
	}
	var edits []text.Edit
	for _, r := range d.Rows(Allowed) {
		if gone[r.Name] {
			edits = append(edits, text.Edit{Start: r.Start, End: r.End})
		}
	}
	return edits
}
