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
	past := askTrail(d, run, start)
	d.Findings = nil // the trail's damage is for audit to report
	fault := &text.Error{
		File: d.Dir(),
		Code: text.CodeUnknownRun,
		Cure: "use rollback for an upgrade, or make the opposite change",
	}
	switch {
	case undone(past.undos, run):
		return nil
	case past.changed:
		fault.Cause = "run " + run + " changed it, but the record of that is no longer kept"
	case !past.complete:
		fault.Cause = "its records from the time of run " + run + " are no longer kept, so that run may have changed it"
	default:
		return nil
	}
	return fault
}

// trailAnswer is what the audit trail knows about one run.
type trailAnswer struct {
	changed bool          // it changed the account
	undos   []trail.Event // of it, of those undos, and so on
	// complete says that the trail has every change since the run's start, but for those of
	// agents. It has not if it was begun later, or has lost events that old.
	complete bool
}

func askTrail(d *plan.Draft, run string, start time.Time) (past trailAnswer) {
	related := map[string]bool{run: true}
	see := func(e trail.Event) {
		past.changed = past.changed || e.Run == run
		if e.Command == "undo" && related[e.Subject] {
			past.undos, related[e.Run] = append(past.undos, e), true
		}
	}
	begun, cut := false, false
	for _, stream := range trail.Streams() {
		span := trail.Scan(d, stream, see)
		if stream != trail.Agent {
			early := !span.First.IsZero() && span.First.Before(start.Add(time.Second)) // a run's time has no fraction
			begun, cut = begun || early, cut || span.Cut && !early
		}
	}
	past.complete = begun && !cut
	return past
}

// gapAt reports whether a record that is gone could be of a run that started then.
func gapAt(names []state.RecordName, start time.Time) bool {
	for i, name := range names {
		previous := 0
		if i > 0 {
			previous = names[i-1].Number
		}
		// A long pass reaches an account after runs that started later, so only
		// the record above a gap bounds it.
		if name.Number > previous+1 && !state.RunTime(name.Run).Before(start) {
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
