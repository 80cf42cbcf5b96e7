package cli

import (
	"github.com/spf13/cobra"

	"github.com/sitedesk/sitedesk-account/internal/cli/view"
	"github.com/sitedesk/sitedesk-account/internal/fleet"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/release"
	"github.com/sitedesk/sitedesk-account/internal/status"
)

// walkFlags are those of every command that can walk a root.
type walkFlags struct {
	fleet.Walk
	cmd *cobra.Command
}

func (f *walkFlags) register(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.All, "all", false, "the argument is a root: take every account in it")
	f.registerForRoot(cmd)
}

// registerForRoot is register for a command that always takes a root.
func (f *walkFlags) registerForRoot(cmd *cobra.Command) {
	f.cmd = cmd
	cmd.Flags().StringArrayVar(&f.Exclude, "exclude", nil,
		"leave out accounts whose directory name matches `GLOB`; may be repeated")
	cmd.Flags().StringArrayVar(&f.Only, "only", nil, "take only accounts whose directory name matches `GLOB`; may be repeated")
	cmd.Flags().StringArrayVar(&f.Where, "where", nil,
		"take only accounts with `KEY=VALUE`, for role, tier, plugin, release, suspended or finding; may be repeated")
	cmd.Flags().IntVar(&f.Jobs, "jobs", 0, "work on at most `N` accounts at once (default: chosen for the machine)")
}

// registerAlwaysRoot is registerForRoot with an --all that changes nothing.
func (f *walkFlags) registerAlwaysRoot(cmd *cobra.Command) {
	cmd.Flags().Bool("all", false, "accepted as by the other commands; the argument is always a root")
	cmd.Annotations[rootKey], f.All = "true", true
	f.registerForRoot(cmd)
}

// check vets the flags and the arguments: one root, or one account, or with
// several set, any number of accounts.
func (f *walkFlags) check(args []string, several bool) error {
	switch {
	case f.All && len(args) != 1:
		return usagef("name one root, the directory that holds the accounts; got %s", text.Count(len(args), "argument"))
	case len(args) == 0:
		return usagef("name an account's directory, or a root with --all")
	case len(args) > 1 && !several:
		return usagef("name one account's directory, or a root with --all; got %s", text.Count(len(args), "argument"))
	case !f.All && len(f.Flags()) > 0:
		return usagef("%s applies to a root; add --all, or leave it out", f.Flags()[0])
	case f.Jobs < 0:
		return usagef("--jobs must be 1 or more")
	}
	if err := f.Check(); err != nil {
		return usagef("%w", err)
	}
	f.Paths, f.Selector = args, status.WithFindings(release.WithReleases(f.Selector))
	f.AllowUnmatched = f.cmd.Annotations[writesKey] != "true"
	f.Unmatched = warnOnce(consoleOf(f.cmd))
	return nil
}

// warnOnce gives each warning once, since a command may list its root several times.
func warnOnce(ui *view.Console) func(error) {
	given := map[string]bool{}
	return func(warning error) {
		if !given[warning.Error()] {
			given[warning.Error()] = true
			ui.Warn(warning)
		}
	}
}

// consoleOf returns the console that NewRoot has made the output of every command.
func consoleOf(cmd *cobra.Command) *view.Console { return cmd.OutOrStdout().(*view.Console) }
