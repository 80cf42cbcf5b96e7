package view

import (
	"cmp"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/ops"
	"github.com/sitedesk/sitedesk-account/internal/plan"
)

// HookStatus shows a row for each harness and capability. The column of accounts is for a root.
func (ui *Console) HookStatus(report ops.HookReport, withAccounts bool) {
	ui.Show(report, func() {
		first := 1
		if withAccounts {
			first = 0
		}
		var cells [][]string
		for _, r := range report.Hooks {
			tone := Warning
			if r.Enforced() {
				tone = Good
			}
			cells = append(cells, []string{
				text.Printable(cmp.Or(r.Account, "(user)")), string(r.Harness), string(r.Capability), ui.Out.Paint(tone, string(r.State)), text.Printable(r.Detail),
			}[first:])
		}
		ui.Table([]string{"ACCOUNT", "HARNESS", "CAPABILITY", "STATE", "DETAIL"}[first:], cells)
	})
}

// CloseHooksInstall ends the report of an install. The user's own hooks get a
// sentence for each harness, and in JSON an entry for each file.
func (r *Run) CloseHooksInstall(done ops.HooksInstalled, err error) error {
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
			if r.Account(file); r.ui.JSON {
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
