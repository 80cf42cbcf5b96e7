package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/sitedesk/sitedesk-account/internal/cli/view"
	"github.com/sitedesk/sitedesk-account/internal/guard/hook"
)

func newGuard(ui *view.Console) *cobra.Command {
	cmd := hookCommand(ui, hook.Hook{}, &cobra.Command{
		Use:     "guard",
		GroupID: groupAgents,
		Short:   "Judge an agent's prompt or tool call",
		Long: `A harness runs this before each prompt and tool call, with the call as
JSON on standard input. Exit 0 allows it. Exit 2 blocks it, and standard error
tells the agent why. Any failure of the guard itself blocks too.

"hooks install" registers it; "guard check" gives a person the same verdicts.`,
		Example: `  echo '{"tool_name": "Write", "tool_input": {"file_path": "secrets/x.env"}}' |
    sitedesk-account guard --account /srv/accounts/acme`,
	})
	cmd.AddCommand(newGuardCheck(ui), hookCommand(ui, hook.Hook{After: true}, &cobra.Command{
		Use:   "bash-post",
		Short: "Report the stray top-level names that a shell command left",
		Long: `A harness runs this after each shell command. It exits 2, with a line for each
top-level name that appeared during the command and is neither allowed nor
declared. It deletes nothing. Under Codex it exits 0 and prints those lines as
additionalContext, so that the command's output reaches the agent too.`,
		Example: `  sitedesk-account guard bash-post --account /srv/accounts/acme < envelope.json`,
	}))
	return cmd
}

// hookCommand gives a hook its help, and runs it for a caller of Run; main takes the short way.
func hookCommand(ui *view.Console, h hook.Hook, cmd *cobra.Command) *cobra.Command {
	h.AddFlags(cmd.Flags())
	_ = cmd.MarkFlagDirname("account") // it exists
	completeHarnesses(cmd)
	readOnly(cmd).Args = cobra.NoArgs
	cmd.RunE = func(*cobra.Command, []string) error {
		if code := h.Run(ui.In, ui, ui.Err); code != 0 {
			return &exitError{code: code}
		}
		return nil
	}
	return cmd
}

func newGuardCheck(ui *view.Console) *cobra.Command {
	var account string
	cmd := &cobra.Command{
		Use:   "check PATH...",
		Short: "Say why an agent may or may not write a path",
		Long: `Gives the verdict that a file tool would get for each path, with the rule and
its line in SCHEMA.md, and exits 2 if any is blocked.

A relative path starts at --account, or else at the working directory. Run
outside any account, it judges each path by the account that holds it.`,
		Example: "  sitedesk-account guard check --account /srv/accounts/acme output/x.txt secrets/x.env",
		RunE: func(_ *cobra.Command, paths []string) error {
			if len(paths) == 0 || slices.Contains(paths, "") {
				return usagef("name the paths to check")
			}
			result, err := hook.Check(account, paths)
			if err != nil {
				return usagef("--account: %w", err)
			}
			ui.GuardCheck(result)
			if slices.ContainsFunc(result.Paths, func(c hook.CheckedPath) bool { return !c.Allowed }) {
				return &exitError{code: hook.Blocked}
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&account, "account", "", hook.AccountUsage)
	_ = cmd.MarkFlagDirname("account") // it exists
	jsonFlag(readOnly(cmd))
	return cmd
}
