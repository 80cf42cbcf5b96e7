package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/sitedesk/sitedesk-account/internal/cli/view"
	"github.com/sitedesk/sitedesk-account/internal/settings"
)

func newSettingsSet(ui *view.Console) *cobra.Command {
	var where settingsFlags
	var flags writeFlags
	var answer string
	cmd := &cobra.Command{
		Use:   "set KEY VALUE",
		Short: "Change a preference, or a setting that the user has agreed to",
		Long: `Change one value, and no other byte of the settings file.

A preference (A) is written. A consent key (B) exits 5 with a question for the
user; repeat the call with their answer in --consent. Any other key exits 4.
Setting a consent key to its default needs no consent, and --consent no returns
it to its default.

VALUE is read as YAML and must fit the type of the key's default; for a text
default it stays text. Put -- before a VALUE that starts with a dash.`,
		Example: `  sitedesk-account settings set replies.tone warm
  sitedesk-account settings set memory.personal_details true --consent yes`,
		Args:              exactArgs(2, "a key and its value"),
		ValidArgsFunction: where.completeKey,
		RunE: func(cmd *cobra.Command, args []string) error {
			consent := strings.ToLower(answer)
			if cmd.Flags().Changed("consent") && consent != "yes" && consent != "no" {
				return usagef("--consent takes the user's answer, yes or no; got %q", answer)
			}
			change, err := settings.Set(cmd.Context(), where.Paths, flags.options(), args[0], args[1], consent)
			ui.SettingChange("set", change, flags.Write)
			return exitByCode(err)
		},
	}
	where.register(cmd)
	flags.register(cmd)
	cmd.Flags().StringVar(&answer, "consent", "", "record the user's answer, `yes|no`, about a consent key")
	completeWith(cmd, "consent", "yes", "no")
	cmd.SetFlagErrorFunc(func(_ *cobra.Command, err error) error {
		return usagef("%w; a value that starts with a dash goes after --, as in: settings set KEY -- -1", err)
	})
	return cmd
}

func newSettingsUnset(ui *view.Console) *cobra.Command {
	var where settingsFlags
	var flags writeFlags
	cmd := &cobra.Command{
		Use:   "unset KEY",
		Short: "Return a preference or a consent setting to its default",
		Long: `Delete one key from the settings file, so that its default applies. This needs
no consent. A guarded key exits 4.`,
		Example:           `  sitedesk-account settings unset replies.tone`,
		Args:              exactArgs(1, "one key"),
		ValidArgsFunction: where.completeKey,
		RunE: func(cmd *cobra.Command, args []string) error {
			change, err := settings.Unset(cmd.Context(), where.Paths, flags.options(), args[0])
			ui.SettingChange("unset", change, flags.Write)
			return exitByCode(err)
		},
	}
	where.register(cmd)
	flags.register(cmd)
	return cmd
}
