package schema

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
)

// Outline is the fences and regions of a file, byte for byte and in order. It
// recognises files that differ only in plain prose, without parsing them.
type Outline []string

// Outline returns nil for a file that has more than plain prose around them.
func (d *Doc) Outline() Outline {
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
		outline = append(outline, d.slice(span))
	}
	if d.Encoding != (text.Encoding{}) || !outline.Matches(d.Text) {
		return nil
	}
	return outline
}

// Matches reports whether a file parses to the same fences and regions, at
// whatever lines. It says no to some that do.
func (o Outline) Matches(raw string) bool {
	if _, encoding, err := text.Decode(raw); err != nil || encoding != (text.Encoding{}) {
		return false
	}
	for _, part := range o {
		var found bool
		if raw, found = strings.CutPrefix(skipProse(raw), part); !found || !strings.HasSuffix(part, "\n") {
			return false
		}
	}
	return len(o) > 0 && skipProse(raw) == ""
}

// skipProse stops at the first line that might be a fence, a marker or a conflict.
func skipProse(s string) string {
	for s != "" {
		// A fence may follow indentation and a list marker.
		line := s
		for line != "" && (line[0] == '\t' || (line[0] >= ' ' && line[0] <= '9')) {
			line = line[1:]
		}
		switch line[:min(len(line), 3)] {
		case "```", "~~~", "<!-", "<<<", ">>>":
			return s
		}
		_, s, _ = strings.Cut(line, "\n")
	}
	return s
}
