package release

import (
	"slices"

	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/state"
)

// Standing is which releases an account is on and has been on.
type Standing struct {
	Release, Version string // of its text; empty if none is recorded
	Own              string // the one that reconcile holds it to
	Record           *Record
}

// Standing reads one small file. With an error, the account has no release that is known.
func (c Cache) Standing(d *plan.Draft) (Standing, error) {
	r, err := readRecord(d, c)
	return Standing{r.Release, r.Version, r.HeldTo(), r}, err
}

// Left lists the releases that the account has been moved off.
func (s Standing) Left() []string { return s.Record.Left }

// Unfinished reports whether an upgrade has reached only some of the account's files.
func (s Standing) Unfinished(d *plan.Draft) bool {
	_, cutShort, _ := d.Type(PendingFile)
	return cutShort || len(s.Record.Unfinished) > 0
}

// Needs lists the releases that the account is on, or that a rollback would lead to.
func (s Standing) Needs(withdrawn []string) []string {
	ids := slices.Concat(s.Record.Releases(), s.Record.Unfinished)
	for _, p := range slices.Backward(s.Record.Previous) {
		ids = append(ids, p.Releases()...)
		if !slices.Contains(withdrawn, p.Release) {
			break
		}
	}
	return ids
}

// holdFile exists while upgrade and rollback are to leave the account alone.
const holdFile = layout.StateDir + "/hold.json"

// IsHeld takes an account for held if that cannot be seen.
func IsHeld(d *plan.Draft) bool {
	_, exists, _ := d.Type(holdFile)
	return exists
}

// SkipHeld skips an account that is held.
func SkipHeld(d *plan.Draft) { d.Skip("it is held; unhold ends that") }

// Hold plans the start or the end of a hold.
func Hold(d *plan.Draft, held bool) error {
	if held {
		return state.Write(d, holdFile, state.Current(), "hold", plan.Main)
	}
	return d.Remove(holdFile, "hold", plan.Main)
}
