// Package fences plans what every reconcile does to an account: the deny
// fence, the regions, the routing lines, the hook entries and the findings.
package fences

import (
	"github.com/sitedesk/sitedesk-account/internal/format/schema"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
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

// readSchema returns nil for a file that is absent, or after failing the account.
func readSchema(d *plan.Draft) *schema.Doc {
	raw, exists, err := d.Read(layout.SchemaFile)
	if !exists || err != nil {
		d.Fail(err)
		return nil
	}
	doc, err := schema.Parse(raw)
	d.Fail(text.InFile(layout.SchemaFile, err))
	return doc
}

func checkSchema(doc *schema.Doc) error { return text.InFile(layout.SchemaFile, doc.Check()) }

// planSchema returns the rules of the file as it will be, or nil if they cannot
// be read. With fromTemplate, it has just been brought in from the platform's template.
func (p *Planner) planSchema(d *plan.Draft, fromTemplate bool) *topLevel {
	if !fromTemplate {
		if top := p.cache.find(d); top != nil {
			return top
		}
	}
	doc := p.mergeSchema(d, fromTemplate)
	if doc == nil {
		return nil
	}
	top := reportFences(d, doc)
	if !fromTemplate && len(d.Steps)+len(d.Findings)+len(d.Errors) == 0 {
		p.cache.add(d, doc)
	}
	return top
}

// mergeSchema backfills the deny fence and merges the regions.
func (p *Planner) mergeSchema(d *plan.Draft, fromTemplate bool) *schema.Doc {
	profile := readProfile(d)
	p.reportMissingPlugins(d, profile)
	doc := readSchema(d)
	if doc == nil {
		return nil
	}
	if err := checkSchema(doc); err != nil {
		d.Fail(err)
		return doc
	}
	template := p.platform.Schema()
	if raw, changed := doc.Backfill(template); changed {
		doc = rewrite(d, doc, raw, "deny-fence")
	}
	want, err := p.listings(doc, profile, fromTemplate)
	if err != nil {
		d.Fail(err)
	} else if raw, changed := doc.MergeRegions(want, template); changed {
		doc = rewrite(d, doc, raw, "regions")
	}
	return doc
}

// rewrite plans new bytes, unless the guard could not read them.
func rewrite(d *plan.Draft, doc *schema.Doc, raw, why string) *schema.Doc {
	next, err := schema.Parse(raw)
	if err == nil {
		err = d.Write(plan.Put{Path: layout.SchemaFile, Data: raw, Why: why})
	}
	if err != nil {
		d.Fail(text.InFile(layout.SchemaFile, err))
		return doc
	}
	return next
}
