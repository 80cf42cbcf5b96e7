package markdown

import (
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
)

// Heading returns the level and title of a line such as "## Title", else 0.
func (l *Line) Heading() (level int, title string) {
	indent, rest := text.Indent(l.Text)
	level = headingLevel(rest)
	if level == 0 || l.Kind != Prose || indent >= CodeIndent {
		return 0, ""
	}
	return level, text.Trim(rest[level:])
}

func headingLevel(s string) int {
	title := strings.TrimLeft(s, "#")
	if level := len(s) - len(title); level <= 6 && (title == "" || title[0] == ' ' || title[0] == '\t') {
		return level
	}
	return 0
}

// HeadingBelow also reads a line of === or --- that underlines the one above.
// It returns the heading's level, or 0, and the offset at which it starts.
func (l *Line) HeadingBelow(above Line) (level, start int) {
	if level, _ := l.Heading(); level > 0 {
		return level, l.Start
	}
	indent, rule := text.Indent(l.Text)
	rule = text.Trim(rule)
	if l.Kind != Prose || indent >= CodeIndent || len(rule) < 3 ||
		above.Kind != Prose || text.Blank(above.Text) || strings.ContainsAny(above.Text[:1], "#-*+|<> \t") || strings.Trim(rule, rule[:1]) != "" {
		return 0, 0
	}
	return strings.IndexByte("=-", rule[0]) + 1, above.Start
}
