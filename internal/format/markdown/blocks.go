package markdown

import (
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
)

// Blocks walks Markdown line by line and tracks CommonMark's block structure.
// Scanner is for files whose fences older scripts read too, and is laxer.
//
// It departs from CommonMark in two ways, to read a file as its author does: a
// no-break space is a space, and Markdown directly below an HTML tag is Markdown.
type Blocks struct {
	Line           // its Kind is not set
	Nested    bool // the line continues a list item or quote that began above
	Literal   bool // it is code or a comment
	Paragraph bool // a paragraph is open, which a line of text would continue

	src        string
	containers []int // for a list item, the indentation of its content; 0 for a quote
	emptyItem  bool  // the innermost item has no content yet
	belowTag   bool  // there has been no blank line since an HTML tag
	fence      Block // open while it has a run
	closer     string
	opened     int // offset of the line that opened the comment that closer ends
}

// maxDepth bounds the work on one line.
const maxDepth = 32

// ScanBlocks starts before the first line of decoded text.
func ScanBlocks(s string) Blocks { return Blocks{src: s} }

// Next moves to the next line and reports whether there is one.
func (b *Blocks) Next() bool {
	if !b.advance(b.src) {
		return false
	}
	rest, matched := plainSpaces(b.Text), 0
	for ; matched < len(b.containers); matched++ {
		indent, content := text.Indent(rest)
		if width := b.containers[matched]; width == 0 && indent < CodeIndent && strings.HasPrefix(content, ">") {
			rest = strings.TrimPrefix(content[1:], " ")
		} else if width > 0 && content != "" && indent >= width {
			rest = rest[width:]
		} else if width == 0 || content != "" || b.emptyItem && matched == len(b.containers)-1 {
			break
		}
	}
	b.Nested, b.emptyItem = matched > 0, false
	b.Literal = matched == len(b.containers) && (b.fence.run > 0 || b.closer != "")
	switch indent, content := text.Indent(rest); {
	case !b.Literal:
		b.fence.run, b.closer = 0, ""
		b.start(rest, matched)
	case b.closer != "":
		b.closeHTML(content)
	case indent < CodeIndent && b.fence.closedBy(content):
		b.fence.run = 0
	}
	return true
}

// start reads what begins on a line, after the markers of the containers that go on.
func (b *Blocks) start(rest string, matched int) {
	for paragraph := b.Paragraph; ; paragraph = false {
		indent, content := text.Indent(rest)
		interrupts := paragraph && matched == len(b.containers)
		width := -1 // of a container that opens here
		b.Paragraph = false
		switch {
		case content == "":
			b.belowTag = false
		case indent >= CodeIndent:
			b.Paragraph, b.Literal = paragraph, !paragraph
		case content[0] >= 'A' && content[0] <= 'Z' || matched == maxDepth:
			b.Paragraph = true
		case content[0] == '>':
			width, rest = 0, strings.TrimPrefix(content[1:], " ")
		case content[0] == '<':
			b.Paragraph = !b.startHTML(content, paragraph)
		case isRule(content, interrupts), headingLevel(content) > 0:
		default:
			if run, _ := fenceRun(content); run > 0 {
				b.fence, b.Literal = Block{No: b.No, char: content[0], run: run}, true
			} else if n := itemWidth(content, interrupts); n > 0 {
				width, rest = indent+n, content[min(n, len(content)):]
				b.emptyItem = text.Blank(rest)
			} else {
				b.Paragraph = true
			}
		}
		if b.Paragraph && paragraph { // its containers go on, with their markers or without
			b.Nested = len(b.containers) > 0
			return
		}
		b.containers = b.containers[:matched]
		if width < 0 {
			return
		}
		b.containers, matched = append(b.containers, width), matched+1
	}
}

// Err reports a code block at the margin that is still open after the last line.
func (b *Blocks) Err() error {
	if b.fence.run > 0 && b.InLiteral() {
		return b.fence.Unclosed()
	}
	return nil
}

// InLiteral reports whether a line at the margin, put below this one, would be
// in a code block or a comment.
func (b *Blocks) InLiteral() bool {
	return (b.fence.run > 0 || b.closer != "") && len(b.containers) == 0
}

// OpenComment returns the offset of a comment at the margin that has not ended.
func (b *Blocks) OpenComment() (offset int, open bool) {
	return b.opened, b.closer != "" && b.InLiteral()
}

// plainSpaces turns tabs and no-break spaces into spaces.
func plainSpaces(line string) string {
	if strings.IndexByte(line, '\t') < 0 && !strings.Contains(line, "\u00a0") {
		return line
	}
	var out strings.Builder
	for part := range strings.SplitAfterSeq(strings.ReplaceAll(line, "\u00a0", " "), "\t") {
		part, tab := strings.CutSuffix(part, "\t")
		out.WriteString(part)
		if tab {
			out.WriteString("    "[out.Len()%CodeIndent:])
		}
	}
	return out.String()
}

// isRule reports a thematic break, or below a paragraph a heading's underline.
func isRule(s string, belowParagraph bool) bool {
	switch c := s[:1]; {
	case belowParagraph && (c == "=" || c == "-") && text.Blank(strings.TrimLeft(s, c)):
		return true
	case c != "-" && c != "*" && c != "_":
		return false
	}
	for i := range len(s) {
		if s[i] != s[0] && s[i] != ' ' {
			return false
		}
	}
	return strings.Count(s, s[:1]) >= 3
}

// itemWidth is the width of a list marker with the spaces up to its content, or 0.
func itemWidth(s string, interruptsParagraph bool) int {
	n := 0
	for n < min(9, len(s)-1) && s[n] >= '0' && s[n] <= '9' {
		n++
	}
	markers := "-*+"
	if n > 0 {
		markers = ".)"
	}
	spaces, content := text.Indent(s[n+1:])
	switch {
	case strings.IndexByte(markers, s[n]) < 0, spaces == 0 && content != "":
		return 0
	case interruptsParagraph && (content == "" || n > 0 && strings.TrimLeft(s[:n], "0") != "1"):
		return 0
	case content == "" || spaces > CodeIndent:
		spaces = 1
	}
	return n + 1 + spaces
}

// The elements that start an HTML block even in a paragraph, and those that hold no Markdown.
const (
	blockTags = " address article aside base basefont blockquote body caption center col colgroup dd details dialog dir div dl dt" +
		" fieldset figcaption figure footer form frame frameset h1 h2 h3 h4 h5 h6 head header hr html iframe legend li link main menu" +
		" menuitem nav noframes ol optgroup option p param search section summary table tbody td tfoot th thead title tr track ul "
	literalTags = " pre script style textarea "
)

// startHTML reports whether a line that starts with < is a block of HTML.
func (b *Blocks) startHTML(s string, inParagraph bool) bool {
	tag := strings.TrimPrefix(s[1:], "/")
	name := strings.ToLower(tag[:strings.IndexAny(tag+" ", " />")])
	switch {
	case strings.HasPrefix(s, "<!--"):
		b.closer = "-->"
	case strings.Contains(literalTags, " "+name+" ") && s[1] != '/':
		b.closer = "</" + name + ">"
	default:
		isName := name != "" && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-") == ""
		alone := isName && strings.IndexByte(s, '>') == len(text.Trim(s))-1
		isBlock := strings.Contains(blockTags, " "+name+" ") || alone && (!inParagraph || b.belowTag)
		b.belowTag = b.belowTag || isBlock
		return isBlock
	}
	b.opened, b.Literal = b.Start, true
	b.closeHTML(s)
	return true
}

func (b *Blocks) closeHTML(s string) {
	if strings.Contains(strings.ToLower(s), b.closer) {
		b.closer = ""
	}
}
