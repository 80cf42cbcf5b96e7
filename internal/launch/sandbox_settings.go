package launch

import (
	"github.com/sitedesk/sitedesk-account/internal/settings"
)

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
