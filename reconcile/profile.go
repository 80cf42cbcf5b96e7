package reconcile

import (
	"github.com/sitedesk/sitedesk-account/internal/format/schema"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/templates"
)

// profile is what account.json says of the regions.
type profile struct {
	allPlugins bool
	plugins    []string // nil with allPlugins
	buckets    []schema.Entry
	doubts     []layout.Doubt
}

// readProfile returns nil if account.json is absent, or after failing the account.
func readProfile(d *plan.Draft) (p *profile) {
	raw, exists, err := d.Read(layout.AccountFile)
	if exists && err == nil {
		p, err = parseProfile(raw)
	}
	d.Fail(text.InFile(layout.AccountFile, err))
	return p
}

func parseProfile(raw string) (*profile, error) {
	file, err := layout.ParseProfile(raw)
	if err != nil {
		return nil, err
	}
	if file.IsEmpty() {
		return nil, &text.Error{Line: 1, Cause: "it is empty", Cure: "restore it, or run provision to write it again"}
	}
	p := profile{doubts: file.Doubts}
	if p.plugins, p.allPlugins, err = file.PluginNames(); err != nil {
		return nil, err
	}
	if p.plugins == nil && !p.allPlugins {
		p.plugins = []string{}
	}
	if p.buckets, err = templates.ReadDirs(file.Doc, file.Buckets, layout.KeyBuckets); err != nil {
		return nil, err
	}
	return &p, nil
}
