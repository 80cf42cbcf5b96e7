package status

import (
	"cmp"
	"context"
	"slices"

	"github.com/sitedesk/sitedesk-account/internal/harness"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/release"
)

// Summary counts the accounts of a root.
type Summary struct {
	Accounts  int               `json:"accounts"`
	Attention int               `json:"attention"`
	Unfenced  int               `json:"unfenced"`
	Unguarded int               `json:"unguarded"`
	Failed    int               `json:"failed"`
	Findings  map[plan.Kind]int `json:"findings"`
	Behind    int               `json:"behind"`
	Held      int               `json:"held"`
	Suspended int               `json:"suspended"`
	Strays    []StrayCount      `json:"strays"`            // the commonest, up to five
	Releases  []ReleaseCount    `json:"releases"`          // the commonest first
	Rollout   *plan.Rollout     `json:"rollout,omitempty"` // while one is open
}

// All calls report for each account under a root, in name order, and returns the totals.
// The error is for the root as a whole.
func All(ctx context.Context, root string, opts Options, report func(Report)) (Summary, error) {
	s := Summary{Findings: map[plan.Kind]int{}, Releases: []ReleaseCount{}}
	strays := strayCounts{}
	err := each(ctx, root, opts, func(r Report) {
		s.add(r)
		strays.add(r.Findings)
		report(r)
	})
	s.Strays = strays.commonest()
	slices.SortStableFunc(s.Releases, func(a, b ReleaseCount) int { return b.Accounts - a.Accounts })
	releases := release.NewResolver(nil)
	s.Rollout = releases.OpenRollout(releases.Root(root))
	_, damaged := releases.Root(root).Index()
	return s, cmp.Or(err, damaged)
}

func (s *Summary) add(r Report) {
	count := func(total *int, applies bool) {
		if applies {
			*total++
		}
	}
	s.Accounts++
	count(&s.Attention, UrgencyOf(r) > fine)
	count(&s.Unfenced, !r.Fenced && FenceKnown(r))
	count(&s.Unguarded, !Guarded(r))
	count(&s.Behind, r.ReleaseState == ReleaseBehind)
	count(&s.Held, r.ReleaseState == ReleaseHeld)
	count(&s.Suspended, r.Suspended)
	count(&s.Failed, r.Error != "")
	s.Releases = countRelease(s.Releases, r.Release, r.Version)
	for _, f := range r.Findings {
		s.Findings[f.Kind]++
	}
}

// ReleaseCount is how many accounts are on a release.
type ReleaseCount struct {
	Release  string `json:"release"` // empty if it is not known
	Version  string `json:"version,omitempty"`
	Accounts int    `json:"accounts"`
}

// countRelease adds one account.
func countRelease(counts []ReleaseCount, release, version string) []ReleaseCount {
	i := slices.IndexFunc(counts, func(c ReleaseCount) bool { return c.Release == release })
	if i < 0 {
		return append(counts, ReleaseCount{release, version, 1})
	}
	counts[i].Accounts++
	return counts
}

// FenceKnown reports whether the account's schema could be read.
func FenceKnown(r Report) bool { return !slices.Contains(r.Unknown, "fenced") }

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
func UrgencyOf(r Report) Urgency {
	switch {
	case r.Error != "":
		return unreadable
	case !r.Fenced:
		return unfenced
	case !Guarded(r):
		return unguarded
	case len(r.Findings) > 0 || r.Missing > 0 || r.Disabled > 0 || IsDegraded(r):
		return noteworthy
	}
	return fine
}

// Guarded reports whether Claude Code would run the guard in the account.
func Guarded(r Report) bool { return r.Guard == string(harness.Enforced) }

// IsDegraded reports whether a specialist lacks the browser that it needs.
func IsDegraded(r Report) bool {
	return slices.ContainsFunc(r.Specialists, func(s Specialist) bool { return s.Status == Degraded })
}
