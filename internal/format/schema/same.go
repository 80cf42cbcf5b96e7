package schema

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
)

// Outline is the fences and regions of a file, byte for byte and in order. It
// recognises files that differ only in plain prose, without parsing them.
type Outline struct {
	parts []string
	start string // the file up to the end of the last part, which most files share
}

// Outline returns nil for a file that has more than plain prose around them.
func (d *Doc) Outline() *Outline {
	var spans []Span
	for _, f := range d.Fences {
		if !f.InRegion {
			spans = append(spans, f.Span)
		}
	}
	for _, r := range d.Regions {
		if r.Line > 0 {
			spans = append(spans, r.Span)
		}
	}
	slices.SortFunc(spans, func(a, b Span) int { return cmp.Compare(a.Start, b.Start) })
	var outline Outline
	for _, span := range spans {
		outline.parts = append(outline.parts, d.slice(span))
	}
	if len(spans) == 0 || d.Encoding != (text.Encoding{}) || !outline.matchesParts(d.Text) {
		return nil
	}
	outline.start = d.Text[:spans[len(spans)-1].End]
	return &outline
}

// Matches reports whether a file parses to the same fences and regions, at
// whatever lines. It says no to some that do.
func (o *Outline) Matches(raw string) bool {
	if rest, found := strings.CutPrefix(raw, o.start); found {
		return len(skipProse(rest)) == 0
	}
	return o.matchesParts(raw)
}

func (o *Outline) matchesParts(raw string) bool {
	if !text.DecodesAsIs(raw) {
		return false
	}
	for _, part := range o.parts {
		var found bool
		raw, found = strings.CutPrefix(skipProse(raw), part)
		if !found || !strings.HasSuffix(part, "\n") {
			return false
		}
	}
	return len(skipProse(raw)) == 0
}

// skipProse stops at the first line that might be a fence, a marker or a conflict.
func skipProse(s string) string {
	for len(s) > 0 {
		// A fence may follow indentation and a list marker.
		line := s
		for len(line) > 0 && (line[0] == '\t' || (line[0] >= ' ' && line[0] <= '9')) {
			line = line[1:]
		}
		switch line[:min(len(line), 3)] {
		case "```", "~~~", "<!-", "<<<", ">>>":
			return s
		}
		end := strings.IndexByte(line, '\n')
		if end < 0 {
			return ""
		}
		s = line[end+1:]
	}
	return s
}
