package reconcile

import (
	"fmt"
	"slices"

	"github.com/sitedesk/sitedesk-account/internal/format/jsonedit"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/privacy"
	"github.com/sitedesk/sitedesk-account/internal/release"
)

// SetPlugin adds a plugin to account.json or removes it, and merges the regions
// of SCHEMA.md. The two files change together or not at all.
func (p *Planner) SetPlugin(d *plan.Draft, name string, enabled bool) {
	before := readProfile(d)
	if before != nil {
		d.Fail(text.InFile(layout.AccountFile, p.writePluginList(d, name, enabled)))
	} else if len(d.Errors) == 0 {
		d.Fail(&text.Error{
			File:  layout.AccountFile,
			Cause: "it is missing",
			Cure:  "restore it, or run provision to write it",
			Code:  text.CodeInvalidFile,
		})
	}
	if len(d.Errors) == 0 {
		p.planRegions(d, before.plugins)
	}
	if len(d.Errors) > 0 {
		d.Steps = nil
	}
}

func (p *Planner) writePluginList(d *plan.Draft, name string, enabled bool) error {
	// readProfile has reported whatever could fail here.
	raw, _, _ := d.Read(layout.AccountFile)
	profile, _ := layout.ParseProfile(raw)
	names, all, _ := profile.PluginNames()
	if all {
		names = p.pluginNames()
	}
	listed, doc := slices.Contains(names, name), profile.Doc
	tier := p.record(d, release.Result{}).Profile.Limits
	switch plugin := p.platform.Plugin(name); {
	case plugin == nil && (enabled || !listed):
		return p.unknownPlugin(name)
	case plugin != nil && plugin.Always && !enabled:
		return &text.Error{
			Cause: fmt.Sprintf("the plugin %q is on in every account", name),
			Cure:  `only the platform can change that, by "always" in its owned.json`,
			Code:  text.CodeUnsupported,
		}
	case enabled && !tier.Allows(*plugin):
		return &text.Error{
			Cause: fmt.Sprintf("the tier %q may not have the plugin %q", tier.Name, name),
			Cure:  "give the account another tier with profile set",
			Code:  text.CodeUnsupported,
		}
	case listed == enabled:
		return nil
	case enabled:
		doc = doc.Append(profile.Plugins, jsonedit.Marshal(name))
	case all:
		others := slices.DeleteFunc(names, func(other string) bool { return other == name })
		doc = doc.Set(doc.Root(), layout.KeyPlugins, jsonedit.Marshal(others))
	default:
		doc = doc.Remove(profile.Plugins, func(_, v jsonedit.Value) bool { return v.Str == name })
	}
	return d.Write(plan.Put{Path: layout.AccountFile, Data: doc.Raw(), Why: "plugin"})
}

func (p *Planner) pluginNames() (names []string) {
	for _, plugin := range p.platform.Plugins() {
		names = append(names, plugin.Name)
	}
	return names
}

func (p *Planner) unknownPlugin(name string) error {
	fault := &text.Error{
		Cause: fmt.Sprintf("the account's release has no plugin %q", name),
		Cure:  "upgrade it to one that has",
		Code:  text.CodeUnknownPlugin,
	}
	if near := text.Nearest(name, p.pluginNames()); near != "" {
		fault.Cure = fmt.Sprintf("the nearest name is %q", near)
	}
	return fault
}

// planRegions is mergeSchema without the deny fence, which is template text.
// pluginsBefore is the list that the regions had been made from.
func (p *Planner) planRegions(d *plan.Draft, pluginsBefore []string) {
	before := readSchema(d)
	if before == nil && len(d.Errors) == 0 {
		d.Fail(&text.Error{
			File:  layout.SchemaFile,
			Cause: "it is missing",
			Cure:  "restore it, or run reconcile to write it",
			Code:  text.CodeInvalidFile,
		})
	} else if before != nil {
		d.Fail(checkSchema(before))
	}
	if len(d.Errors) > 0 {
		return
	}
	after := p.mergeRegions(d, before, readProfile(d), release.Result{})
	if after != before {
		change := release.RowChange{Before: before, After: after, From: p.platform, Plugins: pluginsBefore}
		release.Result{}.RecordRows(d, change)
	}
	top := reportFences(d, after)
	privacy.KeepIgnored(d, top.closed)
	top.reportStrays(d)
}
