package view

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/ops"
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
}

// NewHistory starts the view. With diff it prints diffs in place of the table.
func NewHistory(ui *Console, root, oneRun, diff bool) *History {
	return &History{ui: ui, list: ui.NewList("accounts"), root: root, whole: oneRun, diff: diff}
}

// Account adds one account's runs.
func (h *History) Account(a ops.AccountHistory) {
	h.ui.LogResult("history", a.Result, false, true)
	h.ui.FlushLog()
	h.list.Add(a, func() {
		for _, run := range a.Runs {
			h.ui.PrintDiff(run.Diff)
			var files []string
			for _, change := range run.Changes {
				if change.Op != plan.Mkdir && change.Op != plan.Rmdir && !slices.Contains(files, change.Path) {
					files = append(files, change.Path)
				}
			}
			const shownOnTerminal = 3
			if more := len(files) - shownOnTerminal; h.ui.Out.Terminal && !h.whole && more > 1 {
				files = append(files[:shownOnTerminal], fmt.Sprintf("and %d more", more))
			}
			command := strings.TrimSpace(run.Command + " " + run.Undoes)
			h.rows = append(h.rows, h.columns(Cells(a.Account, run.ID, run.Time.Format(time.RFC3339), command, strings.Join(files, ", "))...))
		}
	})
}

// Close prints the table or ends the document.
func (h *History) Close(dir string, summary ops.HistorySummary, err error) {
	h.list.Close(summary, err, func() {
		if len(h.rows) > 0 && !h.diff {
			h.ui.Table(h.columns("ACCOUNT", "RUN", "TIME", "COMMAND", "FILES"), h.rows)
		} else if len(h.rows) == 0 && err == nil {
			h.ui.Hint("No run is recorded in %s.", dir)
		}
	})
}

func (h *History) columns(cells ...string) []string {
	if h.root {
		return cells
	}
	return cells[1:]
}

// Undone closes the report of an undo.
func (r *Run) Undone(done ops.Undone, err error) error {
	err = r.Close(done.Summary, err)
	switch run := text.Printable(done.Undoes); {
	case done.Changed > 0 && !r.write.Preview():
		r.Say("Run %s is taken back, as run %s. The next reconcile brings fences, regions and routing lines back in line.", run, done.Run)
	case done.Changed == 0 && err == nil:
		r.Say("Nothing of run %s is left to take back.", run)
	}
	return err
}
