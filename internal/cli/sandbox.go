package cli

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"

	"github.com/spf13/cobra"

	"github.com/sitedesk/sitedesk-account/internal/cli/view"
	"github.com/sitedesk/sitedesk-account/internal/guard/sandbox"
	"github.com/sitedesk/sitedesk-account/internal/launch"
)

func startsConfined(args []string) bool {
	return len(args) > 0 && args[0] == "run" || len(args) > 1 && args[0] == "sandbox" && (args[1] == "run" || args[1] == "shell")
}

// mainConfined is Main for what starts an agent, or one of its commands. It builds
// no other command, and leaves the signals alone, since they are to be passed on.
func mainConfined(args []string) int {
	ui := view.NewConsole(os.Stdin, view.NewStream(os.Stdout), view.NewStream(os.Stderr))
	root := &cobra.Command{
		Use:               view.Program,
		SilenceErrors:     true,
		SilenceUsage:      true,
		CompletionOptions: cobra.CompletionOptions{DisableDefaultCmd: true},
	}
	root.SetOut(ui)
	root.AddGroup(&cobra.Group{ID: groupAgents})
	root.AddCommand(newSandbox(ui), newRun(ui))
	return execute(context.Background(), ui, root, args)
}

func newSandbox(ui *view.Console) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "sandbox",
		GroupID: groupAgents,
		Short:   "Run a command so that the kernel keeps it to the account's schema",
		Long: `The sandbox is a set of Landlock rules made from the account's SCHEMA.md. To put
the agents' shells in it, give --sandbox to hooks install, provision or upgrade.`,
		Example: `  sitedesk-account sandbox show --account /srv/accounts/acme`,
		Args:    cobra.NoArgs,
		RunE:    func(*cobra.Command, []string) error { return usagef("name a subcommand: run or show") },
	}
	cmd.AddCommand(newSandboxRun(ui), newSandboxShow(ui), newSandboxShell(ui))
	return cmd
}

func newSandboxRun(*view.Console) *cobra.Command {
	var account string
	cmd := &cobra.Command{
		Use:   "run [--account DIR] -- COMMAND [ARG]...",
		Short: "Run a command confined",
		Long: `Runs COMMAND so that it, and all that it starts, can write only what sandbox show
lists. Streams, signals and the exit code pass through. With MOSAIC_AGENT_NAME
set, that agent's home counts too, and no account is needed.

Nothing is run if the schema cannot be read or the kernel cannot enforce it
(exit 1), or if COMMAND cannot be started (126) or found (127).`,
		Example: "  sitedesk-account sandbox run --account /srv/accounts/acme -- bash",
		RunE: func(_ *cobra.Command, argv []string) error {
			if len(argv) == 0 {
				return usagef("write it as: sandbox run [--account DIR] -- COMMAND")
			}
			return commandExit(launch.RunInSandbox(account, argv, serveSettings))
		},
	}
	accountFlag(cmd, &account)
	cmd.Flags().SetInterspersed(false)
	return declareWrites(cmd, true)
}

func newSandboxShow(ui *view.Console) *cobra.Command {
	var account string
	cmd := &cobra.Command{
		Use:   "show [--account DIR]",
		Short: "List what a confined command may write and read, and why",
		Long: `Lists each place that the sandbox opens, each that a rule asks for in vain, and
what this kernel can enforce. It writes nothing.`,
		Example: "  sitedesk-account sandbox show --account /srv/accounts/acme",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			report, err := launch.ShowSandbox(account)
			if err == nil {
				ui.Sandbox(report)
			}
			return exitByCode(err)
		},
	}
	accountFlag(cmd, &account)
	jsonFlag(readOnly(cmd))
	return cmd
}

// newSandboxShell is what the script that harnesses take for bash runs.
func newSandboxShell(*view.Console) *cobra.Command {
	var shell sandbox.Shell
	cmd := &cobra.Command{
		Use:     "shell --account DIR | --harness H -- [ARG]...",
		Short:   "Start bash for a harness, confined where the sandbox is on",
		Example: "  sitedesk-account sandbox shell --harness pi -- -c ls",
		Hidden:  true,
		RunE: func(_ *cobra.Command, args []string) error {
			shell.Program = ownProgram()
			return commandExit(shell.Run(args, serveSettings))
		},
	}
	accountFlag(cmd, &shell.Account)
	cmd.Flags().StringVar(&shell.Harness, "harness", "", "find the account from where `H` was started")
	cmd.MarkFlagsOneRequired("account", "harness")
	return declareWrites(cmd, true)
}

// commandExit ends this process as the command that it ran did.
func commandExit(code int, err error) error {
	const cannotStart, notFound = 126, 127 // as in a shell
	switch failed := errors.As(err, new(*sandbox.StartError)); {
	case failed && (errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist)):
		return &exitError{notFound, err}
	case failed:
		return &exitError{cannotStart, err}
	case err != nil:
		return exitByCode(errors.Join(err, errors.New("nothing was run")))
	}
	if code != 0 {
		return &exitError{code, nil}
	}
	return nil
}
