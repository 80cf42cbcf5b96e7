package view

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/launch"
	"github.com/sitedesk/sitedesk-account/internal/status"
)

// Sandbox shows each grant with its reason, and then what holds for everything else.
func (ui *Console) Sandbox(report launch.SandboxReport) {
	ui.Show(report, func() {
		var rows [][]string
		around := map[string]bool{}
		for _, g := range slices.Concat(report.Grants, report.Withheld) {
			reason := g.Reason
			if around[g.Around] {
				continue
			}
			if g.Around != "" {
				around[g.Around], g.Path = true, path.Join(g.Around, "*")
				reason += ", entry by entry around what is closed (--json lists them)"
			}
			if g.Line > 0 {
				reason += " (SCHEMA.md:" + strconv.Itoa(g.Line) + ")"
			}
			if g.Missing {
				reason += "; it is made first"
			}
			if rel, inside := strings.CutPrefix(g.Path, report.Account+"/"); inside && ui.Out.Terminal && report.Account != "" {
				g.Path = "./" + rel
			}
			rows = append(rows, []string{string(g.Access), text.Printable(g.Path), text.Printable(reason)})
		}
		ui.Table([]string{"ACCESS", "PATH", "REASON"}, rows)
		ui.Printf("\nEverything else is read-only, but for the streams that a command inherits.\n")
		if len(report.Hidden) > 0 {
			ui.Printf("No other file can be read in: %s\n", text.Printable(strings.Join(report.Hidden, ", ")))
		}
		if report.Siblings != "" {
			ui.Printf("Siblings: %s.\n", report.Siblings)
		}
		for _, set := range report.Env {
			ui.Printf("Set for the command: %s\n", text.Printable(set))
		}
		if len(report.Unset) > 0 {
			ui.Printf("Kept from the command: %s\n", text.Printable(strings.Join(report.Unset, ", ")))
		}
		if k := report.Kernel; k.Usable {
			enforces := ui.Out.Paint(Good, "enforces")
			ui.Printf("Kernel: Landlock version %d, which %s writes, reads, renames and truncation.\n", k.ABI, enforces)
		} else {
			ui.Printf("Kernel: %s: %s.\n", ui.Out.Paint(Bad, "no command will run"), k.Cause)
		}
	})
}

// sandboxCell is an account's sandbox in a table.
func (ui *Console) sandboxCell(s status.Sandbox) string {
	switch {
	case !s.On():
		return cmp.Or(string(s.State), "-")
	case !s.Enforced():
		return ui.Out.Paint(Bad, string(s.State))
	}
	for _, row := range s.Harnesses {
		if row.Start != "" && row.Enforced() {
			return ui.Out.Paint(Good, string(s.State)) + " (Codex: under " + row.Start + ")"
		}
	}
	return ui.Out.Paint(Good, string(s.State))
}
