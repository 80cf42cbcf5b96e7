// Package agentsmd reads and edits the routing lines of an admin agent's
// AGENTS.md, such as
//
//   - **specialists:bookkeeper**: Keeps the ledger.
//
// It does no I/O. Strings hold a file's bytes as they were saved, and an edit
// keeps every other byte, the encoding and the line ends.
package agentsmd

import (
	"strings"
	"unicode"

	"github.com/sitedesk/sitedesk-account/internal/format/markdown"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
)

// linePrefix and lineSuffix stand around the name of the specialist in a routing line.
const (
	linePrefix = "- **specialists:"
	lineSuffix = "**:"
)

// Line is a routing line: a list item at the margin, with all that CommonMark
// counts as a part of it.
type Line struct {
	Name   string // of the specialist
	Number int    // from 1
	// Exact is false for a form that a reader matching `^- \*\*specialists:`
	// byte by byte would miss, such as a * bullet or UTF-16.
	Exact bool

	start, end int
}

// File is a parsed AGENTS.md.
type File struct {
	Lines []Line // in file order, without those in code blocks and comments

	text     string
	encoding text.Encoding
	tail     int  // where a first routing line goes: the end, or above a comment that never closes
	mixed    bool // it has both LF and CRLF
}

// Parse reads a file. It refuses, with the line, one that is ambiguous: a code
// block that never closes, or merge-conflict markers.
func Parse(src string) (*File, error) {
	s, encoding, err := text.Decode(src)
	if err != nil {
		return nil, err
	}
	f := &File{
		Lines:    make([]Line, 0, 12),
		text:     s,
		encoding: encoding,
		mixed:    strings.Contains(s, "\r\n") && strings.Count(s, "\r\n") < strings.Count(s, "\n"),
	}
	inItem := false
	b := markdown.ScanBlocks(s)
	for b.Next() {
		inItem = inItem && b.Nested
		if inItem && !text.Blank(b.Text) {
			f.Lines[len(f.Lines)-1].end = b.End
		}
		if b.Literal {
			continue
		}
		if name, exact := routed(b.Text); name != "" {
			f.Lines, inItem = append(f.Lines, Line{name, b.No, exact && encoding.ByteReadable(b.Start), b.Start, b.End}), true
		} else if err := b.Conflict(); err != nil {
			return nil, err
		}
	}
	if err := b.Err(); err != nil {
		return nil, err
	}
	f.tail = len(s)
	if at, open := b.OpenComment(); open {
		f.tail = at
	}
	return f, nil
}

// routed returns the name that a line routes to, or "". Besides the exact form
// it reads what formatters make of it: another bullet, wider spacing, __ for
// **, and escapes in the name.
func routed(line string) (name string, exact bool) {
	rest, exact := strings.CutPrefix(line, linePrefix)
	closer := lineSuffix
	if !exact {
		if len(line) < len(linePrefix) || strings.IndexByte("-*+", line[0]) < 0 || !spaced(line[1:]) {
			return "", false
		}
		var ok bool
		line = strings.TrimLeftFunc(line[1:], unicode.IsSpace)
		rest, ok = strings.CutPrefix(line, "**specialists:")
		if !ok {
			rest, ok = strings.CutPrefix(line, "__specialists:")
			if !ok {
				return "", false
			}
			closer = "__:"
		}
	}
	name, _, closed := strings.Cut(rest, closer)
	if !closed {
		return "", false
	}
	if strings.IndexByte(name, '\\') >= 0 {
		return strings.ReplaceAll(name, `\`, ""), false
	}
	return name, exact
}

// spaced takes a no-break space too, which text pasted from a page brings along.
func spaced(s string) bool { return strings.IndexFunc(s, unicode.IsSpace) == 0 }

// CheckName says why a name cannot stand in a routing line, or returns nil.
func CheckName(name string) error {
	var cause string
	switch {
	case name == "":
		cause = "its name is empty"
	case text.HasControl(name):
		cause = "its name holds a control character or bytes that are not UTF-8"
	case strings.ContainsAny(name, `/\`):
		cause = "its name holds a slash or a backslash"
	case strings.Contains(name, lineSuffix):
		cause = "its name holds " + lineSuffix
	default:
		return nil
	}
	return &text.Error{Cause: cause + ", so no routing line can name it", Cure: "rename it"}
}
