package history

import (
	"slices"
	"time"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/state"
	"github.com/sitedesk/sitedesk-account/internal/trail"
)

// checkNotDropped is for an account without a record of a run. That may mean
// that the run left it alone, or that the record is no longer kept.
func checkNotDropped(d *plan.Draft, names []state.RecordName, run string) error {
	start := state.RunTime(run)
	if start.IsZero() || !gapAt(names, start) {
		return nil
	}
	events := trail.Read(d)
	d.Findings = nil // the trail's damage is for audit to report
	fault := &text.Error{
		File: d.Dir(),
		Code: text.CodeUnknownRun,
		Cure: "use rollback for an upgrade, or make the opposite change",
	}
	changed := slices.IndexFunc(events, func(e trail.Event) bool { return e.Run == run })
	switch {
	case undone(events, run):
		return nil
	case changed >= 0:
		fault.Cause = "run " + run + " changed it, but the record of that is no longer kept"
	case !trail.Covers(d, start):
		fault.Cause = "its records from the time of run " + run + " are no longer kept, so that run may have changed it"
	default:
		return nil
	}
	return fault
}

// gapAt reports whether a record that is gone could be of a run that started then.
func gapAt(names []state.RecordName, start time.Time) bool {
	for i, name := range names {
		// A long pass reaches an account after runs that started later, so only
		// the record above a gap bounds it.
		if previous := max(i-1, 0); name.Number > 1 && (i == 0 || name.Number > names[previous].Number+1) &&
			!state.RunTime(name.Run).Before(start) {
			return true
		}
	}
	return false
}

// undone reports whether the last word on a run is an undo that was not itself undone.
func undone(events []trail.Event, run string) bool {
	for i, e := range slices.Backward(events) {
		if e.Command == "undo" && e.Subject == run {
			return !undone(events[i+1:], e.Run)
		}
	}
	return false
}
