package view

import (
	"slices"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

const (
	columnGap   = 2
	minColumn   = 12 // no column is narrowed below this
	longWord    = 28 // a longer word is broken rather than given its width
	manyColumns = 8  // a table with this many is split rather than narrowed
)

// Table prints a header and rows, whose cells are printable already. A terminal
// gets them aligned and fitted to its width. Elsewhere there is one TAB between cells.
func (ui *Console) Table(header []string, rows [][]string) {
	rows = append([][]string{header}, rows...)
	if ui.Out.Terminal {
		ui.alignedTable(rows)
		return
	}
	for _, row := range rows {
		ui.Printf("%s\n", strings.Join(row, "\t"))
	}
}

func (ui *Console) alignedTable(rows [][]string) {
	widths, words := measure(rows)
	screen := ui.Out.Columns()
	if len(widths) >= manyColumns && tableWidth(words) > screen {
		ui.splitTable(rows)
		return
	}
	narrow(widths, words, screen)
	narrow(widths, slices.Repeat([]int{minColumn}, len(widths)), screen)
	for n, row := range rows {
		for _, line := range wrapRow(row, widths) {
			if n == 0 {
				line = ui.Out.Paint(Strong, line)
			}
			ui.Printf("%s\n", line)
		}
	}
}

// splitTable prints each half of the columns as a table that starts with the first column.
func (ui *Console) splitTable(rows [][]string) {
	var left, right [][]string
	half := len(rows[0])/2 + 1
	for _, row := range rows {
		left, right = append(left, row[:half]), append(right, slices.Concat(row[:1], row[half:]))
	}
	ui.alignedTable(left)
	ui.Printf("\n")
	ui.alignedTable(right)
}

// measure returns each column's widest cell, and the least width at which its words stay whole.
func measure(rows [][]string) (widths, words []int) {
	widths, words = make([]int, len(rows[0])), make([]int, len(rows[0]))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], ansi.StringWidth(cell))
			words[i] = max(words[i], min(widths[i], minColumn))
			for _, word := range wordsOf(cell) {
				words[i] = max(words[i], min(ansi.StringWidth(word), longWord))
			}
		}
	}
	return widths, words
}

func tableWidth(widths []int) int {
	total := columnGap * (len(widths) - 1)
	for _, width := range widths {
		total += width
	}
	return total
}

// narrow takes from the widest column that is above its floor, until the table fits or none is.
func narrow(widths, floors []int, screen int) {
	for tableWidth(widths) > screen {
		widest := -1
		for i, width := range widths {
			if width > floors[i] && (widest < 0 || width > widths[widest]) {
				widest = i
			}
		}
		if widest < 0 {
			return
		}
		widths[widest]--
	}
}

func wrapRow(row []string, widths []int) (lines []string) {
	at := 0
	for i, cell := range row {
		for n, part := range wrapCell(cell, widths[i]) {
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

// wrapCell breaks at spaces. ansi.Wrap would also break names and paths at their hyphens.
func wrapCell(cell string, width int) (lines []string) {
	if ansi.StringWidth(cell) <= width {
		return []string{cell}
	}
	for _, word := range wordsOf(cell) {
		if last := len(lines) - 1; last >= 0 && ansi.StringWidth(lines[last]+" "+word) <= width {
			lines[last] += " " + word
		} else {
			lines = append(lines, breakWord(word, width)...)
		}
	}
	return lines
}

// wordsOf splits a cell at its spaces, but keeps a count with what it counts.
func wordsOf(cell string) (words []string) {
	afterCount := false
	for word := range strings.SplitSeq(cell, " ") {
		if afterCount {
			words[len(words)-1] += " " + word
		} else {
			words = append(words, word)
		}
		_, err := strconv.Atoi(ansi.Strip(word))
		afterCount = err == nil && !afterCount
	}
	return words
}

// breakWord breaks what is too long for a line: after a slash or a space if it can, and else anywhere.
func breakWord(word string, width int) (lines []string) {
	for part := range strings.SplitAfterSeq(word, " ") {
		for piece := range strings.SplitAfterSeq(part, "/") {
			if last := len(lines) - 1; last >= 0 && ansi.StringWidth(lines[last]+piece) <= width {
				lines[last] += piece
			} else {
				lines = append(lines, strings.Split(ansi.Hardwrap(piece, width, true), "\n")...)
			}
		}
	}
	return lines
}
