package ops

import (
	"context"
	"errors"
	"slices"

	"github.com/sitedesk/sitedesk-account/internal/fleet"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/plan"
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
	Walk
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

// HookRow is the state of one capability. Hooks in the user's own settings have no account.
type HookRow struct {
	Account string `json:"account,omitempty"`
	hooks.Row
}

// HookReport says whether each harness would run the guard.
type HookReport struct {
	Hooks   []HookRow    `json:"hooks"`
	Sandbox []SandboxRow `json:"sandbox"`
	Error   string       `json:"error,omitempty"`
}

// HookStatus writes nothing. With an error, the report has what could still be read.
func HookStatus(ctx context.Context, s HookScope) (report HookReport, err error) {
	host := hooks.NewHost()
	report.Sandbox = []SandboxRow{}
	inAccounts, forUser := s.split()
	add := func(account string, rows []hooks.Row) {
		for _, row := range rows {
			report.Hooks = append(report.Hooks, HookRow{account, row})
		}
	}
	if !s.Home {
		var failures []error
		type status struct {
			hooks   []hooks.Row
			sandbox []hooks.SandboxRow
		}
		read := func(d *plan.Draft) status { return status{host.Status(d), host.SandboxStatus(d, s.Harnesses)} }
		_, err = walk(ctx, s.Walk, fleet.Options{DryRun: true}, read, func(r plan.Result, got status) {
			if r.Err != nil {
				failures = append(failures, r.Err)
				return
			}
			if inAccounts {
				add(r.Account, got.hooks)
			}
			for _, row := range got.sandbox {
				report.Sandbox = append(report.Sandbox, SandboxRow{r.Account, row})
			}
		})
		if err = errors.Join(err, text.Join(failures)); err != nil {
			if report.Error = err.Error(); report.Hooks == nil {
				return report, err
			}
		}
	}
	for _, h := range forUser {
		if add("", host.UserStatus(h)); s.Home {
			report.Sandbox = append(report.Sandbox, SandboxRow{SandboxRow: host.UserSandboxStatus(h)})
		}
	}
	return report, err
}
