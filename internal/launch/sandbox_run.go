package launch

import (
	"path/filepath"

	"github.com/sitedesk/sitedesk-account/internal/guard/sandbox"
	"github.com/sitedesk/sitedesk-account/internal/harness"
	"github.com/sitedesk/sitedesk-account/internal/settings"
)

type ()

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
	return sandbox.Load(scope, harness.NewHost().UserProgram(harness.Codex, harness.Options{}, ""))
}

// AccountOfSettings says which account's own settings file the paths mean: "" if
// they name none and none holds the working directory. own is false for any other file.
func AccountOfSettings(p settings.Paths) (account string, own bool) {
	if p.File != "" {
		account, inside := settings.AccountHolding(p.File)
		return account, inside == settings.ValuesPath
	}
	if p.Account != "" {
		return p.Account, true
	}
	account, _ = p.AccountDir() // a working directory that is gone is in no account
	return account, account != "" || p.Contract == ""
}
