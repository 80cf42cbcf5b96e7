package harness

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/sitedesk/sitedesk-account/internal/fleet"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/harness/cmdline"
	"github.com/sitedesk/sitedesk-account/internal/harness/handover"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/trail"
)

// HookRow is the state of one capability. Hooks in the user's own settings have
// no account, but where one account's settings give them another state.
type HookRow struct {
	Account string `json:"account,omitempty"`
	Row
	// LastRan is when the guard last ran under the harness: in this account, or
	// without one, in any that the report covers.
	LastRan time.Time `json:"lastRan,omitzero"`
}

// HookLimit is a way to start a harness without hooks that are otherwise enforced.
type HookLimit = Limit

// Report says whether each harness would run the guard.
type Report struct {
	Hooks   []HookRow        `json:"hooks"`
	Sandbox []AccountSandbox `json:"sandbox"`
	Limits  []HookLimit      `json:"limits"`
	// Absent is what run cannot hand each harness.
	Absent []handover.Absence `json:"absent"`
	Error  string             `json:"error,omitempty"`
	Code   text.ErrorCode     `json:"code,omitempty"`
}

// accountHooks is what one account shows of each harness that is asked about.
type accountHooks struct {
	rows    map[Harness][]Row // of those that its own settings bear on
	lastRan map[Harness]time.Time
	limits  []HookLimit
	sandbox []SandboxRow
}

func readAccountHooks(host *Host, d *plan.Draft, harnesses []Harness) accountHooks {
	a := accountHooks{
		rows:    map[Harness][]Row{},
		lastRan: map[Harness]time.Time{},
		sandbox: host.SandboxStatus(d, harnesses),
	}
	for _, h := range harnesses {
		if h == Claude {
			a.rows[h] = host.NoteUserHooks(d, host.Status(d))
		} else if HasProjectSettings(d, h) {
			a.rows[h] = host.UserStatusAt(h, cmdline.Start{Dir: d.Dir()})
		}
		a.lastRan[h] = trail.LastRan(d, string(h))
		if a.rows[h] != nil && Overall(a.rows[h]).Enforced() {
			a.limits = append(a.limits, host.AccountLimits(d, h)...)
		}
	}
	return a
}

// Status writes nothing. With an error, the report has what could still be read.
func Status(ctx context.Context, s Scope) (report Report, err error) {
	host := NewHost().CheckCopies()
	report.Sandbox, report.Limits = []AccountSandbox{}, []HookLimit{}
	report.Absent = Absences(s.Harnesses)
	_, forUser := s.split()
	users, lastRan := map[Harness][]Row{}, map[Harness]time.Time{}
	for _, h := range forUser {
		users[h] = host.UserStatus(h)
	}
	if !s.Home {
		var failures []error
		listed := map[HookLimit]bool{}
		read := func(d *plan.Draft) accountHooks { return readAccountHooks(host, d, s.Harnesses) }
		summary, walkErr := fleet.Each(ctx, s.Walk, fleet.Options{Write: fleet.ReadOnly}, read, func(r plan.Result, a accountHooks) {
			if r.Err != nil {
				failures = append(failures, r.Err)
				return
			}
			for _, h := range All() {
				switch rows := a.rows[h]; {
				case rows == nil:
				case h != Claude && !s.All:
					users[h] = rows
				case h == Claude || Overall(rows).State != Overall(users[h]).State:
					report.add(r.Account, rows, a.lastRan[h])
				}
				if a.lastRan[h].After(lastRan[h]) {
					lastRan[h] = a.lastRan[h]
				}
			}
			for _, row := range a.sandbox {
				report.Sandbox = append(report.Sandbox, AccountSandbox{r.Account, row})
			}
			for _, limit := range a.limits {
				if !listed[limit] {
					listed[limit], report.Limits = true, append(report.Limits, limit)
				}
			}
		})
		if err = errors.Join(walkErr, text.Join(failures)); err != nil {
			report.Error, report.Code = err.Error(), text.CodeOf(err)
			if summary.Accounts == summary.Failed {
				return report, err
			}
		}
	}
	for _, h := range forUser {
		report.add("", users[h], lastRan[h])
		if s.Home {
			report.Sandbox = append(report.Sandbox, AccountSandbox{SandboxRow: host.UserSandboxStatus(h)})
		}
	}
	for _, h := range All() {
		if slices.ContainsFunc(report.Hooks, func(r HookRow) bool { return r.Harness == h && r.Enforced() }) {
			report.Limits = append(report.Limits, host.Limits(h)...)
		}
	}
	return report, err
}

func (r *Report) add(account string, rows []Row, lastRan time.Time) {
	for _, row := range rows {
		r.Hooks = append(r.Hooks, HookRow{account, row, lastRan})
	}
}

// AccountSandbox is the sandbox under one harness. That of the user's own settings has no account.
type AccountSandbox struct {
	Account string `json:"account,omitempty"`
	SandboxRow
}
