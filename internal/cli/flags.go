package cli

import (
	"os"
	"slices"
	"strconv"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sitedesk/sitedesk-account/internal/cli/view"
	"github.com/sitedesk/sitedesk-account/internal/fleet"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/harness"
	"github.com/sitedesk/sitedesk-account/internal/release"
	"github.com/sitedesk/sitedesk-account/internal/status"
)

// jsonFlag declares --json, by which Run chooses the view.
func jsonFlag(cmd *cobra.Command) {
	cmd.Flags().Bool("json", false, "print one JSON document, also on failure")
}

// writesKey is the annotation by which every command declares whether it
// writes, as "true" or "false". The guard's table of commands is tested against it.
const writesKey = "writes"

func declareWrites(cmd *cobra.Command, writes bool) *cobra.Command {
	cmd.Annotations = map[string]string{writesKey: strconv.FormatBool(writes)}
	return cmd
}

func readOnly(cmd *cobra.Command) *cobra.Command { return declareWrites(cmd, false) }

// writeFlags are those of every command that writes an account.
type writeFlags struct {
	fleet.Write
	fold bool
}

func (f *writeFlags) register(cmd *cobra.Command) {
	declareWrites(cmd, true)
	cmd.Flags().BoolVar(&f.DryRun, "dry-run", false, "say what would change and write nothing")
	cmd.Flags().BoolVar(&f.Diff, "diff", false, "print the change as a unified diff; implies --dry-run")
	cmd.Flags().DurationVar(&f.LockTimeout, "lock-timeout", fleet.DefaultLockTimeout, "how long to wait for an account's lock")
	cmd.Flags().StringVar(&f.Actor, "actor", "",
		"the `NAME` in the audit trail (default: $SITEDESK_ACTOR, the sudo user, or the user)")
	cmd.Flags().StringVar(&f.Why, "why", "", "the `REASON` in the audit trail")
	jsonFlag(cmd)
}

// registerFold is for a command that makes the same changes in many accounts.
func (f *writeFlags) registerFold(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.fold, "fold", false, "show each distinct change once, with its accounts; implies --diff")
}

// options gives the flags as operations take them: there, a timeout of 0 is the default.
func (f *writeFlags) options() fleet.Write {
	w := f.Write
	w.BeforeMigration = harness.ReplaceOutdatedCopy(ownProgram())
	w.Diff = w.Diff || f.fold
	if w.LockTimeout <= 0 {
		w.LockTimeout = -1
	}
	return w
}

// newRun starts the output of a run with these flags.
func (f *writeFlags) newRun(ui *view.Console, command string) *view.Run {
	out := ui.NewRun(command, f.options())
	out.Fold = f.fold
	return out
}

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

// accountFlag is --account for a command that otherwise takes the working directory's.
func accountFlag(cmd *cobra.Command, dir *string) {
	cmd.Flags().StringVar(dir, "account", "", "the account's `DIR` (default: the one that holds the working directory)")
	_ = cmd.MarkFlagDirname("account") // the flag exists
}

// mayBeEmpty lists the flags for which "" has a meaning.
var mayBeEmpty = []string{"actor", "plugin", "why"}

// refuseEmptyFlags keeps a script's unset variable from passing for a flag that was left out,
// and so from choosing the default platform, tier or account.
func refuseEmptyFlags(cmd *cobra.Command) (err error) {
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		if err == nil && isEmpty(flag.Value) && !slices.Contains(mayBeEmpty, flag.Name) {
			err = usagef("--%s is empty; give it a value, or leave it out", flag.Name)
		}
	})
	return err
}

func isEmpty(value pflag.Value) bool {
	if list, isList := value.(pflag.SliceValue); isList {
		return len(list.GetSlice()) == 0 || slices.Contains(list.GetSlice(), "")
	}
	return value.String() == ""
}

// exactArgs is cobra.ExactArgs with an error that names what is missing.
func exactArgs(n int, what string) cobra.PositionalArgs {
	return func(_ *cobra.Command, args []string) error {
		if len(args) != n {
			return usagef("name %s; got %s", what, text.Count(len(args), "argument"))
		}
		return nil
	}
}

// completeDirs offers directories for a command's arguments.
func completeDirs(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	return nil, cobra.ShellCompDirectiveFilterDirs
}

// checkGuardBin vets --guard-bin, if it was given, and makes it absolute.
func checkGuardBin(name string) (string, error) {
	program, err := harness.CheckProgram(name)
	if err != nil {
		return "", usagef("--guard-bin: %w", err)
	}
	return program, nil
}

// ownProgram is the running binary, from which the guard's copy is made.
func ownProgram() string {
	path, _ := os.Executable() // without one, making a copy fails and says so
	return path
}
