package schema

import (
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/markdown"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
)

// Backfill returns the file with the template's deny fence: the template's
// whole section if it has no such fence, else the rows that it lacks.
func (d *Doc) Backfill(template *Doc) (raw string, changed bool) {
	if !template.Has(Denied) {
		return "", false
	}
	var edit text.Edit
	if fence := d.last(Denied); fence != nil {
		has := d.Lookup(Denied)
		var rows strings.Builder
		for _, r := range template.Rows(Denied) {
			if !has(r.Name) {
				rows.WriteString(fence.format(r.Name, r.Value))
			}
		}
		if rows.Len() == 0 {
			return "", false
		}
		edit = fence.appendRows(d, rows.String())
	} else {
		at := len(d.Text)
		if allowed := d.last(Allowed); allowed != nil {
			at = d.section(allowed, false).End
		}
		if template.denied.Load() == nil {
			template.denied.Store(new(template.denySection()))
		}
		edit = text.InsertBlock(d.Text, at, *template.denied.Load())
	}
	return d.Encoding.Encode(text.Splice(d.Text, edit)), true
}

// format writes a row, indented like its fence.
func (f *Fence) format(name, value string) string {
	if value != "" {
		name += "\t" + value
	}
	return strings.Repeat(" ", f.indent) + name + "\n"
}

func (f *Fence) appendRows(d *Doc, rows string) text.Edit {
	at := f.Body.Start
	if len(f.Rows) > 0 {
		at = f.Rows[len(f.Rows)-1].End
	}
	return text.InsertLines(d.Text, at, rows)
}

// denySection is the text that an account without a deny fence gains: the
// heading and prose of the template's fence, with every deny row in the exact
// form, and without any other fence or region that shares the section.
func (d *Doc) denySection() string {
	fence := d.last(Denied)
	span := d.section(fence, true)
	narrow := func(other Span) {
		if other.End <= fence.Start {
			span.Start = max(span.Start, other.End)
		} else if other.Start >= fence.End {
			span.End = min(span.End, other.Start)
		}
	}
	for _, f := range d.Fences {
		narrow(f.Span)
	}
	for _, r := range d.Regions {
		narrow(r.Span)
	}
	var out strings.Builder
	out.WriteString(d.Text[span.Start:fence.Start] + "```" + Denied.String() + "\n")
	for _, r := range d.Rows(Denied) {
		out.WriteString(new(Fence).format(r.Name, r.Value))
	}
	out.WriteString("```\n" + d.Text[fence.End:span.End])
	return strings.Trim(text.WithEOL(out.String(), "\n"), "\n") + "\n"
}

// section runs from the heading above a fence to the next heading. Unless
// anyLevel is set, deeper headings belong to it.
func (d *Doc) section(fence *Fence, anyLevel bool) Span {
	span, level := Span{0, len(d.Text)}, 0
	var above markdown.Line
	for sc := markdown.Scan(d.Text); sc.Next(); above = sc.Line {
		found, start := sc.HeadingBelow(above)
		switch {
		case found == 0 || d.inRegion(start):
		case start < fence.Start:
			span.Start, level = start, found
		case anyLevel || level <= 1 || found <= level:
			span.End = d.outsideComment(start)
			return span
		}
	}
	return span
}

// outsideComment steps back over one-line comments directly above a heading:
// they may open somebody else's generated block.
func (d *Doc) outsideComment(at int) int {
	for start := at; start > 0; {
		end := start
		start = strings.LastIndexByte(d.Text[:end-1], '\n') + 1
		line := strings.ToLower(text.Trim(d.Text[start:end]))
		opens := strings.HasPrefix(line, "<!--") && (strings.Contains(line, "start") || strings.Contains(line, "begin"))
		if opens && strings.HasSuffix(line, "-->") {
			at = start
		} else if line != "" {
			break
		}
	}
	return at
}

func (d *Doc) inRegion(offset int) bool {
	for _, r := range d.Regions {
		if offset >= r.Start && offset < r.End {
			return true
		}
	}
	return false
}
