package reconcile

import (
	"sync"

	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/release"
	"github.com/sitedesk/sitedesk-account/templates"
)

// Planners chooses the planner for each account of one run. It is safe for concurrent use.
type Planners struct {
	*release.Resolver
	planners sync.Map // *Planner by plannerKey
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
		found, _ = r.planners.LoadOrStore(plannerKey{p, mode}, New(p, mode, r.Cache))
	}
	return found.(*Planner)
}

// OwnPlanner is Planner for a run whose platform does not reach the account.
func (r *Planners) OwnPlanner(d *plan.Draft) *Planner {
	record, ok := r.ReadRecord(d)
	if ok && record.HeldTo() == "" && r.Named == nil {
		return r.With(templates.Defaults(), OwnRelease)
	}
	return r.PlannerOf(d, record.HeldTo())
}

// PlannerOf holds an account to a release. Without that, the account keeps its rows.
func (r *Planners) PlannerOf(d *plan.Draft, id string) *Planner {
	if own := r.LoadOrReport(d, id); own != nil {
		return r.With(own, OwnRelease)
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
