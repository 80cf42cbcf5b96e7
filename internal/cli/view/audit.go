package view

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sitedesk/sitedesk-account/internal/format/jsonedit"
	"github.com/sitedesk/sitedesk-account/internal/history"
)

// AuditEvents prints a row for each event. A root may have very many, so only a
// terminal's table is built whole.
func (ui *Console) AuditEvents(a history.AuditEvents, root bool) {
	ui.startAudit(a.AuditGaps, len(a.Events))
	switch {
	case ui.JSON:
		ui.eventsDocument(a)
	case len(a.Events) == 0:
	case ui.Out.Terminal:
		ui.eventsTable(a.Events, root)
	default:
		ui.Printf("TIME\tACCOUNT\tKIND\tWHO\tWHAT\tWHY\tRUN\n")
		for _, e := range a.Events {
			who, what, why := describeEvent(e)
			ui.Printf(
				"%s\n",
				strings.Join(
					Cells(ui.auditTime(e.Time), e.Account, string(e.Kind), orDash(who), orDash(what), orDash(why), orDash(e.Run)),
					"\t",
				),
			)
		}
	}
}

// eventsDocument is PrintJSON, an event at a time.
func (ui *Console) eventsDocument(a history.AuditEvents) {
	events := a.Events
	a.Events = []history.AuditEvent{}
	head, tail, _ := strings.Cut(jsonedit.Marshal(a), "[")
	ui.wroteJSON = true
	ui.Printf("%s[", head)
	for i, e := range events {
		if i > 0 {
			ui.Printf(",")
		}
		ui.Printf("%s", jsonedit.Marshal(e))
	}
	ui.Printf("%s\n", tail)
}

// eventsTable has fewer columns than a pipe gets, so that it fits.
func (ui *Console) eventsTable(events []history.AuditEvent, root bool) {
	columns := func(cells ...string) []string {
		if !root {
			cells = slices.Delete(cells, 1, 2)
		}
		return Cells(cells...)
	}
	var rows [][]string
	for _, e := range events {
		who, what, why := describeEvent(e)
		if e.Kind != history.AuditChange {
			what = string(e.Kind) + " " + what
		}
		rows = append(rows, columns(ui.auditTime(e.Time), e.Account, orDash(who), orDash(what), orDash(why)))
	}
	ui.Table(columns(ui.timeHeading("TIME"), "ACCOUNT", "WHO", "WHAT", "WHY"), rows)
}

func describeEvent(e history.AuditEvent) (who, what, why string) {
	if e.Kind == history.AuditChange {
		return e.Actor, e.Command + " " + e.Subject, e.Why
	}
	why = e.Reason
	if e.Line > 0 {
		why += fmt.Sprintf(" (SCHEMA.md:%d)", e.Line)
	}
	return e.Harness + " " + e.Tool, e.Path, why
}

func orDash(cell string) string { return cmp.Or(strings.Trim(cell, " "), "-") }

// AuditSummary prints a row for each reason and path.
func (ui *Console) AuditSummary(s history.AuditSummary) {
	ui.startAudit(s.AuditGaps, len(s.Counts))
	ui.Show(s, func() {
		if len(s.Counts) == 0 {
			return
		}
		var rows [][]string
		for _, c := range s.Counts {
			rows = append(
				rows,
				Cells(strconv.Itoa(c.Count), strconv.Itoa(c.Accounts), ui.auditTime(c.Last), c.Reason, cmp.Or(c.Path, "-")),
			)
		}
		ui.Table([]string{"COUNT", "ACCOUNTS", ui.timeHeading("LAST"), "REASON", "PATH"}, rows)
	})
}

// startAudit logs what could not be read, or that there is nothing to show.
func (ui *Console) startAudit(gaps history.AuditGaps, rows int) {
	ui.StopProgress()
	for _, w := range gaps.Warnings {
		ui.Hint("warning: %s", w)
	}
	if rows == 0 && gaps.Error == "" && !ui.JSON {
		ui.Hint("No such event is recorded.")
	}
	ui.FlushLog()
}

func (ui *Console) auditTime(t time.Time) string {
	t = t.UTC()
	switch {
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
