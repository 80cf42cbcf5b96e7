package cli

import (
	"github.com/spf13/cobra"

	"github.com/sitedesk/sitedesk-account/internal/cli/view"
	"github.com/sitedesk/sitedesk-account/internal/settings"
)

func newSettingsApply(ui *view.Console) *cobra.Command {
	var where settingsFlags
	var flags writeFlags
	var confirmed []string
	cmd := &cobra.Command{
		Use:   "apply FILE [--confirm KEY]...",
		Short: "Save a whole settings file for a person, as a settings page does",
		Long: `Replace the settings file by FILE, or for - by standard input. The check and the
write happen under one lock, and undo takes the run back.

If guarded settings differ that no --confirm names, they are printed one a line,
nothing is written, and the exit is 4. The guard blocks this command for agents.`,
		Example: `  sitedesk-account settings apply /tmp/edited.yml --account /srv/accounts/acme --confirm spend.daily_cap`,
		Args:    exactArgs(1, "the new settings file"),
		RunE: func(cmd *cobra.Command, args []string) error {
			applied, err := settings.Apply(cmd.Context(), where.Paths, flags.options(), args[0], ui.In, confirmed)
			ui.SettingsApplied(applied, flags.Write)
			return exitByCode(err)
		},
	}
	where.register(cmd)
	flags.register(cmd)
	cmd.Flags().StringArrayVar(&confirmed, "confirm", nil,
		"a person has confirmed the change of this guarded `KEY`; may be repeated")
	return cmd
}
