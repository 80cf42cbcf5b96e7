package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/sitedesk/sitedesk-account/internal/cli/view"
	"github.com/sitedesk/sitedesk-account/internal/guard/sandbox"
	"github.com/sitedesk/sitedesk-account/internal/launch"
)

func newRun(ui *view.Console) *cobra.Command {
	request := launch.Request{Serve: serveSettings, Warn: ui.StartWarning}
	var dryRun bool
	cmd := &cobra.Command{
		Use:     "run [--account DIR] -- COMMAND [ARG]...",
		GroupID: groupAgents,
		Short:   "Start an agent, or any command, where it sees no other account",
		Long: `Starts COMMAND in an account. For a client, COMMAND and all that it starts see no
other account, have a HOME and a /tmp of their own, and can write nothing else.
Root first becomes the account's owner. A house is not isolated, nor is a fleet
agent that is started with --home.

Claude Code, Codex, OpenCode and pi are handed the account's schema, the Markdown
files in agents/admin/, its specialists and its plugins.

Streams and the exit code pass through, and a signal arrives once.

Nothing is started in a suspended account, or where other accounts cannot be
hidden (exit 1). Nor is claude, codex, opencode or pi with arguments, variables or
settings under which it would not run the guard (exit 2). If COMMAND cannot be
started the exit code is 126, and 127 if it is not found; with --home it is 1.`,
		Example: `  sitedesk-account run --account /srv/accounts/acme -- claude
  sitedesk-account run --account /srv/accounts/acme --dry-run -- node /opt/platform/agent.js
  MOSAIC_AGENT_NAME=ada sitedesk-account run --home -- claude`,
		RunE: func(cmd *cobra.Command, argv []string) error {
			if len(argv) == 0 {
				return usagef("write it as: run [--account DIR] -- COMMAND")
			}
			if ui.JSON && !dryRun {
				return usagef("--json needs --dry-run, since the output is the command's")
			}
			request.Argv = argv
			var code int
			var err error
			if dryRun {
				err = previewStart(cmd.Context(), ui, request)
			} else {
				code, err = launch.Run(cmd.Context(), request)
			}
			if err == nil || errors.As(err, new(*sandbox.StartError)) && !request.AgentHome {
				return commandExit(code, err)
			}
			return exitByCode(err)
		},
	}
	accountFlag(cmd, &request.Account)
	cmd.Flags().BoolVar(&request.AgentHome, "home", false, "start a fleet agent: insist on the home rule, and do not isolate")
	cmd.Flags().BoolVar(&request.Plain, "plain", false, "hand over no instructions, specialists or plugins")
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "show how the command would be started, and what it would see")
	jsonFlag(cmd)
	cmd.Flags().SetInterspersed(false)
	return declareWrites(cmd, true)
}

func previewStart(ctx context.Context, ui *view.Console, request launch.Request) error {
	plan, err := launch.Preview(ctx, request)
	if err == nil {
		ui.Start(plan)
	}
	return err
}
