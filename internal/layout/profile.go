package layout

import (
	"fmt"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/jsonedit"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
)

// The keys of account.json that this tool knows.
const (
	KeyID      = "accountId"
	KeyRole    = "role"
	KeyTier    = "tier"
	KeyValues  = "values"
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
	Values           jsonedit.Value // ValueMap reads it
	Doubts           []Doubt
}

// Doubt is a member that probably does not do what its writer meant.
type Doubt struct {
	Line    int
	Message string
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
			p.readRole(value)
		case KeyTier:
			p.Tier = value.Str
			if jsonedit.Given(value) && value.Raw[0] != '"' {
				p.doubt(value, "the tier is not text, so it counts as none; write it in quotes")
			}
		case KeyPlugins:
			p.Plugins = value
		case KeyValues:
			p.Values = value
			if jsonedit.Given(value) && !value.IsObject() {
				p.doubt(value, `"values" is not an object, so the account has none; write it as {"NAME": "TEXT"}`)
			}
		case KeyBuckets:
			p.Buckets = value
		default:
			p.doubtKey(key.Str, value)
		}
	}
	return p, nil
}

func (p *Profile) readRole(value jsonedit.Value) {
	// A role typed as "Client" must not open the other accounts.
	p.Role = strings.ToLower(strings.TrimSpace(value.Str))
	if p.Role == RoleHouse || p.Role == RoleClient {
		return
	}
	p.Role = value.Str
	if jsonedit.Given(value) && value.Raw != `""` {
		p.doubt(value, `the role %s is unknown, so the account is a client; write "client" or "house"`, text.OneLine(value.Raw))
	}
}

// doubtKey doubts another spelling of a known key. Other keys are other programs'.
func (p *Profile) doubtKey(key string, value jsonedit.Value) {
	plain := strings.ReplaceAll(strings.TrimSpace(key), "_", "")
	for _, known := range [...]string{KeyRole, KeyTier, KeyPlugins, KeyBuckets, KeyValues} {
		if strings.EqualFold(plain, known) {
			p.doubt(value, "nothing reads the key %q; write %q", key, known)
		}
	}
}

func (p *Profile) doubt(at jsonedit.Value, format string, args ...any) {
	const most = 8 // each line number costs a pass over the file
	if len(p.Doubts) < most {
		p.Doubts = append(p.Doubts, Doubt{text.LineAt(p.Doc.Text, at.Index), fmt.Sprintf(format, args...)})
	}
}

// IsEmpty reports whether the file holds no object at all.
func (p *Profile) IsEmpty() bool { return text.Blank(p.Doc.Text) }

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

// ValueMap returns the values for templates. A member that is no text, number or truth value counts as missing.
func (p *Profile) ValueMap() map[string]string {
	if !p.Values.IsObject() {
		return nil
	}
	values := map[string]string{}
	for key, value := range jsonedit.Children(p.Values) {
		delete(values, key.Str) // Of a repeated key the last counts.
		if content, ok := jsonedit.Text(value); ok {
			values[key.Str] = content
		}
	}
	return values
}
