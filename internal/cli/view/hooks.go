package view

import (
	"cmp"
	"strings"
	"time"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/harness"
	"github.com/sitedesk/sitedesk-account/internal/plan"
)

// HookStatus shows a row for each harness and capability. The column of accounts is for a root.
// The sandbox has rows where it is on, or with wide.
func (ui *Console) HookStatus(report harness.Report, withAccounts, wide bool) {
	ui.Show(report, func() {
		first := 1
		if withAccounts {
			first = 0
		}
		var cells [][]string
		add := func(account string, harness harness.Harness, capability, state, detail string, good bool) {
			tone := Warning
			if good {
				tone = Good
			}
			cells = append(cells, []string{
				text.Printable(cmp.Or(account, "(user)")), string(harness), capability, ui.Out.Paint(tone, state), text.Printable(detail),
			}[first:])
		}
		for _, r := range report.Hooks {
			add(r.Account, r.Harness, string(r.Capability), string(r.State), hookDetail(r), r.Enforced())
		}
		for _, r := range report.Sandbox {
			if r.On() || wide {
				add(r.Account, r.Harness, "sandbox", string(r.State), r.Detail, r.Enforced())
			}
		}
		ui.Table([]string{"ACCOUNT", "HARNESS", "CAPABILITY", "STATE", "DETAIL"}[first:], cells)
		if len(report.Limits) > 0 {
			ui.Flush()
			ui.Hint("These starts may skip the guard:")
		}
		for _, limit := range report.Limits {
			ui.Hint("  %s %s; %s.", limit.Harness, limit.Route, limit.Cure)
		}
		ui.absences(report.Absent)
	})
}

// hookDetail adds when the guard last ran, which shares the column so that piped rows keep their fields.
func hookDetail(r harness.HookRow) string {
	if r.LastRan.IsZero() {
		return r.Detail
	}
	return strings.TrimPrefix(r.Detail+"; last ran "+r.LastRan.UTC().Format(time.RFC3339), "; ")
}

// CloseHooksInstall ends the report of an install. The user's own hooks get a
// sentence for each harness, and in JSON an entry for each file.
func (r *Run) CloseHooksInstall(done harness.Installed, err error) error {
	r.ui.StopProgress()
	if done.Copy != "" {
		line := []any{"op", "copy", "path", done.Copy}
		if r.write.Preview() {
			line = append(line, "dry-run", true)
		}
		r.ui.Log("  [hooks-install]", line...)
	}
	for _, user := range done.Users {
		for _, file := range user.Files {
			r.Account(file)
			if r.ui.JSON {
				plan.Count(&done.Summary, file.Outcome)
			}
		}
		switch {
		case user.State != nil:
			r.Say("%s: %s", user.Harness, strings.TrimSuffix(string(user.State.State)+": "+text.Printable(user.State.Detail), ": "))
		case user.Changed && r.write.Preview():
			r.Say("%s: would change", user.Harness)
		case err == nil:
			r.Say("%s: nothing to change", user.Harness)
		}
	}
	return r.Close(done.Summary, err)
}
