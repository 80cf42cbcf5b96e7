package ops

import (
	"syscall"

	"github.com/sitedesk/sitedesk-account/internal/guard/sandbox"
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
