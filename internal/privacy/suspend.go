package privacy

import (
	"github.com/sitedesk/sitedesk-account/internal/access"
	"github.com/sitedesk/sitedesk-account/internal/plan"
)

// Suspend plans that no agent works in the account. The root's record is enough for
// that, so it is changed even if something in the account keeps the claim from being written.
func Suspend(d *plan.Draft) {
	s, err := read(d)
	d.Fail(err)
	s.claimed.Suspended, s.recorded.Suspended = true, true
	if err == nil {
		d.Fail(s.writeClaim(d))
	}
	d.Fail(s.writeEntry(d, true))
	d.Suspended = true
}

// Resume plans the end of a suspension, in the claim and in the record or in neither.
func Resume(d *plan.Draft) {
	s, err := read(d)
	if err == nil && s.holds().Suspended {
		s.claimed.Suspended, s.recorded.Suspended = false, false
		err = s.write(d, true)
	}
	d.Abandon(err)
}

// followSuspension lets an undo change the suspension only if the run that it takes back did.
// A forced undo of another run brings back a whole older claim.
func (s *standing) followSuspension(d *plan.Draft, undone []plan.Step) error {
	if before, after := suspendedAround(undone); before != after {
		s.recorded.Suspended = s.claimed.Suspended
		return nil
	}
	before, _ := suspendedAround(d.Steps)
	if s.claimed.Suspended == before {
		return nil
	}
	s.claimed.Suspended = before
	return s.writeClaim(d)
}

// suspendedAround says whether the claim is of a suspended account before and after some steps.
func suspendedAround(steps []plan.Step) (before, after bool) {
	suspended := func(claim *plan.File) bool { return claim != nil && access.ParseClaim("", claim.Data).Suspended }
	for _, step := range steps {
		if step.Path == access.ClaimFile {
			return suspended(step.Before), suspended(step.After)
		}
	}
	return false, false
}
