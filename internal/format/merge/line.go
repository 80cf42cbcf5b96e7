package merge

import (
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/markdown"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
)

// A line is compared by its text alone.
type line struct {
	text    string
	end     string // empty on a last line that has none
	no      int    // from 1, in the file that it was read from
	level   int    // of a heading, else 0
	fence   bool   // a placeholder for a whole fence
	arrived bool   // from the template, so it takes the line end of its new file
}

// A span is the lines [from, to) of one text.
type span struct{ from, to int }

func (s span) len() int               { return s.to - s.from }
func (s span) of(lines []line) []line { return lines[s.from:s.to] }

func (l line) blank() bool   { return text.Blank(l.text) }
func (l line) heading() bool { return l.level > 0 }

func cutLine(s string) (l line, rest string) {
	body, rest, _ := strings.Cut(s, "\n")
	body = strings.TrimRight(body, "\r")
	return line{text: body, end: s[len(body) : len(s)-len(rest)]}, rest
}

func split(s string) []line {
	lines := make([]line, 0, strings.Count(s, "\n")+1)
	for sc := markdown.Scan(s); sc.Next(); {
		l, _ := cutLine(s[sc.Start:sc.End])
		l.no = sc.No
		l.level, _ = sc.Heading()
		lines = append(lines, l)
	}
	return lines
}

// arriving returns a copy of lines of the template, marked as such.
func arriving(lines []line) []line {
	out := slices.Clone(lines)
	for i := range out {
		out[i].arrived = true
	}
	return out
}

// aboveBlanks moves an index up over the blank lines before it.
func aboveBlanks(lines []line, i int) int {
	for i > 0 && lines[i-1].blank() {
		i--
	}
	return i
}

// join writes lines out. One that arrived, or that is no longer the last, ends
// like the line above it; the first such ends in eol.
func join(lines []line, eol string) string {
	var out strings.Builder
	for i, l := range lines {
		out.WriteString(l.text)
		open := !strings.HasSuffix(l.end, "\n")
		switch {
		case open && i == len(lines)-1 && !l.arrived:
			out.WriteString(l.end)
		case open && i == len(lines)-1 && l.text != "":
		case open || l.arrived:
			out.WriteString(eol)
		default:
			eol = l.end
			out.WriteString(eol)
		}
	}
	return out.String()
}

// record writes a base that is part old and part new, and ends like the template.
// It is never empty, which would mean that there is none.
func record(lines []line, template string) string {
	s := strings.Join(texts(lines), "\n")
	if s == "" || strings.HasSuffix(s, "\n") || strings.HasSuffix(template, "\n") {
		s += "\n"
	}
	return s
}

func texts(lines []line) []string {
	var out []string
	for _, l := range lines {
		out = append(out, l.text)
	}
	return out
}

func equal(a, b []line) bool {
	return slices.EqualFunc(a, b, func(x, y line) bool { return x.text == y.text })
}

func hasWords(lines []line) bool {
	return slices.ContainsFunc(lines, func(l line) bool { return !l.blank() })
}
