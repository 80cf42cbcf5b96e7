package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/sitedesk/sitedesk-account/internal/cli/view"
	"github.com/sitedesk/sitedesk-account/internal/ops"
)

type hooksInstall struct {
	hookFlags
	write writeFlags
	how   ops.HookOptions
}

func newHooksInstall(ui *view.Console) *cobra.Command {
	var c hooksInstall
	cmd := &cobra.Command{
		Use:   "install DIR | --all ROOT | --home",
		Short: "Register the guard with a harness",
		Long: `Registers the guard for Claude Code in each account's .claude/settings.json.
Codex, OpenCode and pi, and Claude Code under --home, get it in the settings of
the user who runs this, where it serves every account and agent home.

The hooks run a copy of this program, kept in ROOT/.sitedesk/, or with --home
under ~/.local/share/. Other entries stay as they are, and a second install
changes nothing.`,
		Example: `  sitedesk-account hooks install --all /srv/accounts --replace-legacy
  sitedesk-account hooks install --home --harness codex --trust`,
		RunE: func(cmd *cobra.Command, args []string) error { return c.run(cmd.Context(), ui, args) },
	}
	c.register(cmd, "claude")
	c.write.register(cmd)
	cmd.Flags().StringVar(&c.how.GuardBin, "guard-bin", "", "have the hooks run the program at `PATH` instead of a copy")
	cmd.Flags().BoolVar(&c.how.ReplaceLegacy, "replace-legacy", false, "remove the entries of the older fs-schema-guard scripts")
	cmd.Flags().BoolVar(&c.how.Trust, "trust", false, "record Codex's trust in this tool's own entries")
	return cmd
}

func (c *hooksInstall) run(ctx context.Context, ui *view.Console, args []string) error {
	scope, err := c.scope(args, ops.Claude)
	if err != nil {
		return err
	}
	if c.how.Trust && !slices.Contains(scope.Harnesses, ops.Codex) {
		return usagef("--trust is for Codex; add --harness codex, or leave it out")
	}
	if c.how.GuardBin, err = checkGuardBin(c.how.GuardBin); err != nil {
		return err
	}
	const command = "hooks install"
	report := ui.NewRun(command, c.write.options())
	scope.Progress = ui.Progress(command)
	return report.CloseHooksInstall(ops.InstallHooks(ctx, scope, c.write.options(), c.how, ownProgram(), report.Account))
}
