package markdown

import (
	"slices"
	"strings"
)

// List returns the items of the first such key, and whether the key is there. They may
// be parted by commas or spaces, or be a YAML list. "Bash(git diff:*)" is one item.
func (f Frontmatter) List(key string) (items []string, given bool) {
	at := slices.IndexFunc(f.Fields, func(field Field) bool { return strings.EqualFold(field.Key, key) })
	if at < 0 {
		return nil, false
	}
	for line := range strings.Lines(f.Fields[at].Raw) {
		line, _, _ = strings.Cut(line, " #")
		for _, item := range splitOutsideParentheses(line) {
			if strings.Trim(item, "-+|>~") != "" && item != "null" {
				items = append(items, item)
			}
		}
	}
	return items, true
}

func splitOutsideParentheses(line string) (items []string) {
	start, depth := 0, 0
	for i, r := range line + "\n" {
		switch {
		case r == '(':
			depth++
		case r == ')' && depth > 0:
			depth--
		case r == '\n' || depth == 0 && strings.ContainsRune(" \t\r,[]\"'", r):
			if i > start {
				items = append(items, line[start:i])
			}
			start = i + 1
		}
	}
	return items
}
