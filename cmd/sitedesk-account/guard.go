package main

import (
	"os"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/sitedesk/sitedesk-account/internal/harness"
)

// exitBlocked is the only code at which a harness stops a write.
const exitBlocked = 2

// answerHook ends the process if it was started as a hook. That happens before
// every write of an agent, so nothing else is set up first.
func answerHook(args []string) {
	if hook, ok := harness.ParseHook(args); ok {
		os.Exit(runHook(hook))
	}
}

func runHook(hook harness.Hook) int {
	refusal := hook.Refusal(syscall.Stdin)
	if refusal == "" {
		return 0
	}
	// Not os.Stderr, which would die of a closed pipe with another exit code.
	if fd, err := syscall.Dup(syscall.Stderr); err == nil {
		_, _ = os.NewFile(uintptr(fd), "stderr").WriteString(refusal)
	}
	return exitBlocked
}

func newGuard(ui *console) *cobra.Command {
	cmd := hookCommand(harness.Hook{}, &cobra.Command{
		Use:     "guard",
		GroupID: groupAgents,
		Short:   "Judge an agent's tool call before it writes",
		Long: `A harness runs this before each file tool and shell command, with the call as
JSON on standard input. Exit 0 allows it. Exit 2 blocks it, and standard error
tells the agent why. Any failure of the guard itself blocks too.

"hooks install" registers it; "guard check" gives a person the same verdicts.`,
		Example: `  echo '{"tool_name": "Write", "tool_input": {"file_path": "secrets/x.env"}}' |
    sitedesk-account guard --account /srv/accounts/acme`,
	})
	cmd.AddCommand(newGuardCheck(ui), hookCommand(harness.Hook{After: true}, &cobra.Command{
		Use:   "bash-post",
		Short: "Report the stray top-level names that a shell command left",
		Long: `A harness runs this after each shell command. It exits 2, with a line for each
top-level name that appeared during the command and is neither allowed nor
declared. It deletes nothing.`,
	}))
	return cmd
}

// hookCommand gives a hook its help, and serves the spellings that answerHook leaves.
func hookCommand(hook harness.Hook, cmd *cobra.Command) *cobra.Command {
	accountFlag(cmd, &hook.Account)
	cmd.Flags().StringVar((*string)(&hook.Harness), "harness", string(harness.Claude), "whose call it is: `H` is claude, codex, opencode or pi")
	completeHarnesses(cmd)
	cmd.Args = cobra.NoArgs
	cmd.RunE = func(*cobra.Command, []string) error {
		if code := runHook(hook); code != 0 {
			return &exitError{code: code}
		}
		return nil
	}
	return cmd
}

func accountFlag(cmd *cobra.Command, to *string) {
	cmd.Flags().StringVar(to, "account", "", "the account's `DIR` (default: the outermost directory with a SCHEMA.md at or above the working directory)")
	_ = cmd.MarkFlagDirname("account") // it exists
}
