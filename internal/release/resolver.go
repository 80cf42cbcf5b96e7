package release

import (
	"cmp"
	"sync"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/templates"
)

// Resolver finds the platform that each account of one run is held to. It is
// safe for concurrent use.
type Resolver struct {
	Named *templates.Platform // nil if none is, or only the built-in one
	Cache Cache

	roots  sync.Map // *Root by directory
	needed sync.Map // the roots in which an account is on Named, or would go back to it
}

// Need notes that an account of a root is on the named platform, or would go back to it.
func (r *Resolver) Need(dir string) { r.needed.LoadOrStore(dir, true) }

// NewResolver starts a run that names this platform, or none.
func NewResolver(named *templates.Platform) *Resolver {
	r := &Resolver{Named: named, Cache: NewCache()}
	if named != nil && r.Named.IsBuiltIn() {
		r.Named = nil
	}
	return r
}

// Root is the same value for every call with one directory.
func (r *Resolver) Root(dir string) *Root {
	found, known := r.roots.Load(dir)
	if !known {
		found, _ = r.roots.LoadOrStore(dir, Open(dir))
	}
	return found.(*Root)
}

// Load needs no store for a release that the run has in hand.
func (r *Resolver) Load(at *Root, id string) (*templates.Platform, error) {
	switch {
	case r.Named != nil && id == r.Named.ID():
		return r.Named, nil
	case id == templates.Defaults().ID():
		return templates.Defaults(), nil
	}
	return at.Load(id)
}

// HeldTo returns the release that an account is held to. It is nil if the account
// has recorded none, and after a release-missing finding.
func (r *Resolver) HeldTo(d *plan.Draft) *templates.Platform {
	record, ok := r.ReadRecord(d)
	if !ok {
		return nil
	}
	return r.LoadOrReport(d, record.HeldTo())
}

// Templates returns the platform that gives an account a file that it lacks: the
// release that its text is on, or else the named one, or else the built-in one.
func (r *Resolver) Templates(d *plan.Draft) *templates.Platform {
	if record, _ := r.Cache.Record(d); record.Release != "" {
		if own, err := r.Load(r.Root(d.Root()), record.Release); err == nil {
			return own
		}
	}
	return cmp.Or(r.Named, templates.Defaults())
}

// ReadRecord reads the account's record, and reports one that is damaged.
func (r *Resolver) ReadRecord(d *plan.Draft) (*Record, bool) {
	record, err := r.Cache.Record(d)
	d.Release = record.Release
	if err != nil {
		ReportMissing(d, text.InDir(d.Dir(), err))
	}
	return record, err == nil
}

// LoadOrReport returns a release, or nil after a finding.
func (r *Resolver) LoadOrReport(d *plan.Draft, id string) *templates.Platform {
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
