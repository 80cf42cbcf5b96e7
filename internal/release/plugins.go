package release

import (
	"slices"

	"github.com/sitedesk/sitedesk-account/internal/fleet"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/templates"
)

// WithPlugins returns a selector that judges the accounts' plugins by their own releases.
func WithPlugins(s fleet.Selector) fleet.Selector {
	releases := NewResolver(nil)
	s.Plugins = func(d *plan.Draft, listed []string, all bool) ([]string, bool) {
		own := releases.Own(d)
		return EnabledPlugins(own, listed, all), own == nil && all
	}
	return s
}

// EnabledPlugins adds to an account's list the plugins of a platform that are
// always on, or with all every one. The platform may be nil.
func EnabledPlugins(p *templates.Platform, listed []string, all bool) []string {
	names := append([]string{}, listed...)
	if p == nil {
		return names
	}
	for _, plugin := range p.Plugins() {
		if (all || plugin.Always) && !slices.Contains(names, plugin.Name) {
			names = append(names, plugin.Name)
		}
	}
	return names
}
