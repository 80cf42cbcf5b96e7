package cli

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/sitedesk/sitedesk-account/internal/cli/view"
	"github.com/sitedesk/sitedesk-account/internal/ops"
)

func newRun(ui *view.Console) *cobra.Command {
	var home bool
	cmd := &cobra.Command{
		Use:     "run --home -- CMD [ARG]...",
		GroupID: groupAgents,
		Short:   "Start a fleet agent, if the home rule can apply to it",
		Long: `Checks that MOSAIC_AGENT_NAME names an agent's home and, if CMD is claude, codex,
opencode or pi, that this harness would run the guard. It then becomes CMD, with
the same process id, environment and working directory. Otherwise it exits 2.`,
		Example: "  MOSAIC_AGENT_NAME=ada sitedesk-account run --home -- claude",
		RunE: func(cmd *cobra.Command, argv []string) error {
			if !home || len(argv) == 0 {
				return usagef("write it as: run --home -- CMD")
			}
			return runAgent(cmd.Context(), ui, argv)
		},
	}
	cmd.Flags().BoolVar(&home, "home", false, "insist on the home rule")
	cmd.Flags().SetInterspersed(false)
	return declareWrites(cmd, true)
}

func runAgent(ctx context.Context, ui *view.Console, argv []string) error {
	start, err := ops.CheckStart(ctx, argv)
	if err != nil {
		return usagef("%w", err)
	}
	program, err := exec.LookPath(argv[0])
	if err != nil {
		return err
	}
	if !start.HomeExists {
		ui.Hint("The agent's home, %s, does not exist yet.", start.Home)
	}
	ui.Flush()
	return fmt.Errorf("cannot start %s: %w", program, syscall.Exec(program, argv, os.Environ()))
}
