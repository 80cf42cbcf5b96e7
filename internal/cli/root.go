package cli

import (
	"runtime/debug"

	"github.com/spf13/cobra"
)

const programName = "sitedesk-account"

// version is stamped by the linker in a release build.
var version string

// The groups of the command list in the help.
const (
	groupAccounts    = "accounts"
	groupSpecialists = "specialists"
	groupAgents      = "agents"
)

func newRoot(ui *console) *cobra.Command {
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use:   programName,
		Short: "Create agents' account directories, keep them in line, and guard their writes",
		Long: `sitedesk-account creates the account directories that AI agents work in, keeps
every one of them in line with the platform's templates, and stops agents from
writing what they must not.

Exit codes:
  0  done; findings alone do not change this
  1  something failed; the rest was still done
  2  wrong call; for the guard, blocked
  3  --check found work to do; --fail-on, a lint or a settings check found something
  4  a setting is guarded
  5  a setting needs the user's consent`,
		Example: `  sitedesk-account provision /srv/accounts/acme
  sitedesk-account reconcile --all /srv/accounts --diff`,
		Version:       buildVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetOut(ui.out)
	root.AddGroup(
		&cobra.Group{ID: groupAccounts, Title: "Accounts:"},
		&cobra.Group{ID: groupSpecialists, Title: "Specialists:"},
		&cobra.Group{ID: groupAgents, Title: "What agents may do:"},
	)
	for _, build := range []func(*console) *cobra.Command{
		newProvision, newReconcile, newUpgrade, newHistory, newUndo,
		newStatus, newDisable, newEnable, newAgentsMD,
		newGuard,
		newHooks,
		newRun,
		newSettings,
	} {
		root.AddCommand(build(ui))
	}
	markRunning(root, ui)
	return root
}

// markRunning lets finish tell cobra's own errors, which are all wrong calls,
// from those of a command.
func markRunning(cmd *cobra.Command, ui *console) {
	if run := cmd.RunE; run != nil {
		cmd.RunE = func(cmd *cobra.Command, args []string) error {
			ui.running = true
			return run(cmd, args)
		}
	}
	for _, sub := range cmd.Commands() {
		markRunning(sub, ui)
	}
}

func buildVersion() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "dev"
}
