package ops

import (
	"github.com/sitedesk/sitedesk-account/internal/guard/sandbox"
	"github.com/sitedesk/sitedesk-account/internal/planner/hooks"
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

func loadSandbox(account string) (*sandbox.Rules, error) {
	scope, err := sandbox.Find(account, ".")
	if err != nil {
		return nil, err
	}
	return sandbox.Load(scope)
}

// SandboxRow is the sandbox under one harness. That of the user's own settings has no account.
type SandboxRow struct {
	Account string `json:"account,omitempty"`
	hooks.SandboxRow
}
