package reconcile

import (
	"slices"
	"sync"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/release"
	"github.com/sitedesk/sitedesk-account/internal/state"
	"github.com/sitedesk/sitedesk-account/templates"
)

// Planners chooses the planner for each account of one run. It is safe for concurrent use.
type Planners struct {
	*release.Resolver
	planners sync.Map // *fences.Planner by plannerKey
}

// NewPlanners starts a run that names this platform, or none.
func NewPlanners(named *templates.Platform) *Planners {
	return &Planners{Resolver: release.NewResolver(named)}
}

type plannerKey struct {
	platform *templates.Platform
	mode     Mode
}

// With returns the planner for a platform.
func (r *Planners) With(p *templates.Platform, mode Mode) *Planner {
	found, known := r.planners.Load(plannerKey{p, mode})
	if !known {
		found, _ = r.planners.LoadOrStore(plannerKey{p, mode}, New(p, mode))
	}
	return found.(*Planner)
}

// Planner chooses what reconcile holds an account to. A named platform reaches
// it unless it is held, a rollout is open, or that platform is stale.
func (r *Planners) Planner(d *plan.Draft) *Planner {
	s, ok := r.ReadStanding(d)
	if ok && r.Named != nil && (r.Named.ID() == s.Own || slices.Contains(s.Needs(nil), r.Named.ID())) {
		r.Need(d.Root())
	}
	switch {
	case !ok:
		return r.fenceOnly(d)
	case s.Own != "" && (r.Named == nil || r.Named.ID() == s.Own):
		return r.PlannerOf(d, s.Own)
	}
	at := r.Root(d.Root())
	index, err := at.Index() // without it, nobody is moved; the run as a whole reports why
	if text.CodeOf(err) == text.CodeSystem {
		d.Abandon(err) // it may be read next time, and then call for another change
	}
	stale := r.Named != nil &&
		(index.IsStale(r.Named.ID()) || slices.Contains(s.Left(), r.Named.ID()) || s.HadBeforeReleases(d, r.Named, r.Cache))
	if stale {
		d.Report(
			plan.StalePlatform,
			state.ReleaseFile,
			0,
			release.DescribeStale(index, r.Named.ID())+", so it keeps its own; leave --platform out, or name the present one",
		)
	}
	switch {
	case stale || err != nil || index.Rollout != nil || release.IsHeld(d):
		return r.PlannerOf(d, s.Own)
	case r.Named == nil:
		return r.With(templates.Defaults(), Own)
	}
	release.ReportMissing(d, at.StoreErr(r.Named.ID()))
	return r.With(r.Named, Adopt)
}

// OwnPlanner is Planner for a run whose platform does not reach the account.
func (r *Planners) OwnPlanner(d *plan.Draft) *Planner {
	s, ok := r.ReadStanding(d)
	if ok && s.Own == "" && r.Named == nil {
		return r.With(templates.Defaults(), Own)
	}
	return r.PlannerOf(d, s.Own)
}

// PlannerOf holds an account to a release. Without that, the account keeps its rows.
func (r *Planners) PlannerOf(d *plan.Draft, id string) *Planner {
	if own := r.LoadOrReport(d, id); own != nil {
		return r.With(own, Own)
	}
	return r.fenceOnly(d)
}

// fenceOnly takes a missing fence from the root's current release, if there is
// one: the named platform may be stale, or not yet meant for this account.
func (r *Planners) fenceOnly(d *plan.Draft) *Planner {
	at := r.Root(d.Root())
	index := at.IndexOrEmpty()
	if index.Current() != "" {
		if p, err := r.Load(at, index.Current()); err == nil {
			return r.With(p, FenceOnly)
		}
	}
	if r.Named != nil && !index.IsStale(r.Named.ID()) && !index.IsRollingOut(r.Named.ID()) {
		return r.With(r.Named, FenceOnly)
	}
	return r.With(templates.Defaults(), FenceOnly)
}
