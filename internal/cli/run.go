package cli

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/sitedesk/sitedesk-account/internal/cli/view"
	"github.com/sitedesk/sitedesk-account/internal/ops"
)

func newRun(ui *view.Console) *cobra.Command {
	var home bool
	cmd := &cobra.Command{
		Use:     "run [--home] -- CMD [ARG]...",
		GroupID: groupAgents,
		Short:   "Start a fleet agent, if the home rule can apply to it",
		Long: `Checks that MOSAIC_AGENT_NAME names an agent's home and, if CMD is claude, codex,
opencode or pi, that this harness would run the guard. It then becomes CMD, with
the same process id, environment and working directory. Otherwise it exits 2.

Where the sandbox is on, Codex must be started this way, which gives it the
sandbox's rules as its permission profile. In an account, that needs no --home.`,
		Example: "  MOSAIC_AGENT_NAME=ada sitedesk-account run --home -- claude\n  cd /srv/accounts/acme && sitedesk-account run -- codex",
		RunE: func(cmd *cobra.Command, argv []string) error {
			if len(argv) == 0 || !home && filepath.Base(argv[0]) != string(ops.Codex) {
				return usagef("write it as: run --home -- CMD, or for an account: run -- codex")
			}
			if home {
				if err := checkHome(cmd.Context(), ui, argv); err != nil {
					return err
				}
			}
			return runAgent(ui, argv)
		},
	}
	cmd.Flags().BoolVar(&home, "home", false, "insist on the home rule")
	cmd.Flags().SetInterspersed(false)
	return declareWrites(cmd, true)
}

func checkHome(ctx context.Context, ui *view.Console, argv []string) error {
	start, err := ops.CheckStart(ctx, argv)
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
	rules, err := ops.ConfinedCodex(argv)
	if err != nil {
		return sandboxExit(err)
	}
	if ui.Flush(); rules != nil {
		return commandExit(rules.RunCodex(argv, serveSettings))
	}
	return fmt.Errorf("cannot start %s: %w", program, syscall.Exec(program, argv, os.Environ()))
}
