package cli

import (
	"github.com/spf13/cobra"

	"github.com/sitedesk/sitedesk-account/internal/cli/view"
	"github.com/sitedesk/sitedesk-account/internal/release"
	"github.com/sitedesk/sitedesk-account/provision"
)

type rollbackCommand struct {
	ui    *view.Console
	write writeFlags
	walk  walkFlags
	from  string
	quiet bool
}

func newRollback(ui *view.Console) *cobra.Command {
	c := &rollbackCommand{ui: ui}
	cmd := &cobra.Command{
		Use:     "rollback ROOT",
		GroupID: groupAccounts,
		Short:   "Withdraw a release, and take its accounts to the one before",
		Long: `Withdraws the release that upgrade last named, and merges into each of its accounts
the release that the account had before. Edits, disabled specialists, plugins and
settings all stay, however late they were made. The periodic job no longer brings
the release's rows. Repeating it changes nothing, and undo lifts the withdrawal.

It passes over releases that were withdrawn or failed their verification, and takes
back every account that is on one. An upgrade that is running stops first.`,
		Example: `  sitedesk-account rollback /srv/accounts --diff --fold
  sitedesk-account rollback /srv/accounts --from 3f1c9a27be04 --why 'breaks invoicing'`,
		ValidArgsFunction: completeDirs,
		RunE:              c.run,
	}
	c.write.register(cmd)
	c.write.registerFold(cmd)
	c.walk.registerAlwaysRoot(cmd)
	quietFlag(cmd, &c.quiet)
	cmd.Flags().StringVar(&c.from, "from", "", "withdraw the release `ID` (default: the one that upgrade last named)")
	return cmd
}

func (c *rollbackCommand) run(cmd *cobra.Command, args []string) error {
	if err := c.walk.check(args, false); err != nil {
		return err
	}
	if cmd.Flags().Changed("from") && !release.IsID(c.from) {
		return usagef("--from: %q is not the id of a release; give twelve hex digits, as platform list shows them", c.from)
	}
	rep := c.write.newRun(c.ui, "rollback")
	rep.Quiet = c.quiet
	opts := provision.RollbackOptions{Options: runOptions(nil, &c.write, &c.walk), From: c.from}
	opts.Progress, opts.Report = c.ui.Progress("rollback"), rep.Upgraded
	done, err := provision.RollbackAndTally(cmd.Context(), args[0], opts)
	return rep.CloseRollback(args[0], done, err)
}
