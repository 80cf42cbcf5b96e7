package layout

import (
	"github.com/sitedesk/sitedesk-account/internal/format/jsonedit"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
)

// The keys of account.json that this tool knows.
const (
	KeyID      = "accountId"
	KeyRole    = "role"
	KeyTier    = "tier"
	KeyPlugins = "enabledPlugins"
	KeyBuckets = "buckets"
)

// The values of KeyRole.
const (
	RoleHouse  = "house"
	RoleClient = "client"
)

// Profile is account.json. A key that is absent leaves its field zero.
type Profile struct {
	Doc        jsonedit.Doc // to splice into, and for the line of an error
	Role, Tier string
	// These two are checked only by those who need them, so that a mistake in one
	// does not stop the guard from reading the role.
	Plugins, Buckets jsonedit.Value
}

// ParseProfile reads account.json. An empty text gives an empty Profile. Of a
// repeated key the last counts.
func ParseProfile(raw string) (p Profile, err error) {
	if p.Doc, err = jsonedit.ParseObject(raw); err != nil {
		return p, text.InFile(AccountFile, err)
	}
	for key, value := range jsonedit.Children(p.Doc.Root()) {
		switch key.Str {
		case KeyRole:
			p.Role = value.Str
		case KeyTier:
			p.Tier = value.Str
		case KeyPlugins:
			p.Plugins = value
		case KeyBuckets:
			p.Buckets = value
		}
	}
	return p, nil
}

// IsEmpty reports whether the file holds no object at all.
func (p *Profile) IsEmpty() bool { return !p.Doc.Root().Exists() }

// PluginNames returns the enabled plugins. An account that lists none has all
// of its platform's.
func (p *Profile) PluginNames() (names []string, all bool, err error) {
	if !jsonedit.Given(p.Plugins) {
		return nil, true, nil
	}
	notNames := func(at jsonedit.Value) error {
		return text.InFile(AccountFile, p.Doc.Fault(at, `"enabledPlugins" is not a list of names`, `write it as ["NAME", ...]`))
	}
	if !p.Plugins.IsArray() {
		return nil, false, notNames(p.Plugins)
	}
	for _, v := range jsonedit.Children(p.Plugins) {
		if v.Str == "" {
			return nil, false, notNames(v)
		}
		names = append(names, v.Str)
	}
	return names, false, nil
}
