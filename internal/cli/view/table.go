package view

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

const columnGap = 2

// Table prints a header and rows, whose cells are printable already. A terminal
// gets them aligned, and wrapped within their columns if they are too wide.
// Elsewhere there is one TAB between cells.
func (ui *Console) Table(header []string, rows [][]string) {
	rows = append([][]string{header}, rows...)
	if !ui.Out.Terminal {
		for _, row := range rows {
			ui.Printf("%s\n", strings.Join(row, "\t"))
		}
		return
	}
	widths := make([]int, len(header))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], ansi.StringWidth(cell))
		}
	}
	fitColumns(widths, ui.Out.Columns())
	for n, row := range rows {
		for _, line := range wrapRow(row, widths) {
			if n == 0 {
				line = ui.Out.Paint(Strong, line)
			}
			ui.Printf("%s\n", line)
		}
	}
}

// fitColumns narrows the last column first, since it usually holds prose, and
// then the widest ones. If that is not enough, the terminal breaks the lines.
func fitColumns(widths []int, screen int) {
	const leastLast, least = 24, 16
	excess := columnGap*(len(widths)-1) - screen
	for _, width := range widths {
		excess += width
	}
	last := len(widths) - 1
	cut := max(0, min(excess, widths[last]-leastLast))
	widths[last] -= cut
	for excess -= cut; excess > 0 && slices.Max(widths) > least; excess-- {
		widths[slices.Index(widths, slices.Max(widths))]--
	}
}

func wrapRow(row []string, widths []int) (lines []string) {
	at := 0
	for i, cell := range row {
		if ansi.StringWidth(cell) > widths[i] {
			cell = ansi.Wrap(cell, widths[i], "/")
		}
		for n, part := range strings.Split(cell, "\n") {
			if n == len(lines) {
				lines = append(lines, "")
			}
			if part != "" {
				lines[n] += strings.Repeat(" ", max(0, at-ansi.StringWidth(lines[n]))) + part
			}
		}
		at += widths[i] + columnGap
	}
	return lines
}
