package fences

import (
	"github.com/sitedesk/sitedesk-account/internal/format/jsonedit"
	"github.com/sitedesk/sitedesk-account/internal/format/schema"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/platform"
)

// profile is what account.json says of the regions.
type profile struct {
	allPlugins bool
	plugins    []string
	buckets    []schema.Entry
}

// profileFile is account.json with the two members that matter found, not yet read.
type profileFile struct {
	doc              jsonedit.Doc
	enabled, buckets jsonedit.Value
}

// readProfile returns nil if account.json is absent, or after failing the account.
func readProfile(d *plan.Draft) (p *profile) {
	raw, exists, err := d.Read(layout.AccountFile)
	if exists && err == nil {
		var file profileFile
		if file, err = parseProfile(raw); err == nil {
			p, err = file.profile()
		}
	}
	d.Fail(text.InFile(layout.AccountFile, err))
	return p
}

func parseProfile(raw string) (f profileFile, err error) {
	if f.doc, err = jsonedit.ParseObject(raw); err != nil {
		return f, err
	}
	root := f.doc.Root()
	if !root.Exists() {
		return f, &text.Error{Line: 1, Cause: "it is empty", Cure: "restore it, or run provision to write it again"}
	}
	for key, value := range jsonedit.Children(root) {
		switch key.Str {
		case "enabledPlugins":
			f.enabled = value
		case "buckets":
			f.buckets = value
		}
	}
	return f, nil
}

func (f *profileFile) need() need { return need{f.enabled.Raw, f.buckets.Raw} }

func (f *profileFile) profile() (_ *profile, err error) {
	p := &profile{allPlugins: !jsonedit.Given(f.enabled)}
	const notNames, cure = `"enabledPlugins" is not a list of names`, `write it as ["NAME", ...]`
	if !p.allPlugins && !f.enabled.IsArray() {
		return nil, f.doc.Fault(f.enabled, notNames, cure)
	}
	for _, v := range jsonedit.Children(f.enabled) {
		if v.Str == "" {
			return nil, f.doc.Fault(v, notNames, cure)
		}
		p.plugins = append(p.plugins, v.Str)
	}
	if p.buckets, err = platform.ReadDirs(f.doc, f.buckets, "buckets", ""); err != nil {
		return nil, err
	}
	return p, nil
}
