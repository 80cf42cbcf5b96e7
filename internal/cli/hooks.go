package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/sitedesk/sitedesk-account/internal/cli/view"
	"github.com/sitedesk/sitedesk-account/internal/harness"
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
	cmd.Flags().StringSliceVar(&f.names, "harness", nil,
		"`H` is claude, codex, opencode or pi; may be repeated (default: "+byDefault+")")
	completeHarnesses(cmd)
	cmd.ValidArgsFunction = completeDirs
}

func completeHarnesses(cmd *cobra.Command) {
	var names []string
	for _, h := range harness.All() {
		names = append(names, string(h))
	}
	completeWith(cmd, "harness", names...)
}

// scope vets the call.
func (f *hookFlags) scope(args []string, byDefault ...harness.Harness) (scope harness.Scope, err error) {
	switch {
	case f.home && (len(args) > 0 || f.All || len(f.Flags()) > 0):
		return scope, usagef("--home takes no account and no root")
	case !f.home && !f.All && len(args) == 0:
		return scope, usagef("name an account's directory, a root with --all, or --home")
	case !f.home:
		err = f.check(args, false)
	}
	scope = harness.Scope{Walk: f.Walk, Home: f.home}
	for _, name := range f.names {
		h, err := harness.Named(name)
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

func newHooksInstall(ui *view.Console) *cobra.Command {
	var f hookFlags
	var write writeFlags
	var how harness.Options
	var privacy privacyFlags
	cmd := &cobra.Command{
		Use:   "install DIR | --all ROOT | --home",
		Short: "Register the guard with a harness",
		Long: `Registers the guard for Claude Code in each account's .claude/settings.json.
Codex, OpenCode and pi, and Claude Code under --home, get it in the settings of
the user who runs this, where it serves every account and agent home.

The hooks run a copy of this program, kept in ROOT/.sitedesk/, or with --home
under ~/.local/share/. Other entries stay as they are, and a second install
changes nothing.

--sandbox switches the kernel's sandbox on for the accounts named, and with
--home for every account and agent home in which this user starts the harness.
--no-sandbox and --no-isolation are recorded in the root, and last until
--sandbox or --isolation is given.`,
		Example: `  sitedesk-account hooks install --all /srv/accounts --replace-legacy
  sitedesk-account hooks install /srv/accounts/acme --no-sandbox
  sitedesk-account hooks install --home --harness codex --trust`,
		RunE: func(cmd *cobra.Command, args []string) error {
			scope, err := f.scope(args, harness.Claude)
			if err != nil {
				return err
			}
			if how.Trust && !slices.Contains(scope.Harnesses, harness.Codex) {
				return usagef("--trust is for Codex; add --harness codex, or leave it out")
			}
			if how.GuardBin, err = checkGuardBin(how.GuardBin); err != nil {
				return err
			}
			if how.Sandbox, how.Isolation, err = privacy.values(); err != nil {
				return err
			}
			if scope.Home && how.Isolation != nil {
				return usagef("isolation is set for accounts; name one, or a root with --all, in place of --home")
			}
			report := write.newRun(ui, "hooks install")
			scope.Progress = ui.Progress("hooks install")
			return report.CloseHooksInstall(harness.Install(cmd.Context(), scope, write.options(), ownProgram(), how, report.Account))
		},
	}
	f.register(cmd, "claude")
	write.register(cmd)
	privacy.register(cmd)
	cmd.Flags().StringVar(&how.GuardBin, "guard-bin", "", "have the hooks run the program at `PATH` instead of a copy")
	cmd.Flags().BoolVar(&how.ReplaceLegacy, "replace-legacy", false, "remove the entries of the older fs-schema-guard scripts")
	cmd.Flags().BoolVar(&how.Trust, "trust", false, "record Codex's trust in this tool's own entries")
	return cmd
}

func newHooksStatus(ui *view.Console) *cobra.Command {
	var f hookFlags
	var wide bool
	cmd := &cobra.Command{
		Use:   "status DIR | --all ROOT | --home",
		Short: "Say whether each harness would run the guard",
		Long: `Gives a row for each harness and capability: enforced, legacy, not installed,
awaiting trust, or absent, with what is wrong and the cure, and when the guard
last ran. Where the sandbox is on, it has a row too. The log then names the ways
to start a harness that may skip the guard. It writes nothing.

Run it as the user who runs the agents: Codex, OpenCode and pi keep their hooks
in that user's settings.`,
		Example: "  sitedesk-account hooks status /srv/accounts/acme",
		RunE: func(cmd *cobra.Command, args []string) error {
			scope, err := f.scope(args, harness.All()...)
			if err != nil {
				return err
			}
			report, err := harness.Status(cmd.Context(), scope)
			if report.Hooks != nil {
				ui.HookStatus(report, scope.All, wide)
			}
			return err
		},
	}
	f.register(cmd, "all")
	cmd.Flags().BoolVar(&wide, "wide", false, "give the sandbox a row also where it is off")
	jsonFlag(readOnly(cmd))
	return cmd
}
