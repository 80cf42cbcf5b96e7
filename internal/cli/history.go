package cli

import (
	"github.com/spf13/cobra"

	"github.com/sitedesk/sitedesk-account/internal/cli/view"
	"github.com/sitedesk/sitedesk-account/internal/history"
)

type historyCommand struct {
	ui   *view.Console
	walk walkFlags
	id   string
	diff bool
}

func newHistory(ui *view.Console) *cobra.Command {
	c := &historyCommand{ui: ui}
	cmd := &cobra.Command{
		Use:     "history {DIR | --all ROOT}",
		GroupID: groupAccounts,
		Short:   "List the runs that changed an account",
		Long: `Lists each recorded run, oldest first, with its id, time, command and files. An
account keeps the last 20 runs each of its operators, its agents and the
periodic job, and always its last upgrade.`,
		Example: `  sitedesk-account history /srv/accounts/acme
  sitedesk-account history /srv/accounts/acme --run 20260105-093000-4be1c7 --diff`,
		ValidArgsFunction: completeDirs,
		RunE:              c.run,
	}
	c.walk.register(cmd)
	jsonFlag(cmd)
	cmd.Flags().StringVar(&c.id, "run", "", "show only the run with this `ID`")
	cmd.Flags().BoolVar(&c.diff, "diff", false, "print the changes as a unified diff")
	return readOnly(cmd)
}

func (c *historyCommand) run(cmd *cobra.Command, args []string) error {
	if err := c.walk.check(args, false); err != nil {
		return err
	}
	out := view.NewHistory(c.ui, c.walk.All, c.id != "", c.diff)
	summary, err := history.List(cmd.Context(), c.walk.Walk, c.id, c.diff, out.Account)
	out.Close(args[0], summary, err)
	return err
}
