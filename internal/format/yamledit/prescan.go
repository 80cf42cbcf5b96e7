package yamledit

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
)

// maskBase starts the private-use characters that stand for stray bytes.
const maskBase = 0x10FE00

// mask puts one private-use character for each byte that is not UTF-8, so that
// a comment saved in Latin-1 parses and every column stays where it was.
func mask(src string) (string, error) {
	var edits []text.Edit
	for i, r := range src {
		cause := ""
		switch {
		case r >= ' ' && r < 0x7F, r == '\n', r == '\r', r == '\t':
		case r == 0x85, r == 0x2028, r == 0x2029:
			cause = "ends the line for some YAML readers and not for others"
		case r < 0xA0, r == 0xFEFF, r == 0xFFFE, r == 0xFFFF:
			cause = "is an invisible character that YAML does not allow"
		case r == utf8.RuneError && !strings.HasPrefix(src[i:], "\uFFFD"):
			edits = append(edits, text.Edit{Start: i, End: i + 1, Text: string(maskBase + rune(src[i]))})
		}
		if cause != "" {
			return "", &text.Error{Line: text.LineAt(src, i), Cause: fmt.Sprintf("%U %s", r, cause), Cure: "delete it"}
		}
	}
	return text.Splice(src, edits...), nil
}

func unmask(s string) string {
	var out strings.Builder
	for _, r := range s {
		if r >= maskBase+0x80 && r <= maskBase+0xFF {
			out.WriteByte(byte(r - maskBase))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// tooManyNodesAt returns the line by which the text plainly has too many nodes, or 0.
// The parser cannot be stopped at a count, and would spend seconds and gigabytes
// on such a file first. This counts low: what it misses is counted after parsing.
func tooManyNodesAt(src string) int {
	if len(src) < maxNodes {
		return 0
	}
	var c nodeCounter
	scalarUnder := -1 // the indentation that a block scalar's lines exceed
	no := 0
	for line := range strings.Lines(src) {
		no++
		indent, rest := text.Indent(strings.TrimRight(line, " \t\r\n"))
		if rest == "" || scalarUnder >= 0 && indent > scalarUnder {
			continue
		}
		scalarUnder = -1
		if c.line(rest) {
			scalarUnder = indent
		}
		if c.nodes > maxNodes {
			return no
		}
	}
	return 0
}

type nodeCounter struct {
	nodes, flow int
	quote       byte
}

// line counts a line's nodes and reports whether it opens a block scalar.
func (c *nodeCounter) line(s string) bool {
	inPlain := false
	for i := 0; i < len(s); i++ {
		ch, spaced := s[i], i+1 == len(s) || s[i+1] == ' '
		switch {
		case c.quote == '"' && ch == '\\':
			i++
		case c.quote != 0:
			if ch == c.quote {
				c.quote = 0
			}
		case ch == ' ' || ch == '\t':
		case ch == '#' && (i == 0 || s[i-1] == ' ' || s[i-1] == '\t'):
			return false
		case ch == ':' && spaced, c.flow > 0 && ch == ',':
			c.nodes++
			if c.flow == 0 {
				c.nodes++
			}
			inPlain = false
		case c.flow > 0 && (ch == ']' || ch == '}'):
			c.flow--
		case inPlain:
		case ch == '&' || ch == '!':
			for i+1 < len(s) && !strings.ContainsRune(" \t,]}", rune(s[i+1])) {
				i++
			}
		case ch == '"' || ch == '\'':
			c.quote = ch
		case ch == '[' || ch == '{':
			c.flow++
		case (ch == '-' || ch == '?') && spaced:
			c.nodes++
		case ch == '|' || ch == '>':
			return true
		default:
			inPlain = true
		}
	}
	return false
}

// asVersion11 rewrites a leading "%YAML 1.2" for the library, which reads YAML
// 1.2 but accepts only the directive for 1.1. Every offset stays.
func asVersion11(src string) string {
	at := 0
	for line := range strings.Lines(src) {
		switch words := strings.Fields(line); {
		case len(words) > 1 && words[0] == "%YAML" && words[1] == "1.2":
			return src[:at] + strings.Replace(src[at:], "1.2", "1.1", 1)
		case len(words) > 0 && words[0][0] != '#' && line[0] != '%':
			return src
		}
		at += len(line)
	}
	return src
}
