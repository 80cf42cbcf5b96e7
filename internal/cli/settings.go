package cli

import (
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/sitedesk/sitedesk-account/internal/cli/view"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/format/yamledit"
	"github.com/sitedesk/sitedesk-account/internal/planner/settings"
)

func newSettings(ui *view.Console) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "settings",
		GroupID: groupAgents,
		Short:   "Read an agent's settings, and change those that it may change",
		Long: `Each setting has a class, given by the account's .claude/settings-classes.md:

  A  preference  the agent writes it freely
  B  consent     the agent writes it once the user has answered a question
  C  guarded     only a person writes it, by hand or on the platform's page

A key that the contract does not class is guarded. Anyone may read any setting.`,
		Example: `  sitedesk-account settings list
  sitedesk-account settings set replies.tone warm`,
		Args: cobra.ArbitraryArgs,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 {
				return usagef("settings has no command %q; use get, list, set, check or lint", args[0])
			}
			return cmd.Help()
		},
	}
	cmd.AddCommand(newSettingsGet(ui), newSettingsList(ui), newSettingsSet(ui), newSettingsCheck(ui), newSettingsLint(ui))
	return cmd
}

func newSettingsGet(ui *view.Console) *cobra.Command {
	var where settingsFlags
	cmd := &cobra.Command{
		Use:   "get KEY",
		Short: "Print the value in force for a key",
		Long: `Print a key's value from the settings file, or else its default. Text is printed
as it is, and any other value as one line of YAML.`,
		Example:           `  sitedesk-account settings get replies.tone`,
		Args:              exactArgs(1, "one key"),
		ValidArgsFunction: where.completeKey,
		RunE: func(_ *cobra.Command, args []string) error {
			view, err := viewSettings(ui, where, args[0])
			if err != nil {
				return err
			}
			s, err := view.Get(args[0])
			switch {
			case err != nil:
				return err
			case ui.JSON:
				ui.PrintJSON(s)
			case s.Value == nil || s.Value.Kind != yamledit.String:
				ui.Printf("%s\n", text.Printable(s.Value.String()))
			default:
				printText(ui, s.Value.Text)
			}
			return nil
		},
	}
	where.register(cmd)
	jsonFlag(readOnly(cmd))
	return cmd
}

// printText gives a program the very bytes, and a terminal no control characters.
func printText(ui *view.Console, s string) {
	for line := range strings.SplitSeq(strings.TrimSuffix(s, "\n"), "\n") {
		if ui.Out.Terminal {
			line = view.PrintableWithTabs(line)
		}
		ui.Printf("%s\n", line)
	}
}

func newSettingsList(ui *view.Console) *cobra.Command {
	var where settingsFlags
	cmd := &cobra.Command{
		Use:     "list",
		Short:   "List every setting with its class, value, default, consent and reason",
		Example: `  sitedesk-account settings list --account /srv/accounts/acme`,
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			view, err := viewSettings(ui, where, "")
			if err != nil {
				return err
			}
			if ui.JSON {
				ui.PrintJSON(struct {
					Settings []settings.Setting `json:"settings"`
				}{view.List()})
				return nil
			}
			var rows [][]string
			for _, s := range view.List() {
				consent := "-"
				if s.Consent != nil {
					consent = string(s.Consent.Answer) + " " + s.Consent.Time.Format(time.RFC3339)
				}
				row := []string{s.Key, string(s.Class), s.Value.String(), s.Default.String(), consent, s.Reason}
				for i := range row {
					row[i] = text.Printable(row[i])
				}
				rows = append(rows, row)
			}
			ui.Table([]string{"KEY", "CLASS", "VALUE", "DEFAULT", "CONSENT", "REASON"}, rows)
			return nil
		},
	}
	where.register(cmd)
	jsonFlag(readOnly(cmd))
	return cmd
}

func viewSettings(ui *view.Console, where settingsFlags, key string) (*settings.View, error) {
	place, err := where.place()
	if err != nil {
		return nil, err
	}
	warnOfSettings(ui, place.ignored)
	view, err := place.read().View(key)
	if err == nil {
		warnOfSettings(ui, view.Warnings)
	}
	return view, err
}

func warnOfSettings(ui *view.Console, warnings []error) {
	for _, w := range warnings {
		ui.Hint("warning: %v", w)
	}
}

func (f *settingsFlags) completeKey(_ *cobra.Command, args []string, _ string) (keys []string, _ cobra.ShellCompDirective) {
	if place, err := f.place(); err == nil && len(args) == 0 {
		if view, err := place.read().View(""); err == nil {
			for _, s := range view.List() {
				keys = append(keys, cobra.CompletionWithDesc(text.Printable(s.Key), s.Reason))
			}
		}
	}
	return keys, cobra.ShellCompDirectiveNoFileComp
}
