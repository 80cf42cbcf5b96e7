package ops

import (
	"context"
	"slices"

	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/planner/hooks"
	"github.com/sitedesk/sitedesk-account/registry"
)

// StatusSummary counts the accounts of a root.
type StatusSummary struct {
	Accounts  int               `json:"accounts"`
	Attention int               `json:"attention"`
	Unfenced  int               `json:"unfenced"`
	Unguarded int               `json:"unguarded"`
	Failed    int               `json:"failed"`
	Findings  map[plan.Kind]int `json:"findings"`
}

// StatusAll is registry.StatusAll with the totals.
func StatusAll(ctx context.Context, root string, opts registry.StatusOptions, report func(registry.Report)) (StatusSummary, error) {
	s := StatusSummary{Findings: map[plan.Kind]int{}}
	one := map[bool]int{true: 1}
	err := registry.StatusAll(ctx, root, opts, func(r registry.Report) {
		s.Accounts++
		s.Attention += one[UrgencyOf(r) > fine]
		s.Unfenced += one[!r.Fenced]
		s.Unguarded += one[!Guarded(r)]
		s.Failed += one[r.Error != ""]
		for _, f := range r.Findings {
			s.Findings[f.Kind]++
		}
		report(r)
	})
	return s, err
}

// Urgency orders accounts by how badly they need a person.
type Urgency int

const (
	fine Urgency = iota
	noteworthy
	unguarded
	unfenced
	unreadable
)

// UrgencyOf is that of the worst thing in a report.
func UrgencyOf(r registry.Report) Urgency {
	switch {
	case r.Error != "":
		return unreadable
	case !r.Fenced:
		return unfenced
	case !Guarded(r):
		return unguarded
	case len(r.Findings) > 0 || r.Missing > 0 || r.Disabled > 0 || Degraded(r):
		return noteworthy
	}
	return fine
}

// Guarded reports whether Claude Code would run the guard in the account.
func Guarded(r registry.Report) bool { return r.Guard == string(hooks.Enforced) }

// Degraded reports whether a specialist lacks the browser that it needs.
func Degraded(r registry.Report) bool {
	return slices.ContainsFunc(r.Specialists, func(s registry.Specialist) bool { return s.Status == registry.Degraded })
}
