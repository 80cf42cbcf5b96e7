package converge

import (
	"github.com/sitedesk/sitedesk-account/internal/jsonedit"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/platform"
	"github.com/sitedesk/sitedesk-account/internal/schema"
	"github.com/sitedesk/sitedesk-account/internal/text"
)

// Profile is what account.json says of the regions.
type Profile struct {
	allPlugins bool
	plugins    []string
	buckets    []schema.Entry
}

// ReadProfile returns nil if account.json is absent or cannot be read.
func ReadProfile(d *plan.Draft) (*Profile, error) {
	raw, exists, err := d.Read(plan.AccountFile)
	if !exists || err != nil {
		return nil, err
	}
	p, err := parseProfile(raw)
	return p, text.InFile(plan.AccountFile, err)
}

func parseProfile(raw string) (*Profile, error) {
	doc, err := jsonedit.ParseObject(raw)
	if err != nil {
		return nil, err
	}
	root := doc.Root()
	if !root.Exists() {
		return nil, &text.Error{Line: 1, Cause: "it is empty", Cure: "restore it, or run provision to write it again"}
	}
	var enabled, buckets jsonedit.Value
	for key, value := range jsonedit.Children(root) {
		switch key.Str {
		case "enabledPlugins":
			enabled = value
		case "buckets":
			buckets = value
		}
	}
	p := &Profile{allPlugins: !platform.Given(enabled)}
	const notNames, cure = `"enabledPlugins" is not a list of names`, `write it as ["NAME", ...]`
	if !p.allPlugins && !enabled.IsArray() {
		return nil, doc.Fault(enabled, notNames, cure)
	}
	for _, v := range jsonedit.Children(enabled) {
		if v.Str == "" {
			return nil, doc.Fault(v, notNames, cure)
		}
		p.plugins = append(p.plugins, v.Str)
	}
	if p.buckets, err = platform.ReadDirs(doc, buckets, "buckets", ""); err != nil {
		return nil, err
	}
	return p, nil
}
