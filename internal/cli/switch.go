package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/sitedesk/sitedesk-account/internal/cli/view"
	"github.com/sitedesk/sitedesk-account/registry"
)

func newDisable(ui *view.Console) *cobra.Command {
	return newSwitch(ui, registry.Disable, &cobra.Command{
		Use:   "disable DIR NAME",
		Short: "Switch a specialist off",
		Long: `Names the specialist in agents-disabled.json, parks its file, and withholds its
routing line, which is saved for enable. Repeating the call is harmless, and
finishes an interrupted one. If only the routing lines fail, the exit is still 0
and the output says so.`,
		Example: `  sitedesk-account disable /srv/accounts/acme copywriter --json`,
	})
}

func newEnable(ui *view.Console) *cobra.Command {
	return newSwitch(ui, registry.Enable, &cobra.Command{
		Use:   "enable DIR NAME",
		Short: "Switch a specialist on",
		Long: `Takes the specialist's file from whichever folder under specialists/ has it, or
else from the platform, takes its name out of agents-disabled.json, and gives its
routing line back as it was. Repeating the call is harmless, and finishes an
interrupted one.`,
		Example: `  sitedesk-account enable /srv/accounts/acme copywriter`,
	})
}

type switchFunc func(ctx context.Context, dir, name string, opts registry.Options) (registry.Switch, error)

func newSwitch(ui *view.Console, do switchFunc, cmd *cobra.Command) *cobra.Command {
	var platform platformFlag
	var flags writeFlags
	var resetStore bool
	cmd.GroupID, cmd.ValidArgsFunction = groupSpecialists, completeDirs
	cmd.Args = exactArgs(2, "the account's directory and the specialist")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		write := flags.options()
		p, err := platform.loadIfSound(cmd, ui)
		if err != nil {
			ui.SwitchNotStarted(args[0], args[1], err)
			return err
		}
		s, err := do(cmd.Context(), args[0], args[1], registry.Options{
			Platform: p, DryRun: write.DryRun, Diff: write.Diff, LockTimeout: write.LockTimeout, ResetStore: resetStore,
		})
		ui.Switch(cmd.Name(), s, write)
		return err
	}
	platform.register(cmd)
	flags.register(cmd)
	cmd.Flags().BoolVar(&resetStore, "reset-store", false, "rebuild an unreadable store from the parked files, keeping its broken bytes")
	return cmd
}
