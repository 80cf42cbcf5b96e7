package templates

import "slices"

// PluginChoice is what an account asks for of a platform's plugins.
type PluginChoice struct {
	Listed []string
	All    bool  // Its account.json has no list.
	Tier   *Tier // It limits the choice.
}

// EnabledPlugins returns the plugins that are on for an account, by name. Its rows, what run hands
// over, status and the selectors all go by this one rule.
func (p *Platform) EnabledPlugins(choice PluginChoice) (enabled []Plugin) {
	for _, plugin := range p.plugins {
		isChosen := plugin.Always || choice.All || slices.Contains(choice.Listed, plugin.Name)
		if isChosen && choice.Tier.Allows(plugin) {
			enabled = append(enabled, plugin)
		}
	}
	return enabled
}
