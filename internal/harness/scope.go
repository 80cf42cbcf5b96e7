package harness

import (
	"slices"

	"github.com/sitedesk/sitedesk-account/internal/fleet"
)

// Scope says whose hooks an operation is about.
type Scope struct {
	fleet.Walk
	Home      bool // the user's own settings, and no account
	Harnesses []Harness
}

// split separates the hooks that accounts keep, which only Claude Code has,
// from those in the user's own settings.
func (s Scope) split() (inAccounts bool, forUser []Harness) {
	for _, h := range All() {
		switch {
		case !slices.Contains(s.Harnesses, h):
		case h == Claude && !s.Home:
			inAccounts = true
		default:
			forUser = append(forUser, h)
		}
	}
	return inAccounts, forUser
}
