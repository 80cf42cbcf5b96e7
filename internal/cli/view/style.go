package view

import (
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
)

// Tone is an ANSI colour, by what it means.
type Tone string

// The tones.
const (
	Good    Tone = "32"
	Warning Tone = "33"
	Bad     Tone = "31"
	Strong  Tone = "1"
)

// Paint colours text where the stream shows colour.
func (s Stream) Paint(t Tone, words string) string {
	if !s.Colour || words == "" {
		return words
	}
	return "\x1b[" + string(t) + "m" + words + "\x1b[0m"
}

// PrintDiff colours a unified diff on a terminal, where a file's control
// characters must not reach the screen. Elsewhere its bytes stay, for patch.
func (ui *Console) PrintDiff(diff string) {
	if !ui.Out.Terminal {
		ui.Printf("%s", diff)
		return
	}
	for line := range strings.Lines(diff) {
		line = PrintableWithTabs(strings.TrimRight(line, "\r\n"))
		switch {
		case strings.HasPrefix(line, "diff "):
			line = ui.Out.Paint(Strong, line)
		case strings.HasPrefix(line, "+"):
			line = ui.Out.Paint(Good, line)
		case strings.HasPrefix(line, "-"):
			line = ui.Out.Paint(Bad, line)
		}
		ui.Printf("%s\n", line)
	}
}

// PrintableWithTabs is text.Printable for a line whose TABs stay.
func PrintableWithTabs(line string) string {
	parts := strings.Split(line, "\t")
	for i := range parts {
		parts[i] = text.Printable(parts[i])
	}
	return strings.Join(parts, "\t")
}

// Cells makes each cell of a row printable.
func Cells(row ...string) []string {
	for i := range row {
		row[i] = text.Printable(row[i])
	}
	return row
}
