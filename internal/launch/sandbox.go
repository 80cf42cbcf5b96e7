package launch

import (
	"github.com/sitedesk/sitedesk-account/internal/guard/sandbox"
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

// RunInSandbox runs a command confined, has serve answer its settings commands,
// and returns its exit code. A signal that ends it ends this process too.
func RunInSandbox(account string, argv []string, serve sandbox.Handler) (code int, err error) {
	rules, err := loadSandbox(account)
	if err != nil {
		return 0, err
	}
	return rules.Run(argv, serve)
}
