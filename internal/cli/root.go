package cli

import (
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/sitedesk/sitedesk-account/internal/cli/view"
)

// The groups of the command list in the help.
const (
	groupAccounts    = "accounts"
	groupSpecialists = "specialists"
	groupAgents      = "agents"
)

// NewRoot returns the tree of commands. version is the one that a release build stamps, or "".
func NewRoot(ui *view.Console, version string) *cobra.Command {
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use:   view.Program,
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
		Version:       buildVersion(version),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetOut(ui)
	root.AddGroup(
		&cobra.Group{ID: groupAccounts, Title: "Accounts:"},
		&cobra.Group{ID: groupSpecialists, Title: "Specialists:"},
		&cobra.Group{ID: groupAgents, Title: "What agents may do:"},
	)
	for _, build := range []func(*view.Console) *cobra.Command{
		newProvision, newReconcile, newUpgrade, newConflicts, newResolve, newRollback, newHold, newUnhold,
		newHistory, newUndo, newAudit, newPlugin, newPlatform, newProfile, newSuspend, newResume, newQuarantine,
		newStatus, newDisable, newEnable, newAgentsMD,
		newGuard, newHooks, newSandbox, newRun, newSettings,
	} {
		root.AddCommand(build(ui))
	}
	return root
}

func buildVersion(version string) string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "dev"
}
