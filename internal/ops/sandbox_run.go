package ops

import (
	"path/filepath"

	"github.com/sitedesk/sitedesk-account/internal/guard/sandbox"
	"github.com/sitedesk/sitedesk-account/internal/planner/hooks"
	"github.com/sitedesk/sitedesk-account/internal/planner/settings"
)

type (
	// SettingsRequest is a settings command that a confined process asks its parent to run.
	SettingsRequest = sandbox.Request
	// SettingsReply is how that command ended.
	SettingsReply = sandbox.Reply
	// SandboxShell is the script that harnesses take for bash.
	SandboxShell = sandbox.Shell
	// StartError is a command that could not be started.
	StartError = sandbox.StartError
)

// RunInSandbox runs a command confined, has serve answer its settings commands,
// and returns its exit code. A signal that ends it ends this process too.
func RunInSandbox(account string, argv []string, serve sandbox.Handler) (code int, err error) {
	rules, err := loadSandbox(account)
	if err != nil {
		return 0, err
	}
	return rules.Run(argv, serve)
}

// ConfinedCodex returns the rules for a command line that starts Codex where
// the sandbox is on, and nil for any other.
func ConfinedCodex(argv []string) (*sandbox.Rules, error) {
	if filepath.Base(argv[0]) != sandbox.Codex {
		return nil, nil
	}
	scope, err := sandbox.Find("", ".")
	if err != nil || !scope.On(sandbox.Codex) {
		return nil, err
	}
	return sandbox.Load(scope, hooks.NewHost().UserProgram(hooks.Codex, hooks.Options{}, ""))
}

// Confined reports whether this process runs in the sandbox.
func Confined() bool { return sandbox.Confined() }

// AskSandboxParent has a settings command run outside the sandbox.
func AskSandboxParent(req SettingsRequest) (SettingsReply, error) { return sandbox.Ask(req) }

// AccountOfSettings says which account's own settings file the paths mean: "" if
// they name none and none holds the working directory. own is false for any other file.
func AccountOfSettings(p SettingsPaths) (account string, own bool) {
	if p.File != "" {
		account, inside := accountHolding(p.File)
		return account, inside == settings.ValuesPath
	}
	if p.Account != "" {
		return p.Account, true
	}
	account, _ = p.accountDir() // a working directory that is gone is in no account
	return account, account != "" || p.Contract == ""
}
