package ops

import (
	"slices"

	"github.com/sitedesk/sitedesk-account/internal/fleet"
	"github.com/sitedesk/sitedesk-account/internal/planner/hooks"
)

type (
	// Harness is a program that runs agents.
	Harness = hooks.Harness
	// HookOptions says how to register the hooks.
	HookOptions = hooks.Options
)

// Harness names that flags refer to.
const (
	Claude = hooks.Claude
	Codex  = hooks.Codex
)

// Harnesses lists the harnesses.
func Harnesses() []Harness { return hooks.All() }

// HarnessNamed returns the harness of this name.
func HarnessNamed(name string) (Harness, error) { return hooks.Named(name) }

// CheckGuardBin vets a program for hooks to run, if one is named, and makes its path absolute.
func CheckGuardBin(name string) (string, error) { return hooks.CheckProgram(name) }

// HookScope says whose hooks an operation is about.
type HookScope struct {
	fleet.Walk
	Home      bool // the user's own settings, and no account
	Harnesses []Harness
}

// split separates the hooks that accounts keep, which only Claude Code has,
// from those in the user's own settings.
func (s HookScope) split() (inAccounts bool, forUser []Harness) {
	for _, h := range hooks.All() {
		switch {
		case !slices.Contains(s.Harnesses, h):
		case h == hooks.Claude && !s.Home:
			inAccounts = true
		default:
			forUser = append(forUser, h)
		}
	}
	return inAccounts, forUser
}
