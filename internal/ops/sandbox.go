package ops

import (
	"path/filepath"
	"syscall"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/guard/sandbox"
	"github.com/sitedesk/sitedesk-account/internal/planner/hooks"
	"github.com/sitedesk/sitedesk-account/internal/planner/settings"
)

// SandboxReport is what a confined command may do, and whether this kernel can hold it to that.
type SandboxReport struct {
	sandbox.Rules
	Kernel sandbox.Kernel `json:"kernel"`
}

// ShowSandbox changes nothing. Without an account it takes the one that holds the working directory.
func ShowSandbox(account string) (SandboxReport, error) {
	rules, err := loadSandbox(account)
	if err != nil {
		return SandboxReport{}, err
	}
	return SandboxReport{*rules, sandbox.ProbeKernel()}, nil
}

// RunInSandbox runs a command confined, and has serve answer its settings commands.
func RunInSandbox(account string, argv []string, serve sandbox.Handler) (syscall.WaitStatus, error) {
	rules, err := loadSandbox(account)
	if err != nil {
		return 0, err
	}
	return rules.Run(argv, serve)
}

func loadSandbox(account string) (*sandbox.Rules, error) {
	scope, err := sandbox.Find(account, ".")
	if err != nil {
		return nil, err
	}
	return sandbox.Load(scope)
}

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
	// Only the hooks notice a profile that is changed later.
	if row := hooks.Overall(hooks.NewHost().UserStatus(hooks.Codex)); !row.Enforced() {
		return nil, &text.Error{Code: text.CodeUsage, Cause: "the sandbox is on, and Codex's hooks are not enforced (" + string(row.State) + ")", Cure: row.Detail}
	}
	return sandbox.Load(scope, hooks.NewHost().UserProgram(hooks.Codex, hooks.Options{}, ""))
}

// SandboxRow is the sandbox under one harness. That of the user's own settings has no account.
type SandboxRow struct {
	Account string `json:"account,omitempty"`
	hooks.SandboxRow
}
