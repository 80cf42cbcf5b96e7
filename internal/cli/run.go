package cli

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/sitedesk/sitedesk-account/internal/cli/view"
	"github.com/sitedesk/sitedesk-account/internal/harness"
	"github.com/sitedesk/sitedesk-account/internal/launch"
)

func newRun(ui *view.Console) *cobra.Command {
	var home bool
	cmd := &cobra.Command{
		Use:     "run [--home] -- CMD [ARG]...",
		GroupID: groupAgents,
		Short:   "Start an agent, if the guard would run for it",
		Long: `If CMD is claude, codex, opencode or pi, checks that this harness would run the
guard with these arguments, these variables and the settings of this directory.
With --home, it also checks that MOSAIC_AGENT_NAME names an agent's home. It then
becomes CMD, with the same process id, environment and working directory.
Otherwise it exits 2.

Where the sandbox is on, Codex must be started this way, which gives it the
sandbox's rules as its permission profile.`,
		Example: "  MOSAIC_AGENT_NAME=ada sitedesk-account run --home -- claude\n  cd /srv/accounts/acme && sitedesk-account run -- codex",
		RunE: func(cmd *cobra.Command, argv []string) error {
			if len(argv) == 0 || !home && !slices.Contains(harness.All(), harness.Harness(filepath.Base(argv[0]))) {
				return usagef("write it as: run --home -- CMD, or for an account: run -- HARNESS")
			}
			if err := checkStart(cmd.Context(), ui, argv, home); err != nil {
				return err
			}
			return runAgent(ui, argv)
		},
	}
	cmd.Flags().BoolVar(&home, "home", false, "insist on the home rule")
	cmd.Flags().SetInterspersed(false)
	return declareWrites(cmd, true)
}

func checkStart(ctx context.Context, ui *view.Console, argv []string, home bool) error {
	if !home {
		if err := launch.CheckHooks(ctx, argv); err != nil {
			return usagef("the guard would not run %w", err)
		}
		return nil
	}
	start, err := launch.CheckHome(ctx, argv)
	if err != nil {
		return usagef("%w", err)
	}
	if !start.HomeExists {
		ui.Hint("The agent's home, %s, does not exist yet.", start.Home)
	}
	return nil
}

func runAgent(ui *view.Console, argv []string) error {
	program, err := exec.LookPath(argv[0])
	if err != nil {
		return err
	}
	rules, err := launch.ConfinedCodex(argv)
	if err != nil {
		return exitByCode(err)
	}
	ui.Flush()
	if rules != nil {
		return commandExit(rules.RunCodex(argv, serveSettings))
	}
	return fmt.Errorf("cannot start %s: %w", program, syscall.Exec(program, argv, os.Environ()))
}
