package reconcile

import (
	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/privacy"
	"github.com/sitedesk/sitedesk-account/internal/release"
	"github.com/sitedesk/sitedesk-account/registry"
	"github.com/sitedesk/sitedesk-account/templates"
)

// Mode says how much an account takes from a platform.
type Mode int

// The modes.
const (
	// OwnRelease is for the account's own release, and for the built-in one if it has none.
	OwnRelease Mode = iota
	// NewRows is for another platform, which becomes the source of the account's rows if it changes them.
	NewRows
	// FenceOnly gives no more than a deny fence that the account lacks.
	FenceOnly
)

// Planner reconciles accounts with one platform. It is safe for concurrent use.
type Planner struct {
	platform *templates.Platform
	mode     Mode
	cache    schemaCache
	records  release.Cache
}

// New returns a planner for one run.
func New(from *templates.Platform, mode Mode, records release.Cache) *Planner {
	return &Planner{platform: from, mode: mode, records: records}
}

// record is the account's record as the run so far leaves it. One that cannot be read is empty.
func (p *Planner) record(d *plan.Draft, upgraded release.Result) *release.Record {
	if upgraded.Merged() {
		return &upgraded.Record.Record
	}
	record, _ := p.records.Record(d) // Choosing the planner has reported that.
	return record
}

// Platform is the one that the planner reconciles with.
func (p *Planner) Platform() *templates.Platform { return p.platform }

// Plan reconciles an account. hooks plans its hook entries, and upgraded is
// what an upgrade did just before, if any.
func (p *Planner) Plan(d *plan.Draft, upgraded release.Result, hooks func(*plan.Draft)) {
	if !upgraded.SchemaMerged {
		from := p.platform
		if p.mode == FenceOnly {
			from = nil
		}
		upgraded.SchemaMerged = release.RestoreSchema(d, from)
	}
	top := p.planSchema(d, upgraded)
	routing := registry.RoutingFor(d, p.record(d, upgraded), p.platform)
	routing.Pruned = upgraded.Unrouted
	for _, err := range routing.Plan(d) {
		d.Fail(err)
	}
	if !upgraded.Merged() {
		release.RecordCreated(d, p.platform)
	}
	if d.Routing != nil && d.Routing.Kept > d.Routing.Specialists {
		registry.ReportMissing(d)
	}
	if top != nil {
		privacy.KeepIgnored(d, top.closed)
	}
	hooks(d)
	upgraded.Finish(d)
	top.reportStrays(d)
}

// Inspect reports the findings about SCHEMA.md, the plugins and the templates,
// for an account as it is. own is its release, or nil. It plans nothing, and
// reports whether the schema could be read.
func (p *Planner) Inspect(d *plan.Draft, own *templates.Platform) (known bool) {
	p.reportProfile(d, readProfile(d))
	release.ReportConflicts(d)
	registry.ReportMissing(d)
	doc := readSchema(d)
	if doc == nil {
		_, exists, _ := d.Read(layout.SchemaFile)
		if !exists {
			message := "it is missing, so the guard allows every write; run reconcile with --platform"
			d.Report(plan.NoAllowedFence, layout.SchemaFile, 0, message)
		}
		return !exists
	}
	d.Fail(checkSchema(doc))
	reportFences(d, doc).reportStrays(d)
	if own != nil {
		reportMissingRows(d, doc, own)
	}
	return true
}
