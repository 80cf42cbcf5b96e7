// Package markdown reads the parts of Markdown that the tool needs: lines, code
// blocks, headings, table cells and frontmatter. It keeps offsets for splicing.
package markdown

import (
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
)

// Kind says where a line of Markdown stands.
type Kind uint8

// A line is outside code blocks, opens one, is inside one, or closes one.
const (
	Prose Kind = iota
	Open
	Code
	Close
)

// CodeIndent is the indentation from which Markdown shows a line as code.
const CodeIndent = 4

// Line is one line of decoded text.
type Line struct {
	Text       string // without its line end
	Start, End int    // offsets; End is past the line end
	No         int    // from 1
	Kind       Kind
}

// Block is a fenced code block.
type Block struct {
	Info   string // what follows the opening run, trimmed
	Indent int    // columns before the opening run
	No     int    // the opening line
	char   byte
	run    int
	nested bool // in a list item or indented code, so text at the margin ends it
}

// Scanner walks Markdown line by line and tracks fenced code blocks.
type Scanner struct {
	Line
	Block Block // the block that the line belongs to, unless it is Prose
	src   string
	open  bool
}

// Scan starts before the first line of decoded text.
func Scan(s string) Scanner { return Scanner{src: s} }

// Next moves to the next line and reports whether there is one.
func (sc *Scanner) Next() bool {
	if !sc.advance(sc.src) {
		return false
	}
	sc.Kind = sc.classify(sc.Text)
	return true
}

// advance makes l the line of src that follows it, if there is one.
func (l *Line) advance(src string) bool {
	if l.End == len(src) {
		return false
	}
	line, rest, _ := strings.Cut(src[l.End:], "\n")
	l.Text, l.Start, l.End, l.No = strings.TrimSuffix(line, "\r"), l.End, len(src)-len(rest), l.No+1
	return true
}

func (b Block) closedBy(s string) bool {
	run, info := fenceRun(s)
	return run >= b.run && s[0] == b.char && info == ""
}

func (sc *Scanner) classify(line string) Kind {
	indent, rest := text.Indent(line)
	if sc.open {
		if indent < sc.Block.Indent+CodeIndent && sc.Block.closedBy(rest) {
			sc.open = false
			return Close
		}
		if !sc.Block.nested || indent > 0 || text.Blank(rest) {
			return Code
		}
		sc.open = false
	}
	marker := listMarker(rest)
	rest = rest[marker:]
	run, info := fenceRun(rest)
	if run == 0 {
		return Prose
	}
	sc.open = true
	sc.Block = Block{
		Info: info, Indent: indent + marker, No: sc.No,
		char: rest[0], run: run, nested: marker > 0 || indent >= CodeIndent,
	}
	return Open
}

// Reopens returns the name on a Code line that looks like the start of another
// block and could not be quoted by this one: a sign of a lost closing line.
func (sc *Scanner) Reopens() string {
	indent, rest := text.Indent(sc.Text)
	if rest == "" || rest[0] != sc.Block.char || indent >= sc.Block.Indent+CodeIndent {
		return ""
	}
	if run, info := fenceRun(rest); run >= sc.Block.run {
		return info
	}
	return ""
}

// Err reports a code block that is still open after the last line.
func (sc *Scanner) Err() error {
	if sc.open && !sc.Block.nested {
		return sc.Block.Unclosed()
	}
	return nil
}

// Unclosed is the error for this block having no closing line.
func (b Block) Unclosed() error {
	run := strings.Repeat(string(b.char), min(b.run, 20))
	return &text.Error{
		Line:  b.No,
		Cause: "the fence that opens here is never closed",
		Cure:  "add a line of " + run + " after its last row",
	}
}

// Conflict returns an error if the line is a merge-conflict marker.
func (l *Line) Conflict() error {
	if word := strings.TrimSuffix(l.Text[:min(8, len(l.Text))], " "); word != "<<<<<<<" && word != ">>>>>>>" {
		return nil
	}
	return &text.Error{
		Line:  l.No,
		Cause: "this is a merge-conflict marker",
		Cure:  "keep one side of the conflict and delete the markers",
	}
}

// fenceRun measures the backticks or tildes that start s; 0 means no fence.
func fenceRun(s string) (run int, info string) {
	if len(s) < 3 || (s[0] != '`' && s[0] != '~') {
		return 0, ""
	}
	run = len(s) - len(strings.TrimLeft(s, s[:1]))
	if run < 3 || (s[0] == '`' && strings.IndexByte(s[run:], '`') >= 0) {
		return 0, ""
	}
	return run, text.Trim(s[run:])
}

// listMarker is the width of a leading "- " or "12. ", which a fence may follow.
func listMarker(s string) int {
	n := 0
	for n < len(s) && s[n] >= '0' && s[n] <= '9' {
		n++
	}
	if n+1 >= len(s) || s[n+1] != ' ' {
		return 0
	}
	bullet := n == 0 && (s[0] == '-' || s[0] == '*' || s[0] == '+')
	if !bullet && (n == 0 || (s[n] != '.' && s[n] != ')')) {
		return 0
	}
	return len(s) - len(strings.TrimLeft(s[n+1:], " "))
}
