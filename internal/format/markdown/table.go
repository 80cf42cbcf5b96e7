package markdown

import (
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
)

// Cell is a table cell without its padding.
type Cell struct {
	Text string
	At   int // offset in its line
}

// Replace is the edit to the cell's line that gives it another text.
func (c Cell) Replace(s string) text.Edit {
	return text.Edit{Start: c.At, End: c.At + len(c.Text), Text: s}
}

// Cells splits a table row at each pipe that is neither escaped nor in a code span.
func Cells(line string) (cells []Cell) {
	if !strings.Contains(line, "|") {
		return nil
	}
	from := 0
	cut := func(to int) {
		raw := line[from:to]
		if s := text.Trim(raw); s != "" || from > 0 && to < len(line) {
			cells = append(cells, Cell{s, from + strings.Index(raw, s)})
		}
		from = to + 1
	}
	for i := 0; i < len(line); i++ {
		switch line[i] {
		case '\\':
			i++
		case '`':
			i += 1 + strings.IndexByte(line[i+1:], '`')
		case '|':
			cut(i)
		}
	}
	cut(len(line))
	return cells
}
