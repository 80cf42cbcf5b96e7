package agentsmd

import (
	"maps"
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/markdown"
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
	description = markdown.EscapeImports(description)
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
	inserts := f.place(add)
	gone := map[int]int{} // the end of each removed line, by its start
	for _, i := range remove {
		gone[f.Lines[i].start] = f.Lines[i].end
	}
	stops := slices.Concat(slices.Collect(maps.Keys(inserts)), slices.Collect(maps.Keys(gone)))
	slices.Sort(stops)
	stops = slices.Compact(stops)
	var out strings.Builder
	done := 0
	for i, at := range stops {
		eol := text.EOL(f.text, at)
		write := func(s string) {
			if s != "" && out.Len() > 0 && !strings.HasSuffix(out.String(), "\n") {
				out.WriteString(eol)
			}
			out.WriteString(s)
		}
		write(f.text[done:at])
		for _, part := range inserts[at] {
			write(part)
		}
		done = max(at, gone[at])
		next := len(f.text)
		if i+1 < len(stops) {
			next = stops[i+1]
		}
		write(separator(out.String(), f.text[done:next], eol))
		write(f.text[done:next])
		done = next
	}
	return f.encoding.Encode(out.String() + f.text[done:])
}

// place returns the text to insert at each offset.
func (f *File) place(add []Entry) map[int][]string {
	home := f.tail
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
			at = places.find(e, home)
			if e.Mixed || f.mixed || !strings.Contains(f.text, "\n") {
				lines = e.Text
			}
		} else if len(f.Lines) == 0 && len(inserts[at]) == 0 {
			inserts[at] = append(inserts[at], f.gapAbove(at))
		}
		inserts[at] = append(inserts[at], lines)
	}
	return inserts
}

// separator is what must stand between two texts that an edit brings together,
// so that the second does not continue a list item. Mostly that is nothing.
func separator(above, below, eol string) string {
	next := strings.TrimLeft(below, " \t\r\n")
	if next == "" || strings.HasPrefix(strings.TrimLeft(below, "\r\n"), linePrefix) {
		return ""
	}
	if above != "" && !strings.HasSuffix(above, "\n") {
		above += eol
	}
	line, _, _ := strings.Cut(next, "\n")
	below = below[:len(below)-len(next)+len(line)]
	for _, between := range [...]string{"", eol} {
		b := markdown.ScanBlocks(above + between + below)
		nested := false
		for b.Next() {
			nested = b.Nested
		}
		if !nested {
			return between
		}
	}
	return "<!-- -->" + eol // indented text: only a block at the margin ends the item
}

// gapAbove is the blank line that a first routing line needs above it, if any.
func (f *File) gapAbove(at int) string {
	above := strings.TrimSuffix(f.text[:at], "\n")
	if text.Blank(above[strings.LastIndexByte(above, '\n')+1:]) {
		return ""
	}
	return text.EOL(f.text, at)
}
