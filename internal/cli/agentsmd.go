package cli

import (
	"github.com/spf13/cobra"

	"github.com/sitedesk/sitedesk-account/internal/cli/view"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/reconcile"
)

func newAgentsMD(ui *view.Console) *cobra.Command {
	var platform platformFlag
	var write writeFlags
	cmd := &cobra.Command{
		Use:     "agents-md DIR",
		GroupID: groupSpecialists,
		Short:   "Reconcile only the routing lines",
		Long: `Adds a routing line to agents/admin/AGENTS.md for each live specialist that has
none, and withholds the lines of disabled ones. All other text stays. It is the
drop-in for agents-md-bootstrap.sh, and needs no SCHEMA.md or account.json.`,
		Example:           `  sitedesk-account agents-md /srv/accounts/acme`,
		Args:              exactArgs(1, "the account's directory"),
		ValidArgsFunction: completeDirs,
		RunE: func(cmd *cobra.Command, args []string) error {
			rep := write.newRun(ui, "agents-md")
			p, err := platform.loadIfSound(cmd, ui)
			if err != nil {
				return rep.Close(plan.Summary{}, err)
			}
			opts := runOptions(p, &write, &walkFlags{})
			opts.Report = rep.Account
			return rep.CloseOne(reconcile.RoutingLines(cmd.Context(), args[0], opts))
		},
	}
	platform.register(cmd)
	write.register(cmd)
	return cmd
}
