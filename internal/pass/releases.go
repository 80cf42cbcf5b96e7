package pass

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"sync"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/planner/fences"
	"github.com/sitedesk/sitedesk-account/internal/planner/upgrade"
	"github.com/sitedesk/sitedesk-account/internal/platform"
	"github.com/sitedesk/sitedesk-account/internal/root"
	"github.com/sitedesk/sitedesk-account/internal/state"
	"github.com/sitedesk/sitedesk-account/templates"
)

// Releases finds the platform that each account of one run is held to. It is
// safe for concurrent use.
type Releases struct {
	Named *platform.Platform // nil if none is, or only the built-in one
	Cache upgrade.Cache

	roots    sync.Map // *root.Root by directory
	needed   sync.Map // the roots in which an account is on Named, or would go back to it
	planners sync.Map // *fences.Planner by plannerKey
}

type plannerKey struct {
	platform *platform.Platform
	mode     fences.Mode
}

// NewReleases starts a run that names this platform, or none.
func NewReleases(named *templates.Platform) *Releases {
	r := &Releases{Named: (*platform.Platform)(named), Cache: upgrade.NewCache()}
	if named != nil && r.Named.IsBuiltIn() {
		r.Named = nil
	}
	return r
}

func builtIn() *platform.Platform { return (*platform.Platform)(templates.Defaults()) }

// Root is the same value for every call with one directory.
func (r *Releases) Root(dir string) *root.Root {
	found, known := r.roots.Load(dir)
	if !known {
		found, _ = r.roots.LoadOrStore(dir, root.Open(dir))
	}
	return found.(*root.Root)
}

// With returns the planner for a platform.
func (r *Releases) With(p *platform.Platform, mode fences.Mode) *fences.Planner {
	found, known := r.planners.Load(plannerKey{p, mode})
	if !known {
		found, _ = r.planners.LoadOrStore(plannerKey{p, mode}, fences.New(p, mode))
	}
	return found.(*fences.Planner)
}

// Load needs no store for a release that the run has in hand.
func (r *Releases) Load(at *root.Root, id string) (*platform.Platform, error) {
	switch {
	case r.Named != nil && id == r.Named.ID():
		return r.Named, nil
	case id == builtIn().ID():
		return builtIn(), nil
	}
	return at.Load(id)
}

// Own returns the release that an account is held to. It is nil if the account
// has recorded none, and after a release-missing finding.
func (r *Releases) Own(d *plan.Draft) *platform.Platform {
	s, ok := r.standing(d)
	if !ok {
		return nil
	}
	return r.load(d, s.Own)
}

// Templates returns the platform that gives an account a file that it lacks: the
// release that its text is on, or else the named one, or else the built-in one.
func (r *Releases) Templates(d *plan.Draft) *platform.Platform {
	if s, _ := r.Cache.Standing(d); s.Release != "" {
		if own, err := r.Load(r.Root(d.Root()), s.Release); err == nil {
			return own
		}
	}
	return cmp.Or(r.Named, builtIn())
}

func (r *Releases) standing(d *plan.Draft) (upgrade.Standing, bool) {
	s, err := r.Cache.Standing(d)
	d.Release = s.Release
	if err != nil {
		ReportMissing(d, text.InDir(d.Dir(), err))
	}
	return s, err == nil
}

func (r *Releases) load(d *plan.Draft, id string) *platform.Platform {
	if id == "" {
		return nil
	}
	p, err := r.Load(r.Root(d.Root()), id)
	if err != nil {
		ReportMissing(d, err)
		return nil
	}
	return p
}

// ReportMissing reports why an account cannot have its release from the root, unless err is nil.
func ReportMissing(d *plan.Draft, err error) {
	if err != nil {
		d.Report(
			plan.ReleaseMissing,
			state.ReleaseFile,
			0,
			"its release is not at hand, so it keeps the rows that it has: "+err.Error(),
		)
	}
}

// Planner chooses what reconcile holds an account to. A named platform reaches
// it unless it is held, a rollout is open, or that platform is stale.
func (r *Releases) Planner(d *plan.Draft) *fences.Planner {
	s, ok := r.standing(d)
	if ok && r.Named != nil && (r.Named.ID() == s.Own || slices.Contains(s.Needs(nil), r.Named.ID())) {
		r.needed.LoadOrStore(d.Root(), true)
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
			describeStale(index, r.Named.ID())+", so it keeps its own; leave --platform out, or name the present one",
		)
	}
	switch {
	case stale || err != nil || index.Rollout != nil || upgrade.IsHeld(d):
		return r.PlannerOf(d, s.Own)
	case r.Named == nil:
		return r.With(builtIn(), fences.Own)
	}
	ReportMissing(d, at.StoreErr(r.Named.ID()))
	return r.With(r.Named, fences.Adopt)
}

func describeStale(index root.Index, id string) string {
	why := "which it has been upgraded from"
	if index.IsWithdrawn(id) {
		why = "which was withdrawn"
	}
	return "the platform is release " + id + ", " + why
}

// ReportStaleProvision warns that provision is giving an account a platform that
// was withdrawn or upgraded from, as a caller with an outdated setting would.
func (r *Releases) ReportStaleProvision(d *plan.Draft, before upgrade.Standing) {
	if r.Named == nil || r.Named.ID() == before.Release {
		return
	}
	index, _ := r.Root(d.Root()).Index()
	if id := r.Named.ID(); index.IsStale(id) || slices.Contains(before.Left(), id) {
		d.Report(
			plan.StalePlatform,
			state.ReleaseFile,
			0,
			describeStale(
				index,
				id,
			)+", and the account takes its templates; if that is not meant, run provision again with the present platform",
		)
	}
}

// OwnPlanner is Planner for a run whose platform does not reach the account.
func (r *Releases) OwnPlanner(d *plan.Draft) *fences.Planner {
	s, ok := r.standing(d)
	if ok && s.Own == "" && r.Named == nil {
		return r.With(builtIn(), fences.Own)
	}
	return r.PlannerOf(d, s.Own)
}

// PlannerOf holds an account to a release. Without that, the account keeps its rows.
func (r *Releases) PlannerOf(d *plan.Draft, id string) *fences.Planner {
	if own := r.load(d, id); own != nil {
		return r.With(own, fences.Own)
	}
	return r.fenceOnly(d)
}

// fenceOnly takes a missing fence from the root's current release, if there is
// one: the named platform may be stale, or not yet meant for this account.
func (r *Releases) fenceOnly(d *plan.Draft) *fences.Planner {
	at := r.Root(d.Root())
	index, _ := at.Index()
	if index.Current() != "" {
		if p, err := r.Load(at, index.Current()); err == nil {
			return r.With(p, fences.FenceOnly)
		}
	}
	if r.Named != nil && !index.IsStale(r.Named.ID()) && (index.Rollout == nil || index.Rollout.Release != r.Named.ID()) {
		return r.With(r.Named, fences.FenceOnly)
	}
	return r.With(builtIn(), fences.FenceOnly)
}

// StoreNamed is for fleet.Options.BeforeWrite: it stores the named platform in
// the root of an account that may take rows from it. A failure is a finding of Planner.
func (r *Releases) StoreNamed(ctx context.Context) func(dir string) error {
	return func(dir string) error {
		at := r.Root(filepath.Dir(dir))
		if index, err := at.Index(); r.Named != nil && err == nil && index.Rollout == nil && !index.IsStale(r.Named.ID()) {
			_ = at.Store(ctx, r.Named)
		}
		return nil
	}
}

// OrDefaults returns the platform, or for nil the built-in one.
func OrDefaults(p *templates.Platform) *platform.Platform {
	return (*platform.Platform)(cmp.Or(p, templates.Defaults()))
}
