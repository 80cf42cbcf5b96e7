package cli

import (
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
)

// tone is an ANSI colour, by what it means.
type tone string

const (
	good    tone = "32"
	warning tone = "33"
	bad     tone = "31"
	strong  tone = "1"
)

// paint colours text where the stream shows colour.
func (s stream) paint(t tone, words string) string {
	if !s.colour || words == "" {
		return words
	}
	return "\x1b[" + string(t) + "m" + words + "\x1b[0m"
}

// table prints a header and rows, whose cells are printable already: aligned on
// a terminal, and with one TAB between cells elsewhere.
func (ui *console) table(header []string, rows [][]string) {
	rows = append([][]string{header}, rows...)
	if !ui.stdout.terminal {
		for _, row := range rows {
			ui.printf("%s\n", strings.Join(row, "\t"))
		}
		return
	}
	widths := make([]int, len(header))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], ansi.StringWidth(cell))
		}
	}
	for n, row := range rows {
		var line strings.Builder
		for i, cell := range row {
			line.WriteString(cell + strings.Repeat(" ", widths[i]-ansi.StringWidth(cell)+2))
		}
		shown := strings.TrimRight(line.String(), " ")
		if n == 0 {
			shown = ui.stdout.paint(strong, shown)
		}
		ui.printf("%s\n", shown)
	}
}

// printDiff colours a unified diff on a terminal, where a file's control
// characters must not reach the screen. Elsewhere its bytes stay, for patch.
func (ui *console) printDiff(diff string) {
	if !ui.stdout.terminal {
		ui.printf("%s", diff)
		return
	}
	for line := range strings.Lines(diff) {
		line = printableWithTabs(strings.TrimRight(line, "\r\n"))
		switch {
		case strings.HasPrefix(line, "diff "):
			line = ui.stdout.paint(strong, line)
		case strings.HasPrefix(line, "+"):
			line = ui.stdout.paint(good, line)
		case strings.HasPrefix(line, "-"):
			line = ui.stdout.paint(bad, line)
		}
		ui.printf("%s\n", line)
	}
}

func printableWithTabs(line string) string {
	parts := strings.Split(line, "\t")
	for i := range parts {
		parts[i] = text.Printable(parts[i])
	}
	return strings.Join(parts, "\t")
}

// count is a number with its noun, such as "1 account" or "2 accounts".
func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}
