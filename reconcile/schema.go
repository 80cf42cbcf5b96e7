package reconcile

import (
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/schema"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/release"
)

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

// planSchema returns the rules of the file as it will be, or nil if they cannot be read.
func (p *Planner) planSchema(d *plan.Draft, upgraded release.Result) *topLevel {
	key, cacheable := p.cacheKeyOf(d, upgraded)
	if cacheable {
		if top := p.cache.find(d, key); top != nil {
			return top
		}
	}
	raw, _, _ := d.Read(layout.SchemaFile)
	noted := func() int { return len(d.Findings) + len(d.Errors) }
	before, sound := noted(), len(d.Errors) == 0
	doc := p.mergeSchema(d, upgraded)
	if doc == nil {
		return nil
	}
	top := reportFences(d, doc)
	if now, _, _ := d.Read(layout.SchemaFile); cacheable && sound && now == raw && noted() == before {
		p.cache.add(key, raw, doc)
	}
	return top
}

// mergeSchema backfills the deny fence and merges the regions.
func (p *Planner) mergeSchema(d *plan.Draft, upgraded release.Result) *schema.Doc {
	profile := readProfile(d)
	p.reportProfile(d, profile)
	doc := readSchema(d)
	if doc == nil {
		return nil
	}
	if err := checkSchema(doc); err != nil {
		d.Fail(err)
		return doc
	}
	before := doc
	raw, changed := doc.Backfill(p.platform.Schema())
	if changed && (p.mode != FenceOnly || len(doc.Rows(schema.Denied)) == 0) {
		doc = rewrite(d, doc, raw, "deny-fence")
	}
	doc = p.mergeRegions(d, doc, profile, upgraded)
	if doc != before {
		rows := release.RowChange{Before: before, After: doc, From: p.platform, IsNewSource: p.mode == NewRows}
		if profile != nil {
			rows.Plugins = profile.plugins
		}
		upgraded.RecordRows(d, rows)
	}
	return doc
}

func (p *Planner) mergeRegions(d *plan.Draft, doc *schema.Doc, profile *profile, upgraded release.Result) *schema.Doc {
	template := p.platform.Schema()
	want, err := p.listings(doc, profile, p.record(d, upgraded).Profile.Limits, upgraded)
	if err != nil {
		d.Fail(err)
	} else if raw, changed := doc.MergeRegions(want, template); changed {
		if names := upgraded.OperatorNames(d); len(names) > 0 {
			raw, _ = doc.MergeRegions(want, allowing(template, names))
		}
		doc = rewrite(d, doc, raw, "regions")
	}
	return doc
}

// allowing returns a template that allows more names, which so stay when a region stops listing them.
func allowing(template *schema.Doc, names []string) *schema.Doc {
	fence := "```" + schema.Allowed.String() + "\n" + strings.Join(names, "\n") + "\n```\n"
	doc, err := schema.Parse(template.Text + "\n\n" + fence)
	if err != nil {
		return template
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
