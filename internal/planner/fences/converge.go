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

// Planner converges accounts on one platform. It is safe for concurrent use.
type Planner struct {
	platform *platform.Platform
	settled  settled
}

// New returns a planner for one run.
func New(p *platform.Platform) *Planner { return &Planner{platform: p} }

// Plan reconciles an account. hooks plans its hook entries, and refreshed is
// what an upgrade did just before, if any.
func (c *Planner) Plan(d *plan.Draft, refreshed upgrade.Done, hooks func(*plan.Draft)) {
	if !refreshed.Schema {
		refreshed.Schema = upgrade.RestoreSchema(d, c.platform)
	}
	top := c.planSchema(d, refreshed.Schema)
	for _, err := range (specialists.Routing{Template: c.platform.Admin(), Pruned: refreshed.Pruned}).Plan(d) {
		d.Fail(err)
	}
	hooks(d)
	refreshed.Settle(d)
	top.inspect(d)
}

// Inspect reports the findings about SCHEMA.md, the plugins and the templates,
// for an account as it is. It plans nothing.
func (c *Planner) Inspect(d *plan.Draft) {
	c.notePlugins(d, readProfile(d))
	upgrade.NoteConflicts(d)
	if doc := readSchema(d); doc != nil {
		d.Fail(checkSchema(doc))
		noteFences(d, doc).inspect(d)
	} else if _, exists, _ := d.Read(layout.SchemaFile); !exists {
		d.Report(plan.NoAllowedFence, layout.SchemaFile, 0, "it is missing, so the guard allows every write; run reconcile with --platform")
	}
}
