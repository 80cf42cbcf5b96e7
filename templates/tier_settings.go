package templates

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/jsonedit"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/settings"
)

// readSettings takes a tier's defaults. A key may be dotted, or stand in an object of its group.
func (r tiersReader) readSettings(tier *Tier, object jsonedit.Value) {
	if !jsonedit.Given(object) {
		return
	}
	if !object.IsObject() {
		r.fault(object, `"settings" is not an object`, `write it as {"spend.daily_cap": 5}`)
		return
	}
	tier.Settings = map[string]string{}
	r.readGroup(tier, nil, object)
}

func (r tiersReader) readGroup(tier *Tier, group []string, object jsonedit.Value) {
	for name, value := range jsonedit.Children(object) {
		path := append(slices.Clip(group), name.Str)
		if value.IsObject() && len(value.Map()) > 0 {
			r.readGroup(tier, path, value)
			continue
		}
		key := strings.Join(path, ".")
		tier.Settings[key] = value.Raw
		if err := settings.CheckDefault(r.platform.texts.Settings.Defaults, key, value.Raw); err != nil {
			r.fault(value, fmt.Sprintf("the tier %q cannot have this setting: %s", tier.Name, causeOf(err)), cureOf(err))
		}
	}
}

// defaultsFor puts a tier's defaults into the file of defaults. Most accounts of a tier get the same file.
func (p *Platform) defaultsFor(tier *Tier, defaults string) (string, error) {
	result := p.tierDefaults.Get(fmt.Sprintf("%q%s", tier.Settings, defaults), 2*len(defaults), func() (r renderedDefaults) {
		// A tier that the platform has dropped may name keys that have gone since.
		isGone := func(key, value string) bool { return settings.CheckDefault(defaults, key, value) != nil }
		usable := maps.Clone(tier.Settings)
		maps.DeleteFunc(usable, isGone)
		r.data, r.err = settings.WithDefaults(defaults, usable)
		return r
	})
	return result.data, text.InFile(settings.DefaultsPath, result.err)
}

type renderedDefaults struct {
	data string
	err  error
}
