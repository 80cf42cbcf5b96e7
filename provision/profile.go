package provision

import (
	"cmp"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/sitedesk/sitedesk-account/internal/format/jsonedit"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
)

// Role says whose account it is.
type Role string

// The roles. An agent of a client may not write in any other account.
const (
	House  Role = layout.RoleHouse
	Client Role = layout.RoleClient
)

// Profile is what to set in account.json. A zero field leaves its key alone.
type Profile struct {
	Role Role // a new account is a Client
	Tier string
	// Plugins replaces enabledPlugins, unless it is nil. An account without
	// that key has all the platform's plugins.
	Plugins []string
}

func (p Profile) check() error {
	if p.Role != "" && p.Role != House && p.Role != Client {
		return text.WithCode(text.CodeUsage, fmt.Errorf("%q is no role; give %s or %s", p.Role, House, Client))
	}
	if slices.ContainsFunc(p.Plugins, func(name string) bool { return name == "" || !utf8.ValidString(name) }) {
		return text.WithCode(
			text.CodeUsage,
			fmt.Errorf("the plugins %q are not all names; give each as its folder is named", p.Plugins),
		)
	}
	return nil
}

// plan splices into account.json, whose other keys and layout stay.
func (p Profile) plan(d *plan.Draft) error {
	raw, _, err := d.Read(layout.AccountFile)
	if err != nil {
		return err
	}
	file, err := layout.ParseProfile(raw)
	if err != nil {
		return err
	}
	doc, now := file.Doc, file.Plugins
	set := func(key, value string) {
		if value != "" && jsonedit.Member(doc.Root(), key).Str != value {
			doc = doc.Set(doc.Root(), key, jsonedit.Marshal(value))
		}
	}
	if file.IsEmpty() {
		set(layout.KeyID, d.Name())
		p.Role = cmp.Or(p.Role, Client)
	}
	set(layout.KeyRole, string(p.Role))
	set(layout.KeyTier, p.Tier)
	same := now.IsArray() &&
		slices.EqualFunc(now.Array(), p.Plugins, func(v jsonedit.Value, name string) bool { return v.Str == name })
	if p.Plugins != nil && !same {
		doc = doc.Set(doc.Root(), layout.KeyPlugins, jsonedit.Marshal(p.Plugins))
	}
	return d.Write(plan.Put{Path: layout.AccountFile, Data: doc.Raw(), Why: "profile"})
}
