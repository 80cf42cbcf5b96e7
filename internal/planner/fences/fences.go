// Package fences plans what every reconcile does to an account: the deny
// fence, the regions, the routing lines, the hook entries and the findings.
package fences

import (
	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/planner/specialists"
	"github.com/sitedesk/sitedesk-account/internal/planner/upgrade"
	"github.com/sitedesk/sitedesk-account/internal/platform"
)

// Planner reconciles accounts with one platform. It is safe for concurrent use.
type Planner struct {
	platform *platform.Platform
	cache    schemaCache
}

// New returns a planner for one run.
func New(from *platform.Platform) *Planner { return &Planner{platform: from} }

// Plan reconciles an account. hooks plans its hook entries, and upgraded is
// what an upgrade did just before, if any.
func (p *Planner) Plan(d *plan.Draft, upgraded upgrade.Result, hooks func(*plan.Draft)) {
	if !upgraded.Schema {
		upgraded.Schema = upgrade.RestoreSchema(d, p.platform)
	}
	top := p.planSchema(d, upgraded.Schema)
	for _, err := range (specialists.Routing{Template: p.platform.Admin(), Pruned: upgraded.Pruned}).Plan(d) {
		d.Fail(err)
	}
	hooks(d)
	upgraded.Finish(d)
	top.reportStrays(d)
}

// Inspect reports the findings about SCHEMA.md, the plugins and the templates,
// for an account as it is. It plans nothing.
func (p *Planner) Inspect(d *plan.Draft) {
	p.reportMissingPlugins(d, readProfile(d))
	upgrade.ReportConflicts(d)
	if doc := readSchema(d); doc != nil {
		d.Fail(checkSchema(doc))
		reportFences(d, doc).reportStrays(d)
	} else if _, exists, _ := d.Read(layout.SchemaFile); !exists {
		d.Report(plan.NoAllowedFence, layout.SchemaFile, 0, "it is missing, so the guard allows every write; run reconcile with --platform")
	}
}
