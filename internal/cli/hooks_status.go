package cli

import (
	"github.com/spf13/cobra"

	"github.com/sitedesk/sitedesk-account/internal/cli/view"
	"github.com/sitedesk/sitedesk-account/internal/ops"
)

func newHooksStatus(ui *view.Console) *cobra.Command {
	var f hookFlags
	cmd := &cobra.Command{
		Use:   "status DIR | --all ROOT | --home",
		Short: "Say whether each harness would run the guard",
		Long: `Gives a row for each harness and capability: enforced, legacy, not installed,
awaiting trust, or absent, with what is wrong and the cure. It writes nothing.

Run it as the user who runs the agents: Codex, OpenCode and pi keep their hooks
in that user's settings.`,
		Example: "  sitedesk-account hooks status /srv/accounts/acme",
		RunE: func(cmd *cobra.Command, args []string) error {
			scope, err := f.scope(args, ops.Harnesses()...)
			if err != nil {
				return err
			}
			report, err := ops.HookStatus(cmd.Context(), scope)
			if report.Hooks != nil {
				ui.HookStatus(report, scope.All)
			}
			return err
		},
	}
	f.register(cmd, "all")
	jsonFlag(readOnly(cmd))
	return cmd
}
