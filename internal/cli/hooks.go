package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/sitedesk/sitedesk-account/internal/cli/view"
	"github.com/sitedesk/sitedesk-account/internal/fleet"
	"github.com/sitedesk/sitedesk-account/internal/planner/hooks"
)

func newHooks(ui *view.Console) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "hooks",
		GroupID: groupAgents,
		Short:   "Register the guard with the agents' harnesses, and see whether it would run",
		Example: `  sitedesk-account hooks status --all /srv/accounts`,
		Args:    cobra.NoArgs,
		RunE:    func(*cobra.Command, []string) error { return usagef("name a subcommand: install or status") },
	}
	cmd.AddCommand(newHooksInstall(ui), newHooksStatus(ui))
	return cmd
}

// hookFlags say whose hooks, and where.
type hookFlags struct {
	walkFlags
	home  bool
	names []string
}

func (f *hookFlags) register(cmd *cobra.Command, byDefault string) {
	f.walkFlags.register(cmd)
	cmd.Flags().BoolVar(&f.home, "home", false, "take this user's own settings instead of an account")
	cmd.Flags().StringSliceVar(&f.names, "harness", nil, "`H` is claude, codex, opencode or pi; may be repeated (default: "+byDefault+")")
	completeHarnesses(cmd)
	cmd.ValidArgsFunction = completeDirs
}

func completeHarnesses(cmd *cobra.Command) {
	var names []string
	for _, h := range hooks.All() {
		names = append(names, string(h))
	}
	_ = cmd.RegisterFlagCompletionFunc("harness", cobra.FixedCompletions(names, cobra.ShellCompDirectiveNoFileComp)) // the flag exists
}

// choose vets the call. Only Claude Code keeps hooks in accounts; forUser lists
// the harnesses whose hooks are in the user's own settings.
func (f *hookFlags) choose(args []string, byDefault ...hooks.Harness) (inAccounts bool, forUser []hooks.Harness, err error) {
	switch {
	case f.home && (len(args) > 0 || f.All || len(f.Exclude) > 0):
		return false, nil, usagef("--home takes no account and no root")
	case !f.home && !f.All && len(args) == 0:
		return false, nil, usagef("name an account's directory, a root with --all, or --home")
	case !f.home:
		if err := f.check(args, false); err != nil {
			return false, nil, err
		}
	}
	var chosen []hooks.Harness
	for _, name := range f.names {
		h, err := hooks.Named(name)
		if err != nil {
			return false, nil, usagef("--harness: %w", err)
		}
		chosen = append(chosen, h)
	}
	if chosen == nil {
		chosen = byDefault
	}
	for _, h := range hooks.All() {
		switch {
		case !slices.Contains(chosen, h):
		case h == hooks.Claude && !f.home:
			inAccounts = true
		default:
			forUser = append(forUser, h)
		}
	}
	return inAccounts, forUser, nil
}

func (f *hookFlags) targets(args []string) (fleet.Targets, error) {
	if f.All {
		return fleet.Root(args[0], f.Exclude)
	}
	return fleet.Dirs(args...)
}
