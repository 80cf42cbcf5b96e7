package view

import (
	"fmt"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/fleet"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/provision"
)

// Conflicts prints each open conflict with its three texts, and how to settle them.
func (ui *Console) Conflicts(w fleet.Walk, open provision.OpenConflicts) {
	ui.StopProgress()
	for _, failed := range open.Failures {
		ui.LogResult("conflicts", failed, false, true)
	}
	if open.Summary.Accounts == 0 {
		return // the error says why
	}
	ui.Show(open, func() {
		for _, c := range open.Conflicts {
			ui.conflict(c)
		}
		s := open.Summary
		if s.Conflicts == 0 {
			if read := s.Accounts - s.Failed; read > 0 {
				ui.Printf("No open conflict in %s.\n", text.Count(read, "account"))
			}
			return
		}
		ui.Printf("%s in %d of %s.\n", text.Count(s.Conflicts, "open conflict"), s.Conflicted, text.Count(s.Accounts, "account"))
		where := text.ShellQuote(w.Paths[0])
		if w.All {
			where = "--all " + where
		}
		call := text.Printable(fmt.Sprintf("%s resolve %s %s", Program, where, text.ShellQuote(open.Conflicts[0].Path)))
		ui.Printf("To keep a file as it is:     %s --keep\nTo take the template's text: %s --take\n", call, call)
	})
}

func (ui *Console) conflict(c provision.Conflict) {
	const shownOnTerminal = 5
	var places []string
	for i, at := range c.Places {
		if more := len(c.Places) - i; ui.Out.Terminal && i == shownOnTerminal && more > 1 {
			places = append(places, fmt.Sprintf("and %d more", more))
			break
		}
		places = append(places, text.Printable(at.Account)+describePlace(c, at))
	}
	ui.Printf("%s in %s\n", ui.Out.Paint(Strong, text.Printable(c.Path)), strings.Join(places, ", "))
	if c.Note != "" {
		ui.Printf("  %s\n\n", text.Printable(c.Note))
		return
	}
	if c.HasBase {
		ui.version("base", Strong, c.Base)
	} else {
		ui.Printf("  %s not recorded\n", ui.Out.Paint(Strong, "base:"))
	}
	ui.version("operator", Warning, c.Operator)
	ui.version("template", Good, c.Template)
	ui.Printf("\n")
}

func describePlace(c provision.Conflict, at provision.ConflictPlace) string {
	var parts []string
	if at.Path != c.Path {
		parts = append(parts, text.Printable(at.Path))
	}
	if at.Last > at.First {
		parts = append(parts, fmt.Sprintf("lines %d-%d", at.First, at.Last))
	} else if at.First > 0 {
		parts = append(parts, fmt.Sprintf("line %d", at.First))
	}
	if len(parts) == 0 {
		return ""
	}
	return " (" + strings.Join(parts, ", ") + ")"
}

// version prints one side's lines behind a bar, so that none can pass for a label.
func (ui *Console) version(label string, tone Tone, lines string) {
	label = ui.Out.Paint(tone, label+":")
	if lines == "" {
		label += " no lines"
	}
	ui.Printf("  %s\n", label)
	for line := range strings.Lines(lines) {
		line = strings.TrimSuffix(line, "\n")
		if line != "" {
			line = " " + PrintableWithTabs(line)
		}
		ui.Printf("    %s%s\n", ui.Out.Paint(tone, "|"), line)
	}
}
