package placeholder

import (
	"strings"
	"unicode"

	"github.com/sitedesk/sitedesk-account/internal/format/markdown"
)

func (t *Template) parseMarkdown() error {
	front := markdown.ReadFrontmatter(t.text)
	if !front.Closed {
		front = markdown.Frontmatter{}
	}
	if err := t.parseFrontmatter(front); err != nil {
		return err
	}
	for i, use := range t.Uses {
		if use.at >= front.End {
			t.parseProse(i)
		}
	}
	return nil
}

// parseProse chooses the escapes of a placeholder by what stands before it in its line.
func (t *Template) parseProse(i int) {
	use := t.Uses[i]
	lineStart := strings.LastIndexByte(t.text[:use.at], '\n') + 1
	before := t.text[lineStart:use.at]
	for earlier := i - 1; earlier >= 0 && t.Uses[earlier].at >= lineStart; earlier-- {
		before = strings.Replace(before, t.Uses[earlier].Word, "", 1) // That value may be empty.
	}
	startsBlock := !strings.ContainsFunc(before, unicode.IsLetter)
	inTable := strings.HasPrefix(strings.TrimSpace(before), "|")

	// The template's own @ before a value would import a file that the customer names.
	if markdown.StartsImport(t.text[lineStart:use.at+1], use.at-lineStart-1) {
		t.parts = append(t.parts, part{use.at - 1, use.at, func([]string) (string, error) { return `\@`, nil }})
	}
	t.escapeUse(i, func(value string) string {
		value = markdown.EscapeInline(value)
		if inTable {
			value = strings.ReplaceAll(value, "|", `\|`)
		}
		if startsBlock {
			value = markdown.EscapeLineStart(value)
		}
		return value
	})
}
