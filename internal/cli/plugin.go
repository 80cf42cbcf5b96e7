package cli

import (
	"github.com/spf13/cobra"

	"github.com/sitedesk/sitedesk-account/internal/cli/view"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/reconcile"
)

func newPlugin(ui *view.Console) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "plugin",
		GroupID: groupAccounts,
		Short:   "Switch one plugin on or off",
		Long: `Changes one plugin in account.json and its rows in SCHEMA.md, and no template.
The rows come from the release that the account is on; --platform is only for an
account that has recorded none.`,
		Example: `  sitedesk-account plugin add /srv/accounts/acme billing
  sitedesk-account plugin remove --all /srv/accounts billing --where tier=trial`,
		Args: cobra.ArbitraryArgs,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 {
				return usagef("plugin has no command %q; use add or remove", args[0])
			}
			return cmd.Help()
		},
	}
	cmd.AddCommand(
		pluginCommand(ui, true, &cobra.Command{
			Use:   "add {DIR | --all ROOT} NAME",
			Short: "Switch a plugin on",
			Long: `Adds the plugin to account.json, and the folders and files that it owns to
SCHEMA.md, as the account's own release has them. An account without a list of
plugins has them all already.`,
			Example: `  sitedesk-account plugin add /srv/accounts/acme billing --why "ordered today"`,
		}),
		pluginCommand(ui, false, &cobra.Command{
			Use:   "remove {DIR | --all ROOT} NAME",
			Short: "Switch a plugin off",
			Long: `Takes the plugin out of account.json, and its rows out of SCHEMA.md. An account
without a list of plugins gets a list of the others. The plugin's folders stay,
and are reported as strays.`,
			Example: `  sitedesk-account plugin remove --all /srv/accounts billing --where tier=trial --fold`,
		}),
	)
	return cmd
}

func pluginCommand(ui *view.Console, enabled bool, cmd *cobra.Command) *cobra.Command {
	var platform platformFlag
	var write writeFlags
	var walk walkFlags
	cmd.Args, cmd.ValidArgsFunction = exactArgs(2, "the account's directory and the plugin"), completeDirs
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := walk.check(args[:1], false); err != nil {
			return err
		}
		command := "plugin " + cmd.Name()
		out := write.newRun(ui, command)
		p, err := platform.loadIfSound(cmd, ui)
		if err != nil {
			return out.Close(plan.Summary{}, err)
		}
		walk.Progress = ui.Progress(command)
		summary, err := reconcile.SetPlugin(cmd.Context(), walk.Walk, write.options(), p, args[1], enabled, out.Account)
		return out.CloseWithUndo(walk.Walk, summary, err)
	}
	platform.register(cmd)
	write.register(cmd)
	write.registerFold(cmd)
	walk.register(cmd)
	return cmd
}
