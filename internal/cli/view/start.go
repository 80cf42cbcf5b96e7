package view

import (
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/launch"
)

// StartWarning writes a warning at once, since the command that follows takes over the streams.
func (ui *Console) StartWarning(warning string) {
	ui.Hint("%s: warning: %s", Program, warning)
	ui.FlushLog()
}

// Start shows how run would start a command.
func (ui *Console) Start(p launch.Plan) {
	ui.Show(p, func() {
		words := []string{text.ShellQuote(p.Program)}
		for _, arg := range p.Command[1:] {
			words = append(words, text.ShellQuote(arg))
		}
		ui.Printf("Would run: %s\n", text.Printable(strings.Join(words, " ")))
		ui.Printf("In %s, as user %d and group %d.\n", text.Printable(p.Dir), p.UID, p.GID)
		for _, set := range p.Set {
			ui.Printf("Set: %s\n", text.Printable(set))
		}
		if len(p.Unset) > 0 {
			ui.Printf("Unset: %s\n", strings.Join(p.Unset, " "))
		}
		ui.given(p.Given)
		if !p.Isolated {
			ui.Printf("Not isolated: %s.\n", text.Printable(p.Why))
			return
		}
		var rows [][]string
		for _, place := range p.Places {
			rows = append(rows, []string{string(place.Kind), text.Printable(place.Path), text.Printable(place.Reason)})
		}
		ui.Printf("\n")
		ui.Table([]string{"ACCESS", "PATH", "REASON"}, rows)
		ui.Printf("\nEverything else is read-only. Other processes, and devices such as disks, are hidden.\n")
	})
}
