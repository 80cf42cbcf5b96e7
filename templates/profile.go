package templates

import (
	"cmp"
	"maps"
)

// Profile is what an account's files may depend on besides the platform.
type Profile struct {
	Account string            `json:"account,omitempty"`
	Role    string            `json:"role,omitempty"`
	Tier    string            `json:"tier,omitempty"`
	Values  map[string]string `json:"values,omitempty"`
	// Limits is the tier that the account last had. It stands in if the platform lacks Tier.
	Limits *Tier `json:"limits,omitempty"`
}

// The values that every account has.
const (
	valueAccount = "account"
	valueRole    = "role"
	valueTier    = "tier"
)

// IsReservedValue reports whether a name is that of a value which the tool itself supplies.
func IsReservedValue(name string) bool {
	return name == valueAccount || name == valueRole || name == valueTier
}

// DependsOnProfile reports whether two accounts can get different files from the platform.
func (p *Platform) DependsOnProfile() bool { return len(p.tiers) > 0 || len(p.valueNames) > 0 }

// Resolve returns a profile as the platform takes it: with its tier's limits, with the
// platform's defaults, and without the values that no template needs.
func (p *Platform) Resolve(asked Profile) Profile {
	if !p.DependsOnProfile() {
		return Profile{}
	}
	resolved := Profile{Account: asked.Account, Role: asked.Role, Tier: cmp.Or(asked.Tier, p.defaultTier)}
	resolved.Limits = p.limitsOf(resolved.Tier, asked.Limits)
	for _, name := range p.valueNames {
		value, given := asked.Values[name]
		if !given {
			value, given = p.defaultValues[name]
		}
		if !given {
			continue
		}
		if resolved.Values == nil {
			resolved.Values = map[string]string{}
		}
		resolved.Values[name] = value
	}
	return resolved
}

// allValues adds the reserved values to a profile's own.
func (profile Profile) allValues() map[string]string {
	values := make(map[string]string, len(profile.Values)+3)
	maps.Copy(values, profile.Values)
	values[valueAccount], values[valueRole], values[valueTier] = profile.Account, profile.Role, profile.Tier
	return values
}
