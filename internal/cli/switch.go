package cli

import (
	"github.com/spf13/cobra"

	"github.com/sitedesk/sitedesk-account/internal/cli/view"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/registry"
)

func newDisable(ui *view.Console) *cobra.Command {
	return newSwitch(ui, true, &cobra.Command{
		Use:   "disable {DIR | --all ROOT} NAME",
		Short: "Switch a specialist off",
		Long: `Names the specialist in agents-disabled.json, parks its file, and withholds its
routing line, which is saved for enable. Repeating the call is harmless, and
finishes an interrupted one. If only the routing lines fail, the exit is still 0
and the output says so.

With --all it is one run, which one undo takes back. An account that lacks the
specialist is skipped, unless its release or --platform has it. One whose routing
lines fail counts as failed.`,
		Example: `  sitedesk-account disable /srv/accounts/acme copywriter --json
  sitedesk-account disable --all /srv/accounts copywriter --where tier=trial --why "not in the trial"`,
	})
}

func newEnable(ui *view.Console) *cobra.Command {
	return newSwitch(ui, false, &cobra.Command{
		Use:   "enable {DIR | --all ROOT} NAME",
		Short: "Switch a specialist on",
		Long: `Takes the specialist's file from whichever folder under specialists/ has it, or
else from the platform, takes its name out of agents-disabled.json, and gives its
routing line back as it was. Repeating the call is harmless, and finishes an
interrupted one.

With --all it is one run, as for disable.`,
		Example: `  sitedesk-account enable /srv/accounts/acme copywriter
  sitedesk-account enable --all /srv/accounts copywriter --where tier=pro`,
	})
}

type switchCommand struct {
	ui       *view.Console
	request  registry.Request
	platform platformFlag
	write    writeFlags
	walk     walkFlags
}

func newSwitch(ui *view.Console, disable bool, cmd *cobra.Command) *cobra.Command {
	c := &switchCommand{ui: ui, request: registry.Request{Disable: disable}}
	cmd.GroupID, cmd.RunE, cmd.ValidArgsFunction = groupSpecialists, c.run, completeDirs
	cmd.Args = exactArgs(2, "the account's directory and the specialist")
	c.platform.register(cmd)
	c.write.register(cmd)
	c.write.registerFold(cmd)
	c.walk.register(cmd)
	cmd.Flags().BoolVar(&c.request.ResetStore, "reset-store", false,
		"rebuild an unreadable store from the parked files, keeping its broken bytes")
	return cmd
}

func (c *switchCommand) run(cmd *cobra.Command, args []string) error {
	if err := c.walk.check(args[:1], false); err != nil {
		return err
	}
	c.request.Name = args[1]
	if c.walk.All {
		return c.runAll(cmd)
	}
	p, err := c.platform.loadIfSound(cmd, c.ui)
	if err != nil {
		c.ui.SwitchNotStarted(args[0], args[1], err)
		return err
	}
	do, w := registry.Enable, c.write.options()
	if c.request.Disable {
		do = registry.Disable
	}
	s, err := do(cmd.Context(), args[0], args[1], registry.Options{Platform: p, Write: w, ResetStore: c.request.ResetStore})
	c.ui.Switch(cmd.Name(), s, w)
	return err
}

func (c *switchCommand) runAll(cmd *cobra.Command) error {
	out := c.write.newRun(c.ui, cmd.Name())
	p, err := c.platform.loadIfSound(cmd, c.ui)
	if err != nil {
		return out.Close(plan.Summary{}, err)
	}
	c.walk.Progress = c.ui.Progress(cmd.Name())
	summary, err := registry.SwitchAll(cmd.Context(), c.walk.Walk, c.write.options(), p, c.request, out.Account)
	return out.CloseWithUndo(c.walk.Walk, summary, err)
}
