package view

import (
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/harness/handover"
	"github.com/sitedesk/sitedesk-account/internal/launch"
)

// given shows what a start is handed of its account.
func (ui *Console) given(g *launch.Given) {
	if g == nil {
		ui.Printf("Nothing of an account is handed over.\n")
		return
	}
	list := func(title string, items []string) {
		if len(items) > 0 {
			ui.Printf("%s: %s\n", title, text.Printable(strings.Join(items, ", ")))
		}
	}
	list("Instructions", g.Instructions)
	list("Specialists", g.Specialists)
	for _, plugin := range g.Plugins {
		ui.Printf("Plugin: %s, from %s\n", text.Printable(plugin.Name), text.Printable(plugin.Dir))
	}
	for _, absence := range g.Absent {
		ui.Printf("Not for %s\n", describeAbsence(absence))
	}
}

// absences lists on standard error what no start can be handed.
func (ui *Console) absences(all []handover.Absence) {
	if len(all) > 0 {
		ui.Flush()
		ui.Hint("What run cannot hand over, in whole or in part:")
	}
	for _, absence := range all {
		ui.Hint("  %s", describeAbsence(absence))
	}
}

func describeAbsence(a handover.Absence) string {
	what := string(a.Part)
	if a.Name != "" {
		what += " (" + a.Name + ")"
	}
	return text.Printable(a.Harness + ": " + what + ": " + a.Why + ".")
}
