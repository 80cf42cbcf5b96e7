package history

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/sitedesk/sitedesk-account/internal/fleet"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/trail"
)

// AuditFilter chooses events. An empty field lets all pass.
type AuditFilter struct {
	Since          time.Time
	Kinds, Reasons []string
}

// Check rejects a kind that does not exist, which would look like an empty trail.
func (f AuditFilter) Check() error {
	for _, kind := range f.Kinds {
		if !slices.Contains(trail.Kinds(), trail.Kind(kind)) {
			return fmt.Errorf("--kind: %q is no kind of event; give one of %v", kind, trail.Kinds())
		}
	}
	return nil
}

func (f AuditFilter) passes(e trail.Event) bool {
	return !e.Time.Before(f.Since) &&
		(len(f.Kinds) == 0 || slices.Contains(f.Kinds, string(e.Kind))) &&
		(len(f.Reasons) == 0 || slices.Contains(f.Reasons, e.Reason))
}

// streams lists those that can have an event which passes.
func (f AuditFilter) streams() []trail.Stream {
	if len(f.Reasons) > 0 || len(f.Kinds) > 0 && !slices.Contains(f.Kinds, string(trail.Change)) {
		return []trail.Stream{trail.Agent}
	}
	return trail.Streams()
}

// AuditEvents is the chosen events of one account or many.
type AuditEvents struct {
	Events []trail.Event `json:"events"` // oldest first
	AuditGaps
}

// AuditGaps says what was dropped, or could not be read. The rest of the result holds.
type AuditGaps struct {
	// CompleteSince has each stream that may have dropped events which were asked for, and the time from which it has all.
	CompleteSince map[trail.Stream]time.Time `json:"completeSince,omitempty"`

	Warnings []string       `json:"warnings,omitempty"` // such as a damaged file, or an account that could not be read
	Error    string         `json:"error,omitempty"`
	Code     text.ErrorCode `json:"code,omitempty"`
}

// Audit reads the accounts' audit trails, and then calls show with each chosen
// event, oldest first. Its memory does not grow with their number.
func Audit(ctx context.Context, w fleet.Walk, filter AuditFilter, show func(trail.Event)) (AuditGaps, error) {
	sorter := eventSorter{limit: batchBytes}
	// A run that only reads plans each account once, so this planner may have an effect.
	read := func(d *plan.Draft) accountTrail { return filter.scan(d, filter.streams(), sorter.add) }
	gaps, err := readTrails(ctx, w, filter, read, func([]trail.Event) {})
	err = cmp.Or(sorter.drain(show), err)
	return gaps.with(err), err
}

func (g AuditGaps) with(err error) AuditGaps {
	if err != nil {
		g.Error, g.Code = err.Error(), text.CodeOf(err)
	}
	return g
}

// AuditSummary counts the guard's events by reason and path.
type AuditSummary struct {
	Counts []AuditCount `json:"counts"` // the commonest first
	AuditGaps
}

// AuditCount is how often the guard gave one reason for one path.
type AuditCount struct {
	Reason   string    `json:"reason"`
	Path     string    `json:"path"`
	Count    int       `json:"count"`
	Accounts int       `json:"accounts"` // in how many accounts
	Last     time.Time `json:"last"`
}

// SummarizeAudit counts the events that Audit would list, other than changes.
func SummarizeAudit(ctx context.Context, w fleet.Walk, filter AuditFilter) (AuditSummary, error) {
	type key struct{ reason, path string }
	counts := map[key]*AuditCount{}
	// An account's events are bounded, so those of one can be held until it is counted.
	collect := func(d *plan.Draft) (found accountTrail) {
		var events []trail.Event
		found = filter.scan(d, []trail.Stream{trail.Agent}, func(e trail.Event) { events = append(events, e) })
		found.events = events
		return found
	}
	gaps, err := readTrails(ctx, w, filter, collect, func(events []trail.Event) {
		inAccount := map[key]bool{}
		for _, e := range events {
			if e.Kind == trail.Change {
				continue
			}
			k := key{cmp.Or(e.Reason, string(e.Kind)), e.Path}
			if counts[k] == nil {
				counts[k] = &AuditCount{Reason: k.reason, Path: k.path}
			}
			c := counts[k]
			c.Count++
			if !inAccount[k] {
				c.Accounts++
			}
			if e.Time.After(c.Last) {
				c.Last = e.Time
			}
			inAccount[k] = true
		}
	})
	summary := AuditSummary{Counts: []AuditCount{}, AuditGaps: gaps.with(err)}
	for _, c := range counts {
		summary.Counts = append(summary.Counts, *c)
	}
	slices.SortFunc(summary.Counts, func(a, b AuditCount) int {
		return cmp.Or(b.Count-a.Count, strings.Compare(a.Reason, b.Reason), strings.Compare(a.Path, b.Path))
	})
	return summary, err
}

// accountTrail is what was learned from one account's trail.
type accountTrail struct {
	events        []trail.Event // if they were kept
	reasons       map[string]bool
	completeSince map[trail.Stream]time.Time
}

// scan calls see with each event of an account that passes.
func (f AuditFilter) scan(d *plan.Draft, streams []trail.Stream, see func(trail.Event)) accountTrail {
	found := accountTrail{reasons: map[string]bool{}, completeSince: map[trail.Stream]time.Time{}}
	for _, stream := range streams {
		span := trail.Scan(d, stream, func(e trail.Event) {
			if e.Reason != "" {
				found.reasons[e.Reason] = true
			}
			if f.passes(e) {
				see(e)
			}
		})
		if span.Cut && span.First.After(f.Since) {
			found.completeSince[stream] = span.First
		}
	}
	return found
}

// readTrails runs read on each account, and passes the events that it kept to use.
func readTrails(
	ctx context.Context,
	w fleet.Walk,
	filter AuditFilter,
	read fleet.Planner[accountTrail],
	use func([]trail.Event),
) (AuditGaps, error) {
	var failure error
	gaps, reasons := AuditGaps{CompleteSince: map[trail.Stream]time.Time{}}, map[string]bool{}
	summary, err := fleet.Each(ctx, w, fleet.Options{Write: fleet.ReadOnly}, read, func(r plan.Result, found accountTrail) {
		use(found.events)
		maps.Copy(reasons, found.reasons)
		for stream, since := range found.completeSince {
			if since.After(gaps.CompleteSince[stream]) {
				gaps.CompleteSince[stream] = since
			}
		}
		for _, f := range r.Findings {
			damage := &text.Error{File: f.Path, Line: f.Line, Cause: f.Message}
			gaps.Warnings = append(gaps.Warnings, text.InDir(r.Dir, damage).Error())
		}
		if r.Err != nil && w.All {
			gaps.Warnings = append(gaps.Warnings, r.Error)
		}
		failure = cmp.Or(failure, r.Err)
	})
	for _, reason := range filter.Reasons {
		if len(reasons) > 0 && !reasons[reason] {
			recorded := strings.Join(slices.Sorted(maps.Keys(reasons)), ", ")
			warning := fmt.Sprintf("no event has the reason %q; those recorded are %s", reason, recorded)
			gaps.Warnings = append(gaps.Warnings, warning)
		}
	}
	if failure != nil && w.All {
		failure = &text.Error{
			Cause: "the trail of " + text.Count(summary.Failed, "account") + " could not be read",
			Cure:  "the warnings give each cause",
			Err:   failure,
		}
	}
	return gaps, cmp.Or(err, failure)
}
