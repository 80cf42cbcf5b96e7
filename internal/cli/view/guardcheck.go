package view

import (
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/guard/hook"
)

// GuardCheck prints each path's verdict, with its rule and cure.
func (ui *Console) GuardCheck(result hook.CheckResult) {
	ui.Show(result, func() {
		for _, c := range result.Paths {
			verdict := ui.Out.Paint(Good, "allowed")
			if !c.Allowed {
				verdict = ui.Out.Paint(Bad, "blocked") + " (" + string(c.Reason) + ")"
			}
			ui.Printf("%s: %s\n  ", text.Printable(c.Path), verdict)
			if c.Line > 0 {
				ui.Printf("%s:%d: ", text.Printable(c.Schema), c.Line)
			}
			ui.Printf("%s\n", text.Printable(c.Rule))
			if c.Cure != "" {
				ui.Printf("  %s\n", text.Printable(c.Cure))
			}
		}
	})
}
