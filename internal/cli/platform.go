package cli

import (
	"github.com/spf13/cobra"

	"github.com/sitedesk/sitedesk-account/internal/cli/view"
	"github.com/sitedesk/sitedesk-account/internal/release"
	"github.com/sitedesk/sitedesk-account/templates"
)

func newPlatform(ui *view.Console) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "platform",
		GroupID: groupAccounts,
		Short:   "Start, check and compare the templates that accounts are made from",
		Example: `  sitedesk-account platform lint /opt/platform`,
		Args:    cobra.NoArgs,
		RunE:    func(*cobra.Command, []string) error { return usagef("name a subcommand: init, lint, diff or list") },
	}
	cmd.AddCommand(newPlatformInit(ui), newPlatformLint(ui), newPlatformDiff(ui), newPlatformList(ui))
	return readOnly(cmd)
}

func newPlatformInit(ui *view.Console) *cobra.Command {
	var write writeFlags
	cmd := &cobra.Command{
		Use:   "init DIR",
		Short: "Write the built-in platform and an example plugin, as a start",
		Long: `Writes a schema, an admin file, four specialists, a skill, a starter set of settings
and an example plugin into DIR. It replaces no file.`,
		Example:           `  sitedesk-account platform init /opt/platform`,
		Args:              exactArgs(1, "a directory for the platform"),
		ValidArgsFunction: completeDirs,
		RunE: func(cmd *cobra.Command, args []string) error {
			result := templates.InitPlatform(cmd.Context(), args[0], write.options())
			ui.PlatformInit(args[0], result, write.Write)
			return result.Err
		},
	}
	write.register(cmd)
	return cmd
}

func newPlatformLint(ui *view.Console) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "lint DIR",
		Short: "Report every defect of a platform",
		Long: `Reports each defect with its file and line, and exits 3 if there is any. For an
error, other commands refuse the platform. A warning is an unknown key, a file
under templates/ that nothing reads, or a specialist that a harness would misread.`,
		Example:           `  sitedesk-account platform lint /opt/platform`,
		Args:              exactArgs(1, "the platform's directory"),
		ValidArgsFunction: completeDirs,
		RunE: func(_ *cobra.Command, args []string) error {
			report, err := templates.Lint(args[0])
			if err != nil {
				return err
			}
			ui.PlatformLint(report)
			if len(report.Defects) > 0 {
				return lintFound(len(report.Defects))
			}
			return nil
		},
	}
	jsonFlag(cmd)
	return readOnly(cmd)
}

func newPlatformDiff(ui *view.Console) *cobra.Command {
	var root string
	cmd := &cobra.Command{
		Use:   "diff OLD NEW",
		Short: "Show what changes for agents from one platform to another",
		Long: `Lists the rows, specialists and classes of settings that differ, first those that
let agents do more, and then the diff of the files. OLD and NEW are directories.
With --root, each may also be the id of a stored release, or "current".`,
		Example: `  sitedesk-account platform diff /opt/platform.old /opt/platform
  sitedesk-account platform diff --root /srv/accounts current /opt/platform`,
		Args:              exactArgs(2, "the old and the new platform"),
		ValidArgsFunction: completeDirs,
		RunE: func(_ *cobra.Command, args []string) error {
			result, err := release.Diff(root, args[0], args[1])
			if err == nil {
				ui.PlatformDiff(result)
			}
			return exitByCode(err)
		},
	}
	cmd.Flags().StringVar(&root, "root", "", "take releases from the `ROOT` that holds the accounts")
	_ = cmd.MarkFlagDirname("root") // the flag exists
	jsonFlag(cmd)
	return readOnly(cmd)
}

func newPlatformList(ui *view.Console) *cobra.Command {
	cmd := &cobra.Command{
		Use:               "list ROOT",
		Short:             "List a root's stored releases, with version, time and number of accounts",
		Example:           `  sitedesk-account platform list /srv/accounts`,
		Args:              exactArgs(1, "the root, the directory that holds the accounts"),
		ValidArgsFunction: completeDirs,
		RunE: func(cmd *cobra.Command, args []string) error {
			if args[0] == "" {
				return usagef("the root's path is empty; name the directory that holds the accounts")
			}
			list, err := release.List(cmd.Context(), args[0])
			ui.ReleaseList(list)
			return err
		},
	}
	jsonFlag(cmd)
	return readOnly(cmd)
}
