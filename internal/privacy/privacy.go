// Package privacy plans what keeps an account to itself: its claim and its
// entry in the root's record, whether it needs the sandbox, and its modes.
package privacy

import (
	"io/fs"

	"github.com/sitedesk/sitedesk-account/internal/access"
	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/state"
)

const why = "private"

// Request is what the operator asks for. The zero value is the periodic job,
// which keeps what holds and grants nothing.
type Request struct {
	House              bool  // --role house was given
	Sandbox, Isolation *bool // nil leaves each as it is

	// New, if set, says that the run makes the directory an account.
	New *New
	// Upgrade, if set, makes the account private unless it is already.
	Upgrade *Releases
	// TakeBack reverses what such an upgrade switched on.
	TakeBack bool
}

// New describes an account that is being made.
type New struct {
	// Announced says that another program has written its account.json, so an entry under its name is its own.
	Announced bool
	// ForGroup says that its owner was named with a group, which may then read it.
	ForGroup bool
}

// Releases are those of an account before and after an upgrade.
type Releases struct{ From, To string }

// noRelease stands for the release of an upgrade that only undo can still take back.
const noRelease = "-"

// supersedes reports whether, after this move, a rollback of the earlier upgrade's
// release would not bring the account to where it was before that upgrade.
func (r Releases) supersedes(earlier access.Upgrade) bool {
	moves := r.From != r.To
	if earlier.OnlyDefaults() {
		return moves || r.To != earlier.To // It may have moved in a run that failed to note this.
	}
	comesBack := moves && r.To == earlier.To && r.From != earlier.From
	return earlier.Done && comesBack
}

// Sandbox is what is to become of an account's sandbox.
type Sandbox int

// The wishes for a sandbox.
const (
	SandboxAsItIs Sandbox = iota
	SandboxOn
	SandboxOff
	SandboxIfPossible // on, where the kernel has one
)

// Plan plans the account's claim and its entry in the record. hasSandbox says
// whether the sandbox is on now. It returns what will hold, for PlanModes.
func (r Request) Plan(d *plan.Draft, hasSandbox bool) (access.Entry, Sandbox) {
	s, err := read(d)
	if err != nil {
		r.fail(d, s.holds(), err)
		return s.holds(), r.sandbox(access.Entry{}, false)
	}
	if r.New != nil && !r.New.Announced {
		s.recorded = access.Entry{}
	}
	before := s.holds()
	if before.Upgrade.Done && s.claimed.Upgrade.To == noRelease {
		before.Upgrade.To = noRelease // The claim is written first, and a killed run may not have come to the record.
	}
	r.grant(&s)
	tighten := r.stage(before, hasSandbox)
	s.claimed.Private, s.claimed.Upgrade = tighten.Private, tighten.Upgrade
	s.recorded.Private, s.recorded.Upgrade = tighten.Private, tighten.Upgrade
	s.dropUnclaimed(d)
	r.fail(d, before, s.write(d, r.loosens()))
	s.reportUngranted(d)

	after := s.holds()
	d.Suspended = after.Suspended
	if r.Upgrade != nil && after.Private && !before.Private {
		noteMadePrivate(d, after)
	}
	tookBack := before.Private && !after.Private
	if tookBack {
		d.Defaults = plan.DefaultsTakenBack
	}
	return after, r.sandbox(after, tookBack && !before.Upgrade.KeepSandbox)
}

// fail stops the whole of an upgrade that was to make the account private. A later
// one could not tell what the account had been like, which a rollback must know.
func (r Request) fail(d *plan.Draft, before access.Entry, err error) {
	if r.Upgrade != nil && !before.Private {
		d.Abandon(err)
	} else {
		d.Fail(err)
	}
}

func (r Request) loosens() bool {
	return r.House || r.TakeBack || isOff(r.Sandbox) || isOff(r.Isolation)
}

func isOff(flag *bool) bool { return flag != nil && !*flag }

// grant puts the operator's flags into both the claim and the record.
func (r Request) grant(s *standing) {
	if r.House {
		s.recorded.House = true
	}
	if r.Sandbox != nil {
		s.claimed.NoSandbox, s.recorded.NoSandbox = !*r.Sandbox, !*r.Sandbox
	}
	if r.Isolation != nil {
		s.claimed.NoIsolation, s.recorded.NoIsolation = !*r.Isolation, !*r.Isolation
	}
}

// stage returns the entry with Private and Upgrade as the request leaves them.
func (r Request) stage(e access.Entry, hasSandbox bool) access.Entry {
	switch {
	case r.New != nil:
		e.Private, e.Upgrade = true, access.Upgrade{}
	case r.Upgrade != nil && !e.Private:
		e.Private = true
		e.Upgrade = access.Upgrade{Done: true, From: r.Upgrade.From, To: r.Upgrade.To, KeepSandbox: hasSandbox}
	case r.Upgrade != nil && r.Upgrade.supersedes(e.Upgrade):
		e.Upgrade.To = noRelease
	case r.TakeBack && e.Upgrade.Done:
		// The upgrade stays on record, so that a second rollback finds nothing to do.
		e.Private = false
	}
	if e.Private && e.Upgrade.Done && r.Sandbox != nil {
		e.Upgrade.KeepSandbox = *r.Sandbox
	}
	return e
}

func (r Request) sandbox(holds access.Entry, takeBack bool) Sandbox {
	switch {
	case isOff(r.Sandbox) && holds.NoSandbox || takeBack:
		return SandboxOff
	case r.Sandbox != nil && *r.Sandbox:
		return SandboxOn
	case holds.NeedsSandbox():
		return SandboxIfPossible
	}
	return SandboxAsItIs
}

func noteMadePrivate(d *plan.Draft, holds access.Entry) {
	d.Defaults = plan.DefaultsOn
	if holds.NeedsIsolation() {
		d.Defaults = plan.DefaultsNeedRun
	}
}

// PlanModes closes the account's folders. It comes last, since it also covers what the plan creates.
func (r Request) PlanModes(d *plan.Draft, holds access.Entry) {
	closeSecrets(d)
	switch {
	case d.Defaults == plan.DefaultsTakenBack:
		d.Fail(reopen(d))
	case r.New != nil:
		d.Fail(closeNew(d, r.New.mode()))
	case d.Defaults != "":
		d.Fail(closeAndRemember(d, openToOthers(d, true)))
	case holds.Private:
		d.Fail(closeAgain(d, holds.Upgrade.Done))
	}
}

func (n New) mode() fs.FileMode {
	if n.ForGroup {
		return 0o750
	}
	return plan.PrivateDirMode
}

// NewAccount describes the directory of a draft that has no steps yet. It is nil for an existing account.
func NewAccount(d *plan.Draft, forGroup bool) *New {
	if d.Has(layout.SchemaFile) || d.Has(state.ReleaseFile) || d.Has(state.Format1TemplatesFile) {
		return nil
	}
	return &New{Announced: d.Has(layout.AccountFile), ForGroup: forGroup}
}
