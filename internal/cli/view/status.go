package view

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/status"
)

// screenful is how many accounts a terminal shows before the list is cut down.
const screenful = 40

// statusRow is an account's line, and how badly it needs a person.
type statusRow struct {
	cells   []string
	urgency status.Urgency
}

// Status prints one account's specialists, and logs its findings.
func (ui *Console) Status(r status.Report, wide bool) {
	ui.Show(r, func() {
		if r.Error == "" || r.Registered > 0 {
			tones := map[status.State]Tone{
				status.OK:       Good,
				status.Disabled: Warning,
				status.Degraded: Warning,
				status.Missing:  Bad,
			}
			ui.Printf("%d registered, missing=%d disabled=%d\n", r.Registered, r.Missing, r.Disabled)
			for _, s := range r.Specialists {
				ui.Printf("  %s: %s\n", text.Printable(s.Name), ui.Out.Paint(tones[s.Status], string(s.Status)))
			}
			if len(r.Withheld) > 0 {
				ui.Printf("withheld: %s\n", text.Printable(strings.Join(r.Withheld, ", ")))
			}
			if len(r.Deleted) > 0 {
				ui.Printf("deleted: %s\n", text.Printable(strings.Join(r.Deleted, ", ")))
			}
		}
		if r.Suspended {
			ui.Printf("%s\n", ui.Out.Paint(Warning, "suspended"))
		}
		if wide {
			for i, cell := range ui.driftCells(r) {
				ui.Printf("%s: %s\n", strings.ToLower(driftColumns[i]), cell)
			}
		}
		ui.Flush()
		ui.LogFindings(r.Account, r.Findings)
	})
}

// driftColumns are what --wide adds.
var driftColumns = []string{"RELEASE", "VERSION", "STATE", "ROLE", "TIER", "PLUGINS", "EDITED"}

func (ui *Console) driftCells(r status.Report) []string {
	value := func(s string, known bool) string {
		if !known {
			return unknown
		}
		return cmp.Or(text.Printable(s), "-")
	}
	tones := map[status.ReleaseState]Tone{status.ReleaseCurrent: Good}
	edited := slices.Clone(r.Edited)
	for _, file := range r.Deleted {
		edited = append(edited, file+" (deleted)")
	}
	hasProfile := !slices.Contains(r.Unknown, "role")
	return []string{
		value(r.Release, r.Release != ""),
		value(r.Version, true),
		ui.Out.Paint(cmp.Or(tones[r.ReleaseState], Warning), string(r.ReleaseState)),
		value(r.Role, hasProfile),
		value(r.Tier, hasProfile),
		value(strings.Join(r.Plugins, ", "), r.Plugins != nil),
		value(strings.Join(edited, ", "), r.Edited != nil),
	}
}

const unknown = "unknown"

// RootStatus prints the totals of a root, and a row for each account.
type RootStatus struct {
	ui            *Console
	list          *List
	rows          []statusRow
	verbose, wide bool
	sandbox       bool // it has a column
}

// NewRootStatus starts the view. With verbose, a terminal too gets every row.
// With wide, the sandbox has a column even if it is off everywhere.
func NewRootStatus(ui *Console, verbose, wide bool) *RootStatus {
	return &RootStatus{ui: ui, list: ui.NewList("accounts"), verbose: verbose, wide: wide, sandbox: wide}
}

// Account adds one account.
func (c *RootStatus) Account(r status.Report) {
	c.ui.LogResult("status", plan.Result{Account: r.Account, Outcome: plan.Failed, Error: r.Error}, false, true)
	c.ui.FlushLog()
	c.sandbox = c.sandbox || r.Sandbox.On()
	c.list.Add(r, func() { c.rows = append(c.rows, statusRow{c.cells(r), status.UrgencyOf(r)}) })
}

// Close prints the table or ends the document. It returns the command's error.
func (c *RootStatus) Close(t status.Summary, err error) error {
	c.list.Close(t, err, func() {
		if t.Accounts > 0 {
			c.print(t, c.rows)
		}
	})
	if err == nil && t.Failed > 0 {
		accounts := text.Count(t.Accounts, "account")
		err = fmt.Errorf("%d of %s could not be read whole; the log above gives each cause", t.Failed, accounts)
	}
	return err
}

func (c *RootStatus) cells(r status.Report) []string {
	paint := c.ui.Out.Paint
	fence, guard, missing := paint(Good, "yes"), paint(Good, r.Guard), strconv.Itoa(r.Missing)
	if !status.FenceKnown(r) {
		fence = paint(Bad, unknown)
	} else if !r.Fenced {
		fence = paint(Bad, "no")
	}
	if !status.Guarded(r) {
		guard = paint(Bad, r.Guard)
	}
	if r.Missing > 0 {
		missing = paint(Warning, missing)
	}
	kinds := map[plan.Kind]int{}
	for _, f := range r.Findings {
		kinds[f.Kind]++
	}
	var notes []string
	if r.Error != "" {
		notes = append(notes, paint(Bad, "unreadable"))
	}
	if r.Suspended {
		notes = append(notes, "suspended")
	}
	if status.IsDegraded(r) {
		notes = append(notes, paint(Warning, "degraded"))
	}
	if len(kinds) > 0 {
		notes = append(notes, paint(Warning, kindCounts(kinds)))
	}
	cells := []string{
		text.Printable(r.Account), fence, guard, strconv.Itoa(r.Registered), missing,
		strconv.Itoa(r.Disabled + len(r.Withheld)), cmp.Or(strings.Join(notes, ", "), "-"), c.ui.sandboxCell(r.Sandbox),
	}
	if slices.Contains(r.Unknown, "specialists") {
		copy(cells[3:], []string{unknown, unknown, unknown})
	}
	if c.wide {
		cells = append(cells, c.ui.driftCells(r)...)
	}
	return cells
}

func (c *RootStatus) print(t status.Summary, rows []statusRow) {
	c.ui.Printf("%s: %d in need of attention, %d without the deny fence, %d not guarded, %d unreadable\n",
		text.Count(t.Accounts, "account"), t.Attention, t.Unfenced, t.Unguarded, t.Failed)
	if len(t.Findings) > 0 {
		c.ui.Printf("findings: %s\n", kindCounts(t.Findings))
	}
	if len(t.Strays) > 0 {
		var parts []string
		for _, s := range t.Strays {
			parts = append(parts, fmt.Sprintf("%s in %d", text.Printable(s.Name), s.Accounts))
		}
		c.ui.Printf("commonest strays: %s\n", strings.Join(parts, ", "))
	}
	if t.Suspended > 0 {
		c.ui.Printf("suspended: %s\n", text.Count(t.Suspended, "account"))
	}
	if len(t.Releases) > 1 || t.Behind+t.Held > 0 {
		var parts []string
		for _, r := range t.Releases {
			parts = append(parts, fmt.Sprintf("%d on %s", r.Accounts, releaseName(r.Release, r.Version)))
		}
		c.ui.Printf("releases: %s; %d behind, %d held\n", strings.Join(parts, ", "), t.Behind, t.Held)
	}
	if o := t.Rollout; o != nil {
		failed := ""
		if o.Failed {
			failed = "; its verification failed"
		}
		c.ui.Printf("rollout: %s, open for %s%s\n", rolloutName(o), time.Since(o.Opened).Truncate(time.Second), failed)
	}
	cut := c.ui.Out.Terminal && !c.verbose && !c.wide && len(rows) > screenful
	if cut {
		slices.SortStableFunc(rows, func(a, b statusRow) int { return int(b.urgency - a.urgency) })
		rows = rows[:min(t.Attention, screenful)]
	}
	if len(rows) == 0 {
		return
	}
	header := []string{"ACCOUNT", "FENCE", "GUARD", "LINES", "MISSING", "DISABLED", "FINDINGS", "SANDBOX"}
	if c.wide {
		header = append(header, driftColumns...)
	} else if !c.sandbox {
		header = header[:len(header)-1]
	}
	cells := make([][]string, len(rows))
	for i, row := range rows {
		cells[i] = row.cells[:len(header)]
	}
	c.ui.Printf("\n")
	c.ui.Table(header, cells)
	if more := t.Attention - len(rows); cut && more > 0 {
		c.ui.Printf("... and %d more that need attention; --verbose lists every account\n", more)
	}
}
