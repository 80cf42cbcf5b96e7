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
		ui.Log("[admin/agents]", "op", "agents-md-reconcile", "accountId",
			ID8(s.Account), "slug", s.Slug, "outcome", "failed", "reason",
			s.RoutingError)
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
	ui.Show(
		registry.Switched{
			Account:  filepath.Base(dir),
			Slug:     name,
			Changes:  []plan.Change{},
			Findings: []plan.Finding{},
			Error:    err.Error(),
			Code:     text.CodeOf(err),
		},
		func() {},
	)
}

// CloseWithUndo is Close, and after a run that changed a root's accounts, the command that takes it back.
func (r *Run) CloseWithUndo(w fleet.Walk, s plan.Summary, err error) error {
	err = r.Close(s, err)
	if w.All && s.Changed > 0 && !r.write.Preview() {
		r.Say("To take this run back: %s undo --all %s --run %s", Program, shellWord(w.Paths[0]), s.Run)
	}
	return err
}
