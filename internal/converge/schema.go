package converge

import (
	"sync"

	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/schema"
	"github.com/sitedesk/sitedesk-account/internal/text"
)

// docs spares each account the memory of a parsed schema.
var docs = sync.Pool{New: func() any { return new(schema.Doc) }}

// readSchema returns nil for a file that is absent, or after failing the account.
func readSchema(d *plan.Draft) *schema.Doc {
	raw, exists, err := d.Read(plan.SchemaFile)
	if !exists || err != nil {
		d.Fail(err)
		return nil
	}
	doc := docs.Get().(*schema.Doc)
	if err := doc.Reset(raw); err != nil {
		d.Fail(text.InFile(plan.SchemaFile, err))
		return nil
	}
	return doc
}

func checkSchema(doc *schema.Doc) error { return text.InFile(plan.SchemaFile, doc.Check()) }

// planSchema backfills the deny fence and merges the regions. It returns the
// file as it will be, or nil if its rules cannot be read. With templated, the
// file has just been brought in from the platform's template.
func (c *Planner) planSchema(d *plan.Draft, templated bool) *schema.Doc {
	profile, err := ReadProfile(d)
	d.Fail(err)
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
		err = d.Write(plan.Put{Path: plan.SchemaFile, Data: raw, Why: why})
	}
	if err != nil {
		d.Fail(text.InFile(plan.SchemaFile, err))
		return doc
	}
	return next
}
