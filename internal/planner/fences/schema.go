package fences

import (
	"github.com/sitedesk/sitedesk-account/internal/format/schema"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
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

// planSchema returns the rules of the file as it will be, or nil if they cannot
// be read. With templated, it has just been brought in from the platform's template.
func (c *Planner) planSchema(d *plan.Draft, templated bool) *topLevel {
	if !templated {
		if top := c.settled.find(d); top != nil {
			return top
		}
	}
	doc := c.mergeSchema(d, templated)
	if doc == nil {
		return nil
	}
	top := noteFences(d, doc)
	if !templated && len(d.Steps)+len(d.Findings)+len(d.Errors) == 0 {
		c.settled.add(d)
	}
	return top
}

// mergeSchema backfills the deny fence and merges the regions.
func (c *Planner) mergeSchema(d *plan.Draft, templated bool) *schema.Doc {
	profile := readProfile(d)
	c.notePlugins(d, profile)
	doc := readSchema(d)
	if doc == nil {
		return nil
	}
	if err := checkSchema(doc); err != nil {
		d.Fail(err)
		return doc
	}
	template := c.platform.Schema()
	if raw, changed := doc.Backfill(template); changed {
		doc = rewrite(d, doc, raw, "deny-fence")
	}
	want, err := c.want(doc, profile, templated)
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
