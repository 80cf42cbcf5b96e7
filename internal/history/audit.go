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

// AuditEvent is one event of the trail.
type AuditEvent = trail.Event

// AuditChange is the kind of event that a command leaves; all others are the guard's.
const AuditChange = trail.Change

// AuditEvents is the chosen events of one account or many.
type AuditEvents struct {
	Events []trail.Event `json:"events"` // oldest first
	AuditGaps
}

// AuditGaps says what could not be read. The rest of the result holds.
type AuditGaps struct {
	Warnings []string       `json:"warnings,omitempty"` // such as a damaged file, or an account that could not be read
	Error    string         `json:"error,omitempty"`
	Code     text.ErrorCode `json:"code,omitempty"`
}

// Audit reads the accounts' audit trails.
func Audit(ctx context.Context, w fleet.Walk, filter AuditFilter) (a AuditEvents, err error) {
	a.Events = []trail.Event{}
	a.AuditGaps, err = readTrails(ctx, w, filter, func(events []trail.Event) { a.Events = append(a.Events, events...) })
	slices.SortStableFunc(a.Events, func(a, b trail.Event) int { return a.Time.Compare(b.Time) })
	return a, err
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
func SummarizeAudit(ctx context.Context, w fleet.Walk, filter AuditFilter) (s AuditSummary, err error) {
	counts := map[[2]string]AuditCount{}
	s.AuditGaps, err = readTrails(ctx, w, filter, func(events []trail.Event) {
		inAccount := map[[2]string]bool{}
		for _, e := range events {
			if e.Kind == trail.Change {
				continue
			}
			key := [2]string{cmp.Or(e.Reason, string(e.Kind)), e.Path}
			c := counts[key]
			c.Reason, c.Path = key[0], key[1]
			c.Count++
			if !inAccount[key] {
				c.Accounts++
			}
			if e.Time.After(c.Last) {
				c.Last = e.Time
			}
			counts[key], inAccount[key] = c, true
		}
	})
	s.Counts = slices.AppendSeq([]AuditCount{}, maps.Values(counts))
	slices.SortFunc(s.Counts, func(a, b AuditCount) int {
		return cmp.Or(b.Count-a.Count, strings.Compare(a.Reason, b.Reason), strings.Compare(a.Path, b.Path))
	})
	return s, err
}

// readTrails calls add with each account's chosen events.
func readTrails(ctx context.Context, w fleet.Walk, filter AuditFilter, add func([]trail.Event)) (gaps AuditGaps, err error) {
	var failure error
	reasons := map[string]bool{}
	summary, err := fleet.Each(ctx, w, fleet.Options{Write: fleet.ReadOnly}, trail.Read, func(r plan.Result, events []trail.Event) {
		for _, e := range events {
			reasons[e.Reason] = true
		}
		add(slices.DeleteFunc(events, func(e trail.Event) bool { return !filter.passes(e) }))
		for _, f := range r.Findings {
			gaps.Warnings = append(
				gaps.Warnings,
				text.InDir(r.Dir, &text.Error{File: f.Path, Line: f.Line, Cause: f.Message}).Error(),
			)
		}
		if r.Err != nil && w.All {
			gaps.Warnings = append(gaps.Warnings, r.Error)
		}
		failure = cmp.Or(failure, r.Err)
	})
	delete(reasons, "")
	for _, reason := range filter.Reasons {
		if len(reasons) > 0 && !reasons[reason] {
			gaps.Warnings = append(
				gaps.Warnings,
				fmt.Sprintf(
					"no event has the reason %q; those recorded are %s",
					reason,
					strings.Join(slices.Sorted(maps.Keys(reasons)), ", "),
				),
			)
		}
	}
	if failure != nil && w.All {
		failure = &text.Error{
			Cause: "the trail of " + text.Count(summary.Failed, "account") + " could not be read",
			Cure:  "the warnings give each cause",
			Err:   failure,
		}
	}
	if err = cmp.Or(err, failure); err != nil {
		gaps.Error, gaps.Code = err.Error(), text.CodeOf(err)
	}
	return gaps, err
}
