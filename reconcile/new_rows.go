package reconcile

// This file has the rules of reconcile --platform.
//
// The named platform brings its new rows, which are deny rows and the plugins'
// regions, to accounts that are on another release or on none. Their prose and
// specialists stay as they are until an upgrade. An account whose schema changes
// records the platform as the source of its rows, so that a later pass without
// the platform keeps them, and a rollback takes them back.

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/release"
	"github.com/sitedesk/sitedesk-account/internal/state"
	"github.com/sitedesk/sitedesk-account/templates"
)

// Planner chooses what the pass holds an account to: the named platform if it takes new rows, and else its own release.
func (r *Planners) Planner(d *plan.Draft) *Planner {
	record, ok := r.ReadRecord(d)
	if !ok {
		return r.fenceOnly(d)
	}
	own := record.HeldTo()
	if r.Named != nil && slices.Contains(record.Needs(nil), r.Named.ID()) {
		r.Need(d.Root())
	}
	switch {
	case own != "" && (r.Named == nil || r.Named.ID() == own), !r.takesNewRows(d, record):
		return r.PlannerOf(d, own)
	case r.Named == nil:
		return r.With(templates.Defaults(), OwnRelease)
	}
	release.ReportMissing(d, r.Root(d.Root()).StoreErr(r.Named.ID()))
	return r.With(r.Named, NewRows)
}

// takesNewRows reports whether an account may take rows from a platform that is not its own. It
// may not while it is held, while a rollout is open, or if the platform is stale.
func (r *Planners) takesNewRows(d *plan.Draft, record *release.Record) bool {
	index, err := r.Root(d.Root()).Index() // without it, nobody is moved; the run as a whole reports why
	if text.CodeOf(err) == text.CodeSystem {
		d.Abandon(err) // it may be read next time, and then call for another change
	}
	if r.Named != nil && r.isStale(d, record, index) {
		message := release.DescribeStale(index, r.Named.ID()) +
			", so it keeps its own; leave --platform out, or name the present one"
		d.Report(plan.StalePlatform, state.ReleaseFile, 0, message)
		return false
	}
	return err == nil && index.Rollout == nil && !release.IsHeld(d)
}

// isStale reports whether the root or the account has left the named platform behind,
// as when a periodic job still names the one from before an upgrade.
func (r *Planners) isStale(d *plan.Draft, record *release.Record, index release.Index) bool {
	id := r.Named.ID()
	return index.IsStale(id) || slices.Contains(record.FormerReleases, id) || record.HasLeftInitial(d, r.Named, r.Cache)
}

// storeNamed is for fleet.Options.BeforeWrite: it stores the named platform in
// the root of an account that may take rows from it. Planner reports a failure.
func (r *Planners) storeNamed(ctx context.Context) func(dir string) error {
	return func(dir string) error {
		root := r.Root(filepath.Dir(dir))
		index, err := root.Index()
		if r.Named != nil && err == nil && index.Rollout == nil && !index.IsStale(r.Named.ID()) {
			_ = root.Store(ctx, r.Named)
		}
		return nil
	}
}
