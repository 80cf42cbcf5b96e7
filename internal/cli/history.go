package cli

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/sitedesk/sitedesk-account/internal/fleet"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/planner/undo"
)

type historyCommand struct {
	ui         *console
	walk       walkFlags
	id         string
	diff, json bool
}

// accountHistory is one element of the JSON document.
type accountHistory struct {
	Account string     `json:"account"`
	Runs    []undo.Run `json:"runs"`
	Error   string     `json:"error,omitempty"`
}

type historyTotals struct {
	Accounts int `json:"accounts"`
	Records  int `json:"records"`
	Failed   int `json:"failed"`
}

func newHistory(ui *console) *cobra.Command {
	c := &historyCommand{ui: ui}
	cmd := &cobra.Command{
		Use:     "history {DIR | --all ROOT}",
		GroupID: groupAccounts,
		Short:   "List the runs that changed an account",
		Long: `Lists each recorded run, oldest first, with its id, time, command and files. An
account keeps its last 20 runs, and always its last upgrade.`,
		Example: `  sitedesk-account history /srv/accounts/acme
  sitedesk-account history /srv/accounts/acme --run 20260105-093000-4be1c7 --diff`,
		ValidArgsFunction: completeDirs,
		RunE:              c.run,
	}
	c.walk.register(cmd)
	jsonFlag(cmd, &c.json)
	cmd.Flags().StringVar(&c.id, "run", "", "show only the run with this `ID`")
	cmd.Flags().BoolVar(&c.diff, "diff", false, "print the changes as a unified diff")
	return cmd
}

func (c *historyCommand) run(cmd *cobra.Command, args []string) error {
	if err := c.walk.check(args, false); err != nil {
		return err
	}
	var totals historyTotals
	var rows [][]string
	list := jsonList{ui: c.ui}
	targets, err := c.walk.targets(args)
	if err == nil {
		read := func(d *plan.Draft) []undo.Run { return undo.List(d, c.id, c.diff) }
		_, err = fleet.Run(cmd.Context(), targets, fleet.Options{DryRun: true, AnyDir: true, Jobs: c.walk.jobs}, read, func(r plan.Result, runs []undo.Run) {
			totals.Accounts, totals.Records = totals.Accounts+1, totals.Records+len(runs)
			if r.Err != nil {
				totals.Failed++
			}
			c.ui.logResult("history", r, false, true)
			c.ui.flushLog()
			if c.json {
				list.add("", accountHistory{r.Account, append([]undo.Run{}, runs...), r.Error})
				return
			}
			for _, run := range runs {
				c.ui.printDiff(run.Diff)
				rows = append(rows, c.cells(r.Account, run))
			}
		})
	}
	if err == nil && totals.Failed > 0 {
		err = fmt.Errorf("the history of %s could not be read whole; the log above gives each cause", count(totals.Failed, "account"))
	} else if err == nil && totals.Records == 0 && c.id != "" {
		err = noSuchRun(args[0], c.id)
	}
	switch {
	case c.json:
		list.close("", totals, err)
	case len(rows) > 0 && !c.diff:
		c.ui.table(c.columns("ACCOUNT", "RUN", "TIME", "COMMAND", "FILES"), rows)
	case len(rows) == 0 && err == nil:
		c.ui.hint("No run is recorded in %s.", args[0])
	}
	return err
}

func noSuchRun(dir, id string) error {
	if id == "" {
		return &text.Error{File: dir, Cause: "no run is recorded there", Cure: "there is nothing to take back"}
	}
	return &text.Error{File: dir, Cause: fmt.Sprintf("no run %q is recorded there", id), Cure: "history lists the runs that are kept"}
}

// columns drops the first, the account's, unless there are many.
func (c *historyCommand) columns(cells ...string) []string {
	if c.walk.all {
		return cells
	}
	return cells[1:]
}

func (c *historyCommand) cells(account string, run undo.Run) []string {
	const shownOnTerminal = 3
	var files []string
	for _, change := range run.Changes {
		if change.Op != plan.Mkdir && change.Op != plan.Rmdir && !slices.Contains(files, change.Path) {
			files = append(files, change.Path)
		}
	}
	if more := len(files) - shownOnTerminal; c.ui.stdout.terminal && c.id == "" && more > 1 {
		files = append(files[:shownOnTerminal], fmt.Sprintf("and %d more", more))
	}
	cells := c.columns(account, run.ID, run.Time.Format(time.RFC3339), strings.TrimSpace(run.Command+" "+run.Undoes), strings.Join(files, ", "))
	for i := range cells {
		cells[i] = text.Printable(cells[i])
	}
	return cells
}
