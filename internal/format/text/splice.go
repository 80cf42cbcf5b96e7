package text

import (
	"cmp"
	"slices"
	"strings"
)

// Edit replaces the bytes from Start up to End with Text.
type Edit struct {
	Start, End int
	Text       string
}

// Splice applies edits that do not overlap. Insertions at one offset keep
// their order, and come before a replacement that starts there.
func Splice(s string, edits ...Edit) string {
	if len(edits) == 0 {
		return s
	}
	edits = slices.Clone(edits)
	slices.SortStableFunc(edits, func(a, b Edit) int {
		return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.End, b.End))
	})
	size := len(s)
	for _, e := range edits {
		size += len(e.Text)
	}
	var out strings.Builder
	out.Grow(size)
	at := 0
	for _, e := range edits {
		out.WriteString(s[at:e.Start])
		out.WriteString(e.Text)
		at = e.End
	}
	out.WriteString(s[at:])
	return out.String()
}

// EOL is the line end for text inserted at an offset: that of the line before
// it, else the file's first, else LF. A file with mixed ends stays locally even.
func EOL(s string, offset int) string {
	i := strings.LastIndexByte(s[:offset], '\n')
	if i < 0 {
		i = strings.IndexByte(s, '\n')
	}
	if i > 0 && s[i-1] == '\r' {
		return "\r\n"
	}
	return "\n"
}

// WithEOL gives every line of s this line end.
func WithEOL(s, eol string) string {
	return strings.ReplaceAll(strings.ReplaceAll(s, "\r\n", "\n"), "\n", eol)
}

// InsertLines is the edit that puts whole lines at the start of a line or at
// the end of s, in the line ends used there.
func InsertLines(s string, offset int, lines string) Edit {
	if offset > 0 && s[offset-1] != '\n' {
		lines = "\n" + lines
	}
	return Edit{offset, offset, WithEOL(lines, EOL(s, offset))}
}

// InsertBlock is InsertLines with a blank line between the new lines and any
// text on either side.
func InsertBlock(s string, offset int, lines string) Edit {
	before := strings.TrimSuffix(s[:offset], "\n")
	if !Blank(before[strings.LastIndexByte(before, '\n')+1:]) {
		lines = "\n" + lines
	}
	if next, _, _ := strings.Cut(s[offset:], "\n"); !Blank(next) {
		lines += "\n"
	}
	return InsertLines(s, offset, lines)
}

// LineAt is the number, from 1, of the line that holds an offset.
func LineAt(s string, offset int) int {
	return 1 + strings.Count(s[:min(offset, len(s))], "\n")
}

// Blank reports whether a line holds only white space.
func Blank(line string) bool { return Trim(line) == "" }

// Trim removes white space at both ends, no-break spaces included.
func Trim(s string) string { return strings.TrimSpace(s) }

// Indent returns the columns of a line's indentation, and the rest of it.
func Indent(line string) (columns int, rest string) {
	const tabStop = 4
	for i := range len(line) {
		switch line[i] {
		case ' ':
			columns++
		case '\t':
			columns += tabStop - columns%tabStop
		default:
			return columns, line[i:]
		}
	}
	return columns, ""
}
