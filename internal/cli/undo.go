package cli

import (
	"github.com/spf13/cobra"

	"github.com/sitedesk/sitedesk-account/internal/fleet"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/planner/undo"
)

type undoCommand struct {
	ui    *console
	write writeFlags
	walk  walkFlags
	undo  undo.Undo
}

func newUndo(ui *console) *cobra.Command {
	c := &undoCommand{ui: ui}
	cmd := &cobra.Command{
		Use:     "undo {DIR | --all ROOT --run ID}",
		GroupID: groupAccounts,
		Short:   "Take a run back",
		Long: `Restores the bytes and modes that a run replaced, and removes what it created. An
account in which one of those files has changed since is refused whole, unless
--force is given. An undo is itself a run, so nothing that it replaces is lost.
It never removes an account.`,
		Example: `  sitedesk-account undo /srv/accounts/acme --diff
  sitedesk-account undo --all /srv/accounts --run 20260105-093000-4be1c7`,
		ValidArgsFunction: completeDirs,
		RunE:              c.run,
	}
	c.write.register(cmd)
	c.walk.register(cmd)
	cmd.Flags().StringVar(&c.undo.Run, "run", "", "the `ID` of the run (default for one account: its latest)")
	cmd.Flags().BoolVar(&c.undo.Force, "force", false, "also replace files that have changed since the run")
	return cmd
}

func (c *undoCommand) run(cmd *cobra.Command, args []string) error {
	if err := c.walk.check(args, false); err != nil {
		return err
	}
	if c.undo.Run == "" && (c.walk.all || cmd.Flags().Changed("run")) {
		return usagef("name the run with --run ID; history lists them")
	}
	rep := c.ui.newReport("undo", &c.write)
	targets, err := c.walk.targets(args)
	if err != nil {
		return rep.close(plan.Summary{}, err)
	}
	opts := c.write.options("undo")
	opts.AnyDir, opts.Jobs = true, c.walk.jobs
	var stop func()
	opts.Progress, stop = c.ui.progress("undo")
	var undone string
	summary, err := fleet.Run(cmd.Context(), targets, opts, c.undo.Plan, func(r plan.Result, run string) {
		undone = max(undone, run)
		rep.account(r)
	})
	stop()
	if err == nil && undone == "" && summary.Failed == 0 {
		err = noSuchRun(args[0], c.undo.Run)
	}
	err = rep.close(summary, err)
	switch undone = text.Printable(undone); {
	case summary.Changed > 0 && !c.write.preview():
		rep.say("Run %s is taken back, as run %s. The next reconcile brings fences, regions and routing lines back in line.", undone, summary.Run)
	case summary.Changed == 0 && err == nil:
		rep.say("Nothing of run %s is left to take back.", undone)
	}
	return err
}
