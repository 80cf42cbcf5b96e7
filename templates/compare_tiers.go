package templates

import (
	"strings"
)

// compareTiers lists the tiers that come and go, what each of the others gains and loses, and the values that are needed.
func compareTiers(older, newer *Platform) (found []Difference) {
	if from, to := older.defaultTier, newer.defaultTier; from != to {
		found = append(found, Difference{Subject: "tier", Name: "default", Change: Changed, From: from, To: to})
	}
	for _, d := range differences(older.tierNames(), newer.tierNames()) {
		// Without the file, every account gets everything.
		found = append(found, Difference{Subject: "tier", Name: d.Name, Change: d.Change, Loosens: len(newer.tiers) == 0})
	}
	for _, name := range keysOf(newer.tierNames(), nil) {
		// An account that had this tier before the platform knew it had the default one's limits.
		before := older.givenTo(older.limitsOf(name, nil))
		for _, d := range differences(before, newer.givenTo(newer.tiers[name])) {
			noun, item, _ := strings.Cut(d.Name, " ")
			d.Subject, d.Name = "tier-"+noun, name+"/"+item
			d.Loosens = d.Change == Added && noun != "setting"
			found = append(found, d)
		}
	}
	for _, d := range differences(older.valueDefaults(), newer.valueDefaults()) {
		d.Subject = "value"
		found = append(found, d)
	}
	return found
}

func (p *Platform) tierNames() map[string]string {
	names := map[string]string{}
	for name := range p.tiers {
		names[name] = ""
	}
	return names
}

// givenTo lists what a tier has, by a noun and a name.
func (p *Platform) givenTo(tier *Tier) map[string]string {
	given := map[string]string{}
	for name := range p.texts.Specialists {
		if !tier.Withheld().Has(name) {
			given["specialist "+name] = ""
		}
	}
	for _, plugin := range p.plugins {
		if tier.Allows(plugin) {
			given["plugin "+plugin.Name] = ""
		}
	}
	if tier != nil {
		for key, value := range tier.Settings {
			given["setting "+key] = value
		}
	}
	return given
}

func (p *Platform) valueDefaults() map[string]string {
	defaults := map[string]string{}
	for _, value := range p.NeededValues() {
		defaults[value.Name] = "no default"
		if value.Default != nil {
			defaults[value.Name] = *value.Default
		}
	}
	return defaults
}
