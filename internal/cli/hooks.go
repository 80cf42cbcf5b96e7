package cli

import (
	"github.com/spf13/cobra"

	"github.com/sitedesk/sitedesk-account/internal/cli/view"
	"github.com/sitedesk/sitedesk-account/internal/ops"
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
	for _, h := range ops.Harnesses() {
		names = append(names, string(h))
	}
	_ = cmd.RegisterFlagCompletionFunc("harness", cobra.FixedCompletions(names, cobra.ShellCompDirectiveNoFileComp)) // the flag exists
}

// scope vets the call.
func (f *hookFlags) scope(args []string, byDefault ...ops.Harness) (scope ops.HookScope, err error) {
	switch {
	case f.home && (len(args) > 0 || f.All || len(f.Exclude) > 0):
		return scope, usagef("--home takes no account and no root")
	case !f.home && !f.All && len(args) == 0:
		return scope, usagef("name an account's directory, a root with --all, or --home")
	case !f.home:
		err = f.check(args, false)
	}
	scope = ops.HookScope{Walk: f.Walk, Home: f.home}
	for _, name := range f.names {
		h, err := ops.HarnessNamed(name)
		if err != nil {
			return scope, usagef("--harness: %w", err)
		}
		scope.Harnesses = append(scope.Harnesses, h)
	}
	if scope.Harnesses == nil {
		scope.Harnesses = byDefault
	}
	return scope, err
}
