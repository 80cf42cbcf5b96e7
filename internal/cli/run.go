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
	"github.com/sitedesk/sitedesk-account/internal/fleet"
	"github.com/sitedesk/sitedesk-account/internal/guard"
	"github.com/sitedesk/sitedesk-account/internal/guard/hook"
	"github.com/sitedesk/sitedesk-account/internal/planner/hooks"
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
	place := guard.PlaceFromEnvironment("")
	if place.Agent == "" {
		return usagef("%s is not set, so the home rule cannot apply; set it to the agent's name", guard.AgentVariable)
	}
	home, err := guard.AgentHome(place.Home, place.Agent)
	if err != nil {
		return &exitError{hook.Blocked, err}
	}
	if h, err := hooks.Named(filepath.Base(argv[0])); err == nil {
		if row := hookState(ctx, h); row.State != hooks.Enforced {
			return usagef("the home rule cannot apply under %s (%s: %s): %s", h, row.Capability, row.State, row.Detail)
		}
	}
	program, err := exec.LookPath(argv[0])
	if err != nil {
		return err
	}
	if _, err := os.Stat(home); err != nil {
		ui.Hint("The agent's home, %s, does not exist yet.", home)
	}
	ui.Flush()
	return fmt.Errorf("cannot start %s: %w", program, syscall.Exec(program, argv, os.Environ()))
}

// hookState also counts the hooks of an account that Claude Code starts in.
func hookState(ctx context.Context, h hooks.Harness) hooks.Row {
	row := hooks.Overall(h.UserStatus())
	if h == hooks.Claude && row.State != hooks.Enforced {
		if _, rows := fleet.One(ctx, ".", fleet.Options{DryRun: true}, hooks.Status); rows != nil && hooks.Overall(rows).State == hooks.Enforced {
			return rows[0]
		}
	}
	return row
}
