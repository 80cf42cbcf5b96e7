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

// Line is a routing line with its indented continuation lines.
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
	Lines []Line // in file order, without those in code blocks

	text     string
	encoding text.Encoding
	mixed    bool // it has both LF and CRLF
}

// Parse reads a file. It refuses, with the line, one that is ambiguous: a code
// block that never closes, or merge-conflict markers.
func Parse(src string) (*File, error) {
	s, encoding, err := text.Decode(src)
	if err != nil {
		return nil, err
	}
	f := &File{Lines: make([]Line, 0, 12), text: s, encoding: encoding, mixed: strings.Contains(s, "\r\n") && strings.Count(s, "\r\n") < strings.Count(s, "\n")}
	inItem := false
	sc := markdown.Scan(s)
	for sc.Next() {
		if sc.Kind == markdown.Prose {
			if name, exact := routed(sc.Text); name != "" {
				f.Lines = append(f.Lines, Line{name, sc.No, exact && encoding.ByteReadable(sc.Start), sc.Start, sc.End})
				inItem = true
				continue
			}
			if err := sc.Conflict(); err != nil {
				return nil, err
			}
		}
		if inItem && !text.Blank(sc.Text) {
			// A code block that opened in the item belongs to it to its end.
			if inItem = indented(sc.Text) || sc.Kind == markdown.Code || sc.Kind == markdown.Close; inItem {
				f.Lines[len(f.Lines)-1].end = sc.End
			}
		}
	}
	if err := sc.Err(); err != nil {
		return nil, err
	}
	return f, nil
}

const linePrefix, lineSuffix = "- **specialists:", "**:"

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
		if rest, ok = strings.CutPrefix(line, "**specialists:"); !ok {
			if rest, ok = strings.CutPrefix(line, "__specialists:"); !ok {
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

func indented(line string) bool { return line != "" && (line[0] == ' ' || line[0] == '\t') }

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
