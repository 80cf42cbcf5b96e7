package cli

import (
	"github.com/spf13/cobra"

	"github.com/sitedesk/sitedesk-account/internal/cli/view"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/settings"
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
				return usagef("settings has no command %q; use get, list, set, unset, apply, check or lint", args[0])
			}
			return cmd.Help()
		},
	}
	cmd.AddCommand(newSettingsGet(ui), newSettingsList(ui), newSettingsSet(ui), newSettingsUnset(ui), newSettingsApply(ui),
		newSettingsCheck(ui), newSettingsLint(ui))
	for _, sub := range cmd.Commands() {
		if served(sub.Name()) {
			forwardFromSandbox(ui, sub)
		}
	}
	return cmd
}

// settingsFlags say which files a settings command works on.
type settingsFlags struct{ settings.Paths }

func (f *settingsFlags) register(cmd *cobra.Command) {
	f.registerContract(cmd)
	cmd.Flags().StringVar(&f.File, "file", "", "the settings `FILE` (default: the account's .claude/agent-settings.yml)")
}

func (f *settingsFlags) registerContract(cmd *cobra.Command) {
	accountFlag(cmd, &f.Account)
	cmd.Flags().StringVar(&f.Contract, "contract", "", "the contract `FILE`, for settings outside any account")
	cmd.Flags().StringVar(&f.Defaults, "defaults", "",
		"the defaults `FILE` (default: agent-settings.defaults.yml beside the contract)")
}

func (f *settingsFlags) completeKey(_ *cobra.Command, args []string, _ string) (keys []string, _ cobra.ShellCompDirective) {
	list, _ := settings.List(f.Paths)
	if len(args) == 0 {
		for _, s := range list.Settings {
			keys = append(keys, cobra.CompletionWithDesc(text.Printable(s.Key), s.Reason))
		}
	}
	return keys, cobra.ShellCompDirectiveNoFileComp
}

func newSettingsGet(ui *view.Console) *cobra.Command {
	var where settingsFlags
	var walk walkFlags
	var root string
	cmd := &cobra.Command{
		Use:   "get KEY [--all ROOT]",
		Short: "Print the value in force for a key",
		Long: `Print a key's value from the settings file, or else its default. Text is printed
as it is, and any other value as one line of YAML. With --all, print each
account's value and whether it is the default.`,
		Example: `  sitedesk-account settings get replies.tone
  sitedesk-account settings get spend.daily_cap --all /srv/accounts`,
		Args:              exactArgs(1, "one key"),
		ValidArgsFunction: where.completeKey,
		RunE: func(cmd *cobra.Command, args []string) error {
			walk.All = cmd.Flags().Changed("all")
			if err := walk.check([]string{root}, false); err != nil {
				return err
			}
			if walk.All && where.Paths != (settings.Paths{}) {
				return usagef("--all reads each account's own files; leave out --account, --contract, --defaults and --file")
			}
			if walk.All {
				out := view.NewRootSetting(ui)
				walk.Progress = ui.Progress("settings get")
				summary, err := settings.GetAll(cmd.Context(), walk.Walk, args[0], out.Account)
				out.Close(summary, err)
				return err
			}
			s, err := settings.Get(where.Paths, args[0])
			ui.Warn(s.Warnings...)
			if err == nil {
				ui.Setting(s)
			}
			return exitByCode(err)
		},
	}
	where.register(cmd)
	cmd.Flags().StringVar(&root, "all", "", "take every account in `ROOT`")
	_ = cmd.MarkFlagDirname("all") // the flag exists
	walk.registerForRoot(cmd)
	jsonFlag(cmd)
	return readOnly(cmd)
}

func newSettingsList(ui *view.Console) *cobra.Command {
	var where settingsFlags
	cmd := &cobra.Command{
		Use:     "list",
		Short:   "List every setting with its class, value, default, consent and reason",
		Example: `  sitedesk-account settings list --account /srv/accounts/acme`,
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			list, err := settings.List(where.Paths)
			ui.Warn(list.Warnings...)
			if err == nil {
				ui.SettingsList(list)
			}
			return exitByCode(err)
		},
	}
	where.register(cmd)
	jsonFlag(cmd)
	return readOnly(cmd)
}

func newSettingsCheck(ui *view.Console) *cobra.Command {
	var where settingsFlags
	cmd := &cobra.Command{
		Use:   "check OLD NEW",
		Short: "Print the guarded settings that differ between two files",
		Long: `Compare two settings files, as a settings page does before it saves. The changed
leaves that are guarded are printed, sorted and one a line, with exit 3 if there
are any. Absent, null and "" are the same value. One of the files may be - for
standard input, and an OLD that does not exist counts as empty.`,
		Example: `  sitedesk-account settings check /srv/accounts/acme/.claude/agent-settings.yml /tmp/edited.yml`,
		Args:    exactArgs(2, "the old and the new settings file"),
		RunE: func(_ *cobra.Command, args []string) error {
			verdict, err := settings.CheckFiles(where.Paths, args[0], args[1], ui.In)
			ui.Warn(verdict.Warnings...)
			if err != nil {
				return exitByCode(err)
			}
			ui.SettingsVerdict(verdict)
			if len(verdict.Guarded) > 0 {
				return &exitError{code: exitFound}
			}
			return nil
		},
	}
	where.registerContract(cmd)
	jsonFlag(cmd)
	return readOnly(cmd)
}

func newSettingsLint(ui *view.Console) *cobra.Command {
	var where settingsFlags
	cmd := &cobra.Command{
		Use:   "lint",
		Short: "Report every defect of a contract and its defaults",
		Long: `Report, with file:line and exit 3: a default with no row, a row with no default,
a bad class, a key given twice, a wrong declared count, a consent key that is on
by default, and a file that does not parse.`,
		Example: `  sitedesk-account settings lint --account /srv/accounts/acme
  sitedesk-account settings lint --contract platform/templates/settings/settings-classes.md`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			lint, err := settings.LintFiles(where.Paths)
			ui.Warn(lint.Warnings...)
			if err != nil {
				return exitByCode(err)
			}
			ui.SettingsLint(lint)
			if len(lint.Defects) > 0 {
				return lintFound(len(lint.Defects))
			}
			return nil
		},
	}
	where.register(cmd)
	jsonFlag(cmd)
	return readOnly(cmd)
}
