package view

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/sitedesk/sitedesk-account/internal/ops"
)

// AuditEvents prints a row for each event. A terminal gets fewer columns, so that they fit.
func (ui *Console) AuditEvents(a ops.AuditEvents, root bool) {
	ui.showAudit(a, a.AuditGaps, len(a.Events), func() {
		columns := func(cells ...string) []string {
			if ui.Out.Terminal {
				if cells = cells[:len(cells)-1]; !root {
					cells = append(cells[:1], cells[2:]...)
				}
			}
			return Cells(cells...)
		}
		var rows [][]string
		for _, e := range a.Events {
			who, what, why := describeEvent(e)
			rows = append(rows, columns(ui.auditTime(e.Time), e.Account, string(e.Kind), orDash(who), orDash(what), orDash(why), orDash(e.Run)))
		}
		ui.Table(columns(ui.timeHeading("TIME"), "ACCOUNT", "KIND", "WHO", "WHAT", "WHY", "RUN"), rows)
	})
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
	if ui.Out.Terminal {
		return t.UTC().Format("2006-01-02 15:04")
	}
	return t.UTC().Format(time.RFC3339)
}

func (ui *Console) timeHeading(heading string) string {
	if ui.Out.Terminal {
		return heading + " (UTC)"
	}
	return heading
}
