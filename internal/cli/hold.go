package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/sitedesk/sitedesk-account/internal/cli/view"
	"github.com/sitedesk/sitedesk-account/provision"
	"github.com/sitedesk/sitedesk-account/reconcile"
)

func newHold(ui *view.Console) *cobra.Command {
	return holdCommand(ui, provision.Hold, &cobra.Command{
		Use:   "hold DIR",
		Short: "Keep an account on its own release",
		Long: `upgrade and rollback skip a held account, and no rollout waits for it. reconcile
goes on looking after it, by its own release. unhold ends that.`,
		Example: `  sitedesk-account hold /srv/accounts/acme --why 'year-end closing'`,
	})
}

func newUnhold(ui *view.Console) *cobra.Command {
	return holdCommand(ui, provision.Unhold, &cobra.Command{
		Use:     "unhold DIR",
		Short:   "Let upgrades reach a held account again",
		Long:    `Ends a hold. The account stays as it is until the next upgrade or rollback.`,
		Example: `  sitedesk-account unhold /srv/accounts/acme`,
	})
}

func holdCommand(
	ui *view.Console,
	operation func(context.Context, string, reconcile.Options) (reconcile.Result, error),
	cmd *cobra.Command,
) *cobra.Command {
	var write writeFlags
	write.register(cmd)
	cmd.GroupID, cmd.Args, cmd.ValidArgsFunction = groupAccounts, exactArgs(1, "the account's directory"), completeDirs
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		rep := write.newRun(ui, cmd.Name())
		opts := runOptions(nil, &write, &walkFlags{})
		opts.Report = rep.Account
		return rep.CloseOne(operation(cmd.Context(), args[0], opts))
	}
	return cmd
}
