package view

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sitedesk/sitedesk-account/internal/ops"
)

// AuditEvents prints a row for each event. A terminal gets fewer columns, so that they fit.
func (ui *Console) AuditEvents(a ops.AuditEvents, root bool) {
	ui.showAudit(a, a.AuditGaps, len(a.Events), func() {
		header, rows := []string{"TIME", "ACCOUNT", "KIND", "WHO", "WHAT", "WHY", "RUN"}, [][]string(nil)
		if ui.Out.Terminal {
			header = terminalColumns(root, ui.timeHeading("TIME"), "ACCOUNT", "WHO", "WHAT", "WHY")
		}
		for _, e := range a.Events {
			who, what, why := describeEvent(e)
			row := []string{ui.auditTime(e.Time), e.Account, string(e.Kind), orDash(who), orDash(what), orDash(why), orDash(e.Run)}
			if ui.Out.Terminal {
				if e.Kind != ops.AuditChange {
					what = string(e.Kind) + " " + what
				}
				row = terminalColumns(root, ui.auditTime(e.Time), e.Account, orDash(who), orDash(what), orDash(why))
			}
			rows = append(rows, Cells(row...))
		}
		ui.Table(header, rows)
	})
}

// terminalColumns leaves out the second cell, the account, unless there are several.
func terminalColumns(root bool, cells ...string) []string {
	if root {
		return cells
	}
	return slices.Delete(cells, 1, 2)
}

func describeEvent(e ops.AuditEvent) (who, what, why string) {
	if e.Kind == ops.AuditChange {
		return e.Actor, e.Command + " " + e.Subject, e.Why
	}
	if why = e.Reason; e.Line > 0 {
		why += fmt.Sprintf(" (SCHEMA.md:%d)", e.Line)
	}
	return e.Harness + " " + e.Tool, e.Path, why
}

func orDash(cell string) string { return cmp.Or(strings.Trim(cell, " "), "-") }

// AuditSummary prints a row for each reason and path.
func (ui *Console) AuditSummary(s ops.AuditSummary) {
	ui.showAudit(s, s.AuditGaps, len(s.Counts), func() {
		var rows [][]string
		for _, c := range s.Counts {
			rows = append(rows, Cells(strconv.Itoa(c.Count), strconv.Itoa(c.Accounts), ui.auditTime(c.Last), c.Reason, cmp.Or(c.Path, "-")))
		}
		ui.Table([]string{"COUNT", "ACCOUNTS", ui.timeHeading("LAST"), "REASON", "PATH"}, rows)
	})
}

func (ui *Console) showAudit(document any, gaps ops.AuditGaps, rows int, table func()) {
	ui.StopProgress()
	for _, w := range gaps.Warnings {
		ui.Hint("warning: %s", w)
	}
	ui.FlushLog()
	ui.Show(document, func() {
		if rows > 0 {
			table()
		} else if gaps.Error == "" {
			ui.Hint("No such event is recorded.")
		}
	})
}

func (ui *Console) auditTime(t time.Time) string {
	switch t = t.UTC(); {
	case !ui.Out.Terminal:
		return t.Format(time.RFC3339)
	case time.Since(t) < 180*24*time.Hour:
		return t.Format("Jan 02 15:04")
	}
	return t.Format(time.DateOnly)
}

func (ui *Console) timeHeading(heading string) string {
	if ui.Out.Terminal {
		return heading + " (UTC)"
	}
	return heading
}
