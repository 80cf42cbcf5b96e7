package cli

import (
	"github.com/spf13/cobra"

	"github.com/sitedesk/sitedesk-account/internal/cli/view"
	"github.com/sitedesk/sitedesk-account/internal/history"
)

type undoCommand struct {
	ui    *view.Console
	write writeFlags
	walk  walkFlags
	id    string
	force bool
}

func newUndo(ui *view.Console) *cobra.Command {
	c := &undoCommand{ui: ui}
	cmd := &cobra.Command{
		Use:     "undo {DIR | --all ROOT --run ID}",
		GroupID: groupAccounts,
		Short:   "Take a run back",
		Long: `Restores the bytes and modes that a run replaced, and removes what it created. An
account in which one of those files has changed since is refused whole, unless
--force is given. An undo is itself a run, so nothing that it replaces is lost.
It never removes an account, and --force leaves a specialist disabled that
another run disabled.`,
		Example: `  sitedesk-account undo /srv/accounts/acme --diff
  sitedesk-account undo --all /srv/accounts --run 20260105-093000-4be1c7`,
		ValidArgsFunction: completeDirs,
		RunE:              c.run,
	}
	c.write.register(cmd)
	c.walk.register(cmd)
	cmd.Flags().StringVar(&c.id, "run", "", "the `ID` of the run (default for one account: its latest)")
	cmd.Flags().BoolVar(&c.force, "force", false, "also replace files that have changed since the run")
	return cmd
}

func (c *undoCommand) run(cmd *cobra.Command, args []string) error {
	if err := c.walk.check(args, false); err != nil {
		return err
	}
	if c.id == "" && c.walk.All {
		return usagef("name the run with --run ID; history lists them")
	}
	rep := c.write.newRun(c.ui, "undo")
	opts := history.UndoOptions{Options: runOptions(nil, &c.write, &c.walk), Run: c.id, Force: c.force}
	opts.Report, opts.Progress = rep.Account, c.ui.Progress("undo")
	undo := history.Undo
	if c.walk.All {
		undo = history.UndoAll
	}
	done, err := undo(cmd.Context(), args[0], opts)
	return rep.CloseUndo(done, len(c.walk.Flags()) > 0, err)
}
