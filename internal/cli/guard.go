package cli

import (
	"syscall"

	"github.com/spf13/cobra"

	"github.com/sitedesk/sitedesk-account/internal/cli/view"
	"github.com/sitedesk/sitedesk-account/internal/guard/hook"
	"github.com/sitedesk/sitedesk-account/internal/guard/shell"
	_ "github.com/sitedesk/sitedesk-account/internal/startup/shellhook" // answers hooks before main starts
)

func newGuard(ui *view.Console) *cobra.Command {
	cmd := hookCommand(hook.Hook{}, &cobra.Command{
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
	cmd.AddCommand(newGuardCheck(ui), hookCommand(hook.Hook{After: true}, &cobra.Command{
		Use:   "bash-post",
		Short: "Report the stray top-level names that a shell command left",
		Long: `A harness runs this after each shell command. It exits 2, with a line for each
top-level name that appeared during the command and is neither allowed nor
declared. It deletes nothing.`,
		Example: `  sitedesk-account guard bash-post --account /srv/accounts/acme < envelope.json`,
	}))
	return cmd
}

// hookCommand gives a hook its help, and serves the spellings that hook.Parse leaves.
func hookCommand(k hook.Hook, cmd *cobra.Command) *cobra.Command {
	accountFlag(cmd, &k.Account)
	cmd.Flags().StringVar(&k.Harness, "harness", hook.Claude, "whose call it is: `H` is claude, codex, opencode or pi")
	completeHarnesses(cmd)
	readOnly(cmd).Args = cobra.NoArgs
	cmd.RunE = func(*cobra.Command, []string) error {
		if code := k.Read(syscall.Stdin).Answer(shell.Analyse); code != 0 {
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
