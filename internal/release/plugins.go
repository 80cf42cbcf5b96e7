package release

import (
	"slices"

	"github.com/sitedesk/sitedesk-account/internal/fleet"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/templates"
)

// WithReleases returns a selector that judges the accounts' plugins and tiers by their own releases,
// and that knows which release is current.
func WithReleases(s fleet.Selector) fleet.Selector {
	releases := NewResolver(nil)
	s.Plugins = func(d *plan.Draft, listed []string, all bool) ([]string, bool) {
		own := releases.HeldTo(d)
		return releases.EnabledPlugins(d, own, listed, all), own == nil && all
	}
	s.Tier = releases.Tier
	s.CurrentRelease = func(d *plan.Draft) (string, error) {
		index, err := releases.Root(d.Root()).Index()
		return index.Current(), err
	}
	return s
}

// EnabledPlugins names the plugins of a platform that are on for an account with this list, after
// the listed ones that the platform lacks. The platform may be nil.
func (r *Resolver) EnabledPlugins(d *plan.Draft, p *templates.Platform, listed []string, all bool) []string {
	names := append([]string{}, listed...)
	if p == nil {
		return names
	}
	record, _ := r.Cache.Record(d) // Whoever loads the release reports a damaged record.
	tier := record.Profile.Limits
	names = slices.DeleteFunc(names, func(name string) bool { return p.Plugin(name) != nil && !tier.Allows(*p.Plugin(name)) })
	for _, plugin := range p.EnabledPlugins(templates.PluginChoice{Listed: listed, All: all, Tier: tier}) {
		if !slices.Contains(names, plugin.Name) {
			names = append(names, plugin.Name)
		}
	}
	return names
}

// AccountPlugins returns the plugins of a release that are on for an account. Without an account.json,
// those are the ones that are always on.
func AccountPlugins(d *plan.Draft, p *templates.Platform) ([]templates.Plugin, error) {
	raw, _, err := d.Read(layout.AccountFile)
	if err != nil {
		return nil, err
	}
	profile, err := layout.ParseProfile(raw)
	var choice templates.PluginChoice
	if err == nil && !profile.IsEmpty() {
		choice.Listed, choice.All, err = profile.PluginNames()
	}
	if err != nil {
		return nil, text.InFile(layout.AccountFile, err)
	}
	record, err := Cache{}.Record(d)
	if err != nil {
		return nil, err
	}
	choice.Tier = record.Profile.Limits
	return p.EnabledPlugins(choice), nil
}

// InspectPlugins reports damage to the stored plugins that an account's agents are given.
func (r *Resolver) InspectPlugins(d *plan.Draft, checks *PluginChecks) {
	record, _ := r.Cache.Record(d) // Whatever else fails here has a finding of its own.
	if record.Release == "" {
		return
	}
	at := r.Root(d.Root())
	p, err := r.Load(at, record.Release)
	if err != nil {
		return
	}
	enabled, _ := AccountPlugins(d, p)
	for _, damage := range checks.Damage(at, enabled) {
		d.Report(plan.PluginDamaged, layout.AccountFile, 0, "run starts no agent here: "+damage.Error())
	}
}
