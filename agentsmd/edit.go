package agentsmd

import (
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
)

// Entry is a routing line outside a file: a new one, or one that was taken out.
type Entry struct {
	Text string // with its continuation lines and line ends

	// Where it stood; all zero for a new line.
	Number int    // its line
	Above  string // the nearest line above that is not blank
	Gap    int    // the blank lines between the two
	Next   string // the name in the following routing line
	Mixed  bool   // the file had both LF and CRLF, so Text keeps its own
}

// NewEntry is the line for a specialist whose name passes CheckName.
func NewEntry(name, description string) Entry {
	description = strings.ReplaceAll(text.OneLine(strings.ToValidUTF8(description, "\ufffd")), "<!--", "&lt;!--")
	if description == "" {
		description = "(no description)"
	}
	return Entry{Text: linePrefix + name + lineSuffix + " " + description + "\n"}
}

// Entry returns Lines[i] with its place, so that Edit can put it back.
func (f *File) Entry(i int) Entry {
	line := f.Lines[i]
	e := Entry{Text: f.text[line.start:line.end], Number: line.Number, Mixed: f.mixed}
	for end := line.start; end > 0; e.Gap++ {
		start := strings.LastIndexByte(f.text[:end-1], '\n') + 1
		if above := strings.TrimRight(f.text[start:end], "\r\n"); !text.Blank(above) {
			e.Above = above
			break
		}
		end = start
	}
	if i+1 < len(f.Lines) {
		e.Next = f.Lines[i+1].Name
	}
	return e
}

// Edit returns the file without the lines at these indexes and with the
// entries. An entry goes back where it stood, if that place can still be found,
// and otherwise after the last routing line, or at the end.
func (f *File) Edit(remove []int, add []Entry) string {
	var edits []text.Edit
	for _, i := range remove {
		edits = append(edits, text.Edit{Start: f.Lines[i].start, End: f.Lines[i].end})
	}
	home := len(f.text)
	if n := len(f.Lines); n > 0 {
		home = f.Lines[n-1].end
	}
	var places *placeIndex
	inserts := map[int][]string{}
	for _, e := range add {
		at, lines := home, text.WithEOL(e.Text, text.EOL(f.text, home))
		if e.Number > 0 {
			if places == nil {
				places = f.indexPlaces()
			}
			// The file may have been converted while the line was out.
			if at = places.find(e, home); e.Mixed || f.mixed || !strings.Contains(f.text, "\n") {
				lines = e.Text
			}
		} else if len(f.Lines) == 0 && len(inserts[at]) == 0 {
			inserts[at] = append(inserts[at], f.gapAtEnd())
		}
		inserts[at] = append(inserts[at], lines)
	}
	unended := f.text != "" && !strings.HasSuffix(f.text, "\n") && (len(remove) == 0 || f.Lines[slices.Max(remove)].end < len(f.text))
	for at, parts := range inserts {
		var out strings.Builder
		eol := text.EOL(f.text, at)
		if at == len(f.text) && unended {
			out.WriteString(eol)
		}
		for i, part := range parts {
			out.WriteString(part)
			if last := i == len(parts)-1 && at == len(f.text); part != "" && !strings.HasSuffix(part, "\n") && !last {
				out.WriteString(eol)
			}
		}
		edits = append(edits, text.Edit{Start: at, End: at, Text: out.String()})
	}
	return f.encoding.Encode(text.Splice(f.text, edits...))
}

// gapAtEnd is the blank line that a first routing line needs above it, if any.
func (f *File) gapAtEnd() string {
	body := strings.TrimSuffix(f.text, "\n")
	if text.Blank(body[strings.LastIndexByte(body, '\n')+1:]) {
		return ""
	}
	return text.EOL(f.text, len(f.text))
}
