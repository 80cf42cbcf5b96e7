package launch

import (
	"github.com/sitedesk/sitedesk-account/internal/guard/sandbox"
	"github.com/sitedesk/sitedesk-account/internal/settings"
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
