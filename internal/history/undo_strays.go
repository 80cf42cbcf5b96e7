package history

import (
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/guard"
	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
)

// movesStray reports a step of quarantine, or of its undo. The history has no copy of what it moved.
func movesStray(s plan.Step) bool {
	_, into := guard.Below(s.Path, layout.QuarantineDir)
	_, outOf := guard.Below(s.From, layout.QuarantineDir)
	return s.Op == plan.Move && (into || outOf)
}

// moveStrayBack replaces nothing, since that could not be undone. With force it
// passes over a stray that it cannot bring back.
func moveStrayBack(d *plan.Draft, s plan.Step, force bool) error {
	_, moved, err := d.Entry(s.Path)
	if err != nil {
		return err
	}
	_, taken, err := d.Entry(s.From)
	fault := &text.Error{Code: text.CodeChangedSince}
	switch {
	case err != nil || taken && !moved: // The move never happened, or has been taken back.
		return err
	case moved && !taken:
		return d.MoveUnread(s.Path, s.From, why)
	case moved:
		fault.File, fault.Cause = s.From, "it is in the way of "+text.Printable(s.Path)
		fault.Cure = "move it away, or give --force to bring back only the rest"
	default:
		fault.File, fault.Cause, fault.Cure = s.Path, "it is gone", "give --force to bring back the rest"
	}
	if force {
		d.Note(text.Printable(s.From) + " was not brought back")
		return nil
	}
	return fault
}
