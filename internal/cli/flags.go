package cli

import (
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/sitedesk/sitedesk-account/internal/fleet"
	"github.com/sitedesk/sitedesk-account/internal/planner/hooks"
)

func jsonFlag(cmd *cobra.Command, to *bool) {
	cmd.Flags().BoolVar(to, "json", false, "print one JSON document, also on failure")
}

// writeFlags are those of every command that writes an account.
type writeFlags struct {
	dryRun, diff, json bool
	lockTimeout        time.Duration
}

func (f *writeFlags) register(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.dryRun, "dry-run", false, "say what would change and write nothing")
	cmd.Flags().BoolVar(&f.diff, "diff", false, "print the change as a unified diff; implies --dry-run")
	cmd.Flags().DurationVar(&f.lockTimeout, "lock-timeout", fleet.DefaultLockTimeout, "how long to wait for an account's lock")
	jsonFlag(cmd, &f.json)
}

// preview reports whether nothing is to be written.
func (f *writeFlags) preview() bool { return f.dryRun || f.diff }

// wait is --lock-timeout as the packages take it: for them, 0 is the default.
func (f *writeFlags) wait() time.Duration {
	if f.lockTimeout <= 0 {
		return -1
	}
	return f.lockTimeout
}

// options starts the options of a run, which the history knows by this command.
func (f *writeFlags) options(command string) fleet.Options {
	return fleet.Options{Command: command, DryRun: f.dryRun, Diff: f.diff, LockTimeout: f.wait()}
}

// walkFlags are those of every command that can walk a root.
type walkFlags struct {
	all     bool
	exclude []string
	jobs    int
}

func (f *walkFlags) register(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.all, "all", false, "the argument is a root: take every account in it")
	f.registerForRoot(cmd)
}

// registerForRoot is register for a command that always takes a root.
func (f *walkFlags) registerForRoot(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.exclude, "exclude", nil, "leave out accounts whose directory name matches `GLOB`; may be repeated")
	cmd.Flags().IntVar(&f.jobs, "jobs", 0, "work on at most `N` accounts at once (default: chosen for the machine)")
}

// check vets the flags and the arguments: one root, or one account, or with
// several set, any number of accounts.
func (f *walkFlags) check(args []string, several bool) error {
	switch {
	case f.all && len(args) != 1:
		return usagef("name one root, the directory that holds the accounts; got %s", count(len(args), "argument"))
	case len(args) == 0:
		return usagef("name an account's directory, or a root with --all")
	case len(args) > 1 && !several:
		return usagef("name one account's directory, or a root with --all; got %s", count(len(args), "argument"))
	case !f.all && len(f.exclude) > 0:
		return usagef("--exclude applies to a root; add --all, or leave it out")
	case f.jobs < 0:
		return usagef("--jobs must be 1 or more")
	}
	if err := fleet.CheckGlobs(f.exclude); err != nil {
		return usagef("--exclude: %w", err)
	}
	return nil
}

// targets lists the accounts of arguments that passed check.
func (f *walkFlags) targets(args []string) (fleet.Targets, error) {
	if f.all {
		return fleet.Root(args[0], f.exclude)
	}
	return fleet.Dirs(args...)
}

// exactArgs is cobra.ExactArgs with an error that names what is missing.
func exactArgs(n int, what string) cobra.PositionalArgs {
	return func(_ *cobra.Command, args []string) error {
		if len(args) != n {
			return usagef("name %s; got %s", what, count(len(args), "argument"))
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
	if name == "" {
		return "", nil
	}
	program, err := hooks.CheckProgram(name)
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
