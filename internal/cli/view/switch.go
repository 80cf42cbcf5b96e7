package view

import (
	"path/filepath"

	"github.com/sitedesk/sitedesk-account/internal/fleet"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/registry"
)

// Switch shows the result of the command "disable" or "enable".
func (ui *Console) Switch(command string, s registry.Switched, write fleet.Write) {
	s.Result.Error = "" // it is printed as the command's own error
	ui.LogResult(command, s.Result, write.Preview(), false)
	if s.RoutingError != "" {
		ui.Log("[admin/agents]", "op", "agents-md-reconcile",
			"accountId", shortName(s.Account), "slug", s.Slug, "outcome", "failed", "reason", s.RoutingError)
	}
	ui.FlushLog()
	ui.Show(s, func() {
		verb, but := "is", ""
		if len(s.Changes) == 0 {
			verb = "was already"
		} else if write.DryRun {
			verb = "would be"
		}
		if !s.RoutingReconciled {
			but = ", but its routing line is not reconciled; put right what the log names, and run again"
		}
		if write.Diff {
			ui.PrintDiff(s.Diff)
		} else if s.Error == "" {
			ui.Printf("%s %s %sd in %s%s\n", text.Printable(s.Slug), verb, command, text.Printable(s.Account), but)
		}
	})
}

// SwitchNotStarted gives a JSON caller the usual keys when the platform did not load.
func (ui *Console) SwitchNotStarted(dir, name string, err error) {
	if !ui.JSON {
		return
	}
	ui.PrintJSON(registry.Switched{
		Account:  filepath.Base(dir),
		Slug:     name,
		Changes:  []plan.Change{},
		Findings: []plan.Finding{},
		Error:    err.Error(),
		Code:     text.CodeOf(err),
	})
}
