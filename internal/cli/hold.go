package cli

import (
	"github.com/spf13/cobra"

	"github.com/sitedesk/sitedesk-account/internal/cli/view"
	"github.com/sitedesk/sitedesk-account/provision"
)

func newHold(ui *view.Console) *cobra.Command {
	return accountsCommand(ui, provision.Hold, provision.HoldAll, &cobra.Command{
		Use:   "hold {DIR | --all ROOT}",
		Short: "Keep an account on its own release",
		Long: `upgrade and rollback skip a held account, and no rollout waits for it. reconcile
goes on looking after it, by its own release. unhold ends that.`,
		Example: `  sitedesk-account hold /srv/accounts/acme --why 'year-end closing'
  sitedesk-account hold --all /srv/accounts --where tier=enterprise`,
	})
}

func newUnhold(ui *view.Console) *cobra.Command {
	return accountsCommand(ui, provision.Unhold, provision.UnholdAll, &cobra.Command{
		Use:     "unhold {DIR | --all ROOT}",
		Short:   "Let upgrades reach a held account again",
		Long:    `Ends a hold. The account stays as it is until the next upgrade or rollback.`,
		Example: `  sitedesk-account unhold /srv/accounts/acme`,
	})
}
