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
)

// jsonFlag declares --json, by which Run chooses the view.
func jsonFlag(cmd *cobra.Command) {
	cmd.Flags().Bool("json", false, "print one JSON document, also on failure")
}

func quietFlag(cmd *cobra.Command, to *bool) {
	cmd.Flags().BoolVarP(to, "quiet", "q", false, "log only changes, findings and failures")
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

// accountFlag is --account for a command that otherwise takes the working directory's.
func accountFlag(cmd *cobra.Command, dir *string) {
	cmd.Flags().StringVar(dir, "account", "", "the account's `DIR` (default: the one that holds the working directory)")
	_ = cmd.MarkFlagDirname("account") // the flag exists
}

// mayBeEmpty lists the flags for which "" has a meaning. The packaged service passes an
// empty --metrics-file when no metrics are wanted.
var mayBeEmpty = []string{"actor", "metrics-file", "plugin", "why"}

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

// completeWith offers these words for a flag that the command has.
func completeWith(cmd *cobra.Command, flag string, words ...string) {
	_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp))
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
