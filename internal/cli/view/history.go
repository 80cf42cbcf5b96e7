package view

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/sitedesk/sitedesk-account/internal/history"
	"github.com/sitedesk/sitedesk-account/internal/plan"
)

// History prints the runs of one account or of a root.
type History struct {
	ui    *Console
	list  *List
	rows  [][]string
	root  bool // with a column of accounts
	whole bool // with every file of a run, on a terminal too
	diff  bool
	// On a terminal, a root gets one row for each run.
	byRun map[string]*runRow
}

type runRow struct {
	cells, accounts []string
	time            time.Time
	seen            int // how many runs were seen before it
}

// NewHistory starts the view. With diff it prints diffs in place of the table.
func NewHistory(ui *Console, root, oneRun, diff bool) *History {
	h := &History{ui: ui, list: ui.NewList("accounts"), root: root, whole: oneRun, diff: diff}
	if root && !oneRun && ui.Out.Terminal {
		h.byRun = map[string]*runRow{}
	}
	return h
}

// Account adds one account's runs.
func (h *History) Account(a history.AccountRuns) {
	h.ui.LogResult("history", a.Result, false, true)
	h.ui.FlushLog()
	h.list.Add(a, func() {
		for _, run := range a.Runs {
			h.ui.PrintDiff(run.Diff)
			subject := run.Undoes
			if h.ui.Out.Terminal {
				subject = cmp.Or(run.Subject, run.Undoes)
			}
			cells := h.runCells(run.ID, run.Time.Format(time.RFC3339), strings.TrimSpace(run.Command+" "+subject))
			if h.byRun == nil {
				files := h.some(filesOf(run.Changes))
				row := slices.Concat([]string{a.Account}, cells, []string{files})
				h.rows = append(h.rows, h.columns(Cells(row...)...))
				continue
			}
			if h.byRun[run.ID] == nil {
				h.byRun[run.ID] = &runRow{cells: cells, time: run.Time, seen: len(h.byRun)}
			}
			h.byRun[run.ID].accounts = append(h.byRun[run.ID].accounts, a.Account)
		}
	})
}

// runCells leaves the time out on a terminal, where room is short and the id starts with it.
func (h *History) runCells(id, time, command string) []string {
	if h.ui.Out.Terminal {
		return []string{id, command}
	}
	return []string{id, time, command}
}

func filesOf(changes []plan.Change) (files []string) {
	seen := make(map[string]bool, len(changes))
	for _, c := range changes {
		if c.Op != plan.Mkdir && c.Op != plan.Rmdir && !seen[c.Path] {
			files, seen[c.Path] = append(files, c.Path), true
		}
	}
	return files
}

// some joins names, of which a terminal gets only the first few.
func (h *History) some(names []string) string {
	const shown = 3
	if more := len(names) - shown; h.ui.Out.Terminal && !h.whole && more > 1 {
		names = append(names[:shown], fmt.Sprintf("and %d more", more))
	}
	return strings.Join(names, ", ")
}

// Close prints the table or ends the document.
func (h *History) Close(dir string, summary history.Summary, err error) {
	h.list.Close(summary, err, func() {
		heading := h.columns(slices.Concat([]string{"ACCOUNT"}, h.runCells("RUN", "TIME", "COMMAND"), []string{"FILES"})...)
		if h.byRun != nil {
			heading = append(h.runCells("RUN", "TIME", "COMMAND"), "ACCOUNTS")
			for _, id := range slices.SortedFunc(maps.Keys(h.byRun), h.runOrder) {
				h.rows = append(h.rows, Cells(append(h.byRun[id].cells, h.some(h.byRun[id].accounts))...))
			}
		}
		if len(h.rows) > 0 && !h.diff {
			h.ui.Table(heading, h.rows)
		} else if len(h.rows) == 0 && err == nil {
			h.ui.Hint("No run is recorded in %s.", dir)
		}
	})
}

// runOrder is by time, and within a second as the accounts have them.
func (h *History) runOrder(a, b string) int {
	return cmp.Or(h.byRun[a].time.Compare(h.byRun[b].time), cmp.Compare(h.byRun[a].seen, h.byRun[b].seen))
}

func (h *History) columns(cells ...string) []string {
	if h.root {
		return cells
	}
	return cells[1:]
}
