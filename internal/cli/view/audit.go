package view

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sitedesk/sitedesk-account/internal/format/jsonedit"
	"github.com/sitedesk/sitedesk-account/internal/history"
	"github.com/sitedesk/sitedesk-account/internal/trail"
)

// tablePage is how many events a terminal's table has before the next begins.
const tablePage = 5000

// AuditList prints events as they come, since a root may have very many.
type AuditList struct {
	ui    *Console
	root  bool
	count int
	rows  [][]string // of a terminal's table, not yet printed
}

// AuditList starts the list of one account's events, or a root's.
func (ui *Console) AuditList(root bool) *AuditList { return &AuditList{ui: ui, root: root} }

// Add prints the next event.
func (l *AuditList) Add(e trail.Event) {
	ui := l.ui
	l.count++
	if l.count == 1 {
		l.start()
	}
	who, what, why := describeEvent(e)
	switch {
	case ui.JSON && l.count == 1:
		ui.Printf("%s", jsonedit.Marshal(e))
	case ui.JSON:
		ui.Printf(",%s", jsonedit.Marshal(e))
	case ui.Out.Terminal:
		if e.Kind != trail.Change {
			what = string(e.Kind) + " " + what
		}
		l.rows = append(l.rows, l.columns(ui.auditTime(e.Time), e.Account, orDash(who), orDash(what), orDash(why)))
		if len(l.rows) == tablePage {
			l.printTable()
		}
	default:
		cells := Cells(ui.auditTime(e.Time), e.Account, string(e.Kind), orDash(who), orDash(what), orDash(why), orDash(e.Run))
		ui.Printf("%s\n", strings.Join(cells, "\t"))
	}
}

func (l *AuditList) start() {
	l.ui.StopProgress()
	if l.ui.JSON {
		l.ui.wroteJSON = true
		l.ui.Printf(`{"events":[`)
	} else if !l.ui.Out.Terminal {
		l.ui.Printf("TIME\tACCOUNT\tKIND\tWHO\tWHAT\tWHY\tRUN\n")
	}
}

// End closes the list, and says what is missing from it.
func (l *AuditList) End(gaps history.AuditGaps) {
	if l.ui.JSON {
		if l.count == 0 {
			l.start()
		}
		empty := jsonedit.Marshal(history.AuditEvents{Events: []trail.Event{}, AuditGaps: gaps})
		_, rest, _ := strings.Cut(empty, "[")
		l.ui.Printf("%s\n", rest)
	}
	l.printTable()
	_ = l.ui.FlushResult() // reported when the command ends
	l.ui.auditGaps(gaps, l.count)
}

func (l *AuditList) printTable() {
	if len(l.rows) > 0 {
		l.ui.Table(l.columns(l.ui.timeHeading("TIME"), "ACCOUNT", "WHO", "WHAT", "WHY"), l.rows)
		l.rows = nil
	}
}

// columns are fewer on a terminal than in a pipe, so that they fit.
func (l *AuditList) columns(cells ...string) []string {
	if !l.root {
		cells = slices.Delete(cells, 1, 2)
	}
	return Cells(cells...)
}

func describeEvent(e trail.Event) (who, what, why string) {
	if e.Kind == trail.Change {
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
	ui.auditGaps(s.AuditGaps, len(s.Counts))
	ui.Show(s, func() {
		if len(s.Counts) == 0 {
			return
		}
		var rows [][]string
		for _, c := range s.Counts {
			count, accounts := strconv.Itoa(c.Count), strconv.Itoa(c.Accounts)
			rows = append(rows, Cells(count, accounts, ui.auditTime(c.Last), c.Reason, cmp.Or(c.Path, "-")))
		}
		ui.Table([]string{"COUNT", "ACCOUNTS", ui.timeHeading("LAST"), "REASON", "PATH"}, rows)
	})
}

// auditGaps logs what was dropped or could not be read, or that there is nothing to show.
func (ui *Console) auditGaps(gaps history.AuditGaps, rows int) {
	ui.StopProgress()
	for _, w := range gaps.Warnings {
		ui.Hint("warning: %s", w)
	}
	for _, stream := range slices.Sorted(maps.Keys(gaps.CompleteSince)) {
		since := gaps.CompleteSince[stream].UTC().Format(time.RFC3339)
		ui.Hint("The %s's events are complete from %s; earlier ones may have been dropped.", stream, since)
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
