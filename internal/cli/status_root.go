package cli

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/planner/hooks"
	"github.com/sitedesk/sitedesk-account/registry"
)

// screenful is how many accounts a terminal shows before the list is cut down.
const screenful = 40

// statusTotals counts accounts.
type statusTotals struct {
	Accounts  int               `json:"accounts"`
	Attention int               `json:"attention"`
	Unfenced  int               `json:"unfenced"`
	Unguarded int               `json:"unguarded"`
	Failed    int               `json:"failed"`
	Findings  map[plan.Kind]int `json:"findings"`
}

// statusRow is an account's line, and how badly it needs a person; 0 is not at all.
type statusRow struct {
	cells   []string
	urgency int
}

func (t *statusTotals) add(r registry.Report) (urgency int) {
	t.Accounts++
	for _, f := range r.Findings {
		t.Findings[f.Kind]++
	}
	if len(r.Findings) > 0 || r.Missing > 0 || r.Disabled > 0 || degraded(r) {
		urgency = 1
	}
	if r.Guard != string(hooks.Enforced) {
		t.Unguarded++
		urgency = 2
	}
	if !r.Fenced {
		t.Unfenced++
		urgency = 3
	}
	if r.Error != "" {
		t.Failed++
		urgency = 4
	}
	t.Attention += min(urgency, 1)
	return urgency
}

func degraded(r registry.Report) bool {
	return slices.ContainsFunc(r.Specialists, func(s registry.Specialist) bool { return s.Status == registry.Degraded })
}

func (c *statusCommand) root(ctx context.Context, root string, opts registry.StatusOptions) error {
	totals := statusTotals{Findings: map[plan.Kind]int{}}
	list := jsonList{ui: c.ui}
	var rows []statusRow
	var stop func()
	opts.Progress, stop = c.ui.progress("status")
	err := registry.StatusAll(ctx, root, opts, func(r registry.Report) {
		urgency := totals.add(r)
		c.ui.logResult("status", plan.Result{Account: r.Account, Outcome: plan.Failed, Error: r.Error}, false, true)
		c.ui.flushLog()
		if c.json {
			list.add("", r)
		} else {
			rows = append(rows, statusRow{c.cells(r), urgency})
		}
	})
	stop()
	if c.json {
		list.close("", totals, err)
	} else if totals.Accounts > 0 {
		c.printRoot(totals, rows)
	}
	if err == nil && totals.Failed > 0 {
		err = fmt.Errorf("%d of %s could not be read whole; the log above gives each cause", totals.Failed, count(totals.Accounts, "account"))
	}
	return err
}

func (c *statusCommand) cells(r registry.Report) []string {
	paint := c.ui.stdout.paint
	fence, guard, missing := paint(good, "yes"), paint(good, r.Guard), strconv.Itoa(r.Missing)
	if !r.Fenced {
		fence = paint(bad, "no")
	}
	if r.Guard != string(hooks.Enforced) {
		guard = paint(bad, r.Guard)
	}
	if r.Missing > 0 {
		missing = paint(warning, missing)
	}
	kinds := map[plan.Kind]int{}
	for _, f := range r.Findings {
		kinds[f.Kind]++
	}
	var notes []string
	if r.Error != "" {
		notes = append(notes, paint(bad, "unreadable"))
	}
	if degraded(r) {
		notes = append(notes, paint(warning, "degraded"))
	}
	if len(kinds) > 0 {
		notes = append(notes, paint(warning, kindCounts(kinds)))
	}
	if notes == nil {
		notes = []string{"-"}
	}
	return []string{
		text.Printable(r.Account), fence, guard, strconv.Itoa(r.Registered), missing,
		strconv.Itoa(r.Disabled + len(r.Withheld)), strings.Join(notes, ", "),
	}
}

func (c *statusCommand) printRoot(t statusTotals, rows []statusRow) {
	c.ui.printf("%s: %d in need of attention, %d without the deny fence, %d not guarded, %d unreadable\n",
		count(t.Accounts, "account"), t.Attention, t.Unfenced, t.Unguarded, t.Failed)
	if len(t.Findings) > 0 {
		c.ui.printf("findings: %s\n", kindCounts(t.Findings))
	}
	cut := c.ui.stdout.terminal && !c.verbose && len(rows) > screenful
	if cut {
		slices.SortStableFunc(rows, func(a, b statusRow) int { return b.urgency - a.urgency })
		rows = rows[:min(t.Attention, screenful)]
	}
	if len(rows) == 0 {
		return
	}
	cells := make([][]string, len(rows))
	for i, row := range rows {
		cells[i] = row.cells
	}
	c.ui.printf("\n")
	c.ui.table([]string{"ACCOUNT", "FENCE", "GUARD", "LINES", "MISSING", "DISABLED", "FINDINGS"}, cells)
	if more := t.Attention - len(rows); cut && more > 0 {
		c.ui.printf("... and %d more that need attention; --verbose lists every account\n", more)
	}
}
