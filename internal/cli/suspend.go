package cli

import (
	"github.com/spf13/cobra"

	"github.com/sitedesk/sitedesk-account/internal/cli/view"
	"github.com/sitedesk/sitedesk-account/provision"
)

func newSuspend(ui *view.Console) *cobra.Command {
	return accountsCommand(ui, provision.Suspend, provision.SuspendAll, &cobra.Command{
		Use:   "suspend {DIR | --all ROOT}",
		Short: "Stop an account's agents until it is resumed",
		Long: `run starts nothing in a suspended account, and the guard refuses every prompt and
tool call of an agent that is still running. A command that has started is not ended.
Upgrades and the periodic job go on. A lock that an agent or a script holds delays
this by --lock-timeout at most.`,
		Example: `  sitedesk-account suspend /srv/accounts/acme --why 'invoice 1042 is unpaid'
  sitedesk-account suspend --all /srv/accounts --where tier=trial`,
	})
}

func newResume(ui *view.Console) *cobra.Command {
	return accountsCommand(ui, provision.Resume, provision.ResumeAll, &cobra.Command{
		Use:   "resume {DIR | --all ROOT}",
		Short: "Let a suspended account's agents work again",
		Long:  `Ends a suspension. An agent that is still running goes on with its next prompt.`,
		Example: `  sitedesk-account resume /srv/accounts/acme
  sitedesk-account resume --all /srv/accounts --where suspended=true`,
	})
}
