package provision

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/sitedesk/sitedesk-account/internal/format/jsonedit"
	"github.com/sitedesk/sitedesk-account/internal/format/placeholder"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/templates"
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
	// Values are set, and those that Unset names are removed. The others stay.
	Values map[string]string
	Unset  []string
}

func (p Profile) isZero() bool {
	return p.Role == "" && p.Tier == "" && p.Plugins == nil && len(p.Values)+len(p.Unset) == 0
}

// subject says in the history what was set. It leaves out the text of values.
func (p Profile) subject() string {
	var words []string
	if p.Tier != "" {
		words = append(words, "tier="+p.Tier)
	}
	if p.Role != "" {
		words = append(words, "role="+string(p.Role))
	}
	return strings.Join(slices.Concat(words, slices.Sorted(maps.Keys(p.Values)), p.Unset), " ")
}

func (p Profile) checkValues() error {
	for _, name := range slices.Concat(slices.Sorted(maps.Keys(p.Values)), p.Unset) {
		value, isSet := p.Values[name]
		err := placeholder.CheckValue(value)
		switch {
		case isSet && !placeholder.IsName(name):
			return fmt.Errorf("%q cannot be a value's name; use letters, digits, _ and -", name)
		case isSet && templates.IsReservedValue(name):
			return fmt.Errorf("the value %q follows from the account itself; give another name", name)
		case isSet && slices.Contains(p.Unset, name):
			return fmt.Errorf("the value %q cannot be both set and removed; choose one", name)
		case err != nil:
			return fmt.Errorf("the value %q is refused: %w", name, err)
		}
	}
	return nil
}

func (p Profile) check() error { return text.WithCode(text.CodeUsage, p.firstFault()) }

func (p Profile) firstFault() error {
	if p.Role != "" && p.Role != House && p.Role != Client {
		return fmt.Errorf("%q is no role; give %s or %s", p.Role, House, Client)
	}
	if slices.ContainsFunc(p.Plugins, func(name string) bool { return name == "" || !utf8.ValidString(name) }) {
		return fmt.Errorf("the plugins %q are not all names; give each as its folder is named", p.Plugins)
	}
	if text.HasControl(p.Tier) {
		return fmt.Errorf("the tier %q is not one line of text", p.Tier)
	}
	return p.checkValues()
}

// checkAgainst refuses a new tier that the account's release lacks, and notes what that release will not
// use. before is account.json as it was. Without a release there is nothing to judge by.
func (p Profile) checkAgainst(d *plan.Draft, before layout.Profile, own *templates.Platform) error {
	if own == nil {
		return nil
	}
	if p.Tier != before.Tier {
		if err := own.CheckTier(p.Tier); err != nil {
			return err
		}
	}
	needed, had := own.NeededValues(), before.ValueMap()
	for _, name := range slices.Sorted(maps.Keys(p.Values)) {
		_, wasThere := had[name]
		if !wasThere && !slices.ContainsFunc(needed, func(v templates.NeededValue) bool { return v.Name == name }) {
			d.Note(fmt.Sprintf("the value %q is stored, but no template of its release uses it", name))
		}
	}
	return nil
}

// readProfile returns account.json as the draft has it. Planning the profile reports one that cannot be read.
func readProfile(d *plan.Draft) layout.Profile {
	raw, _, _ := d.Read(layout.AccountFile)
	file, _ := layout.ParseProfile(raw)
	return file
}

// withValues sets and removes values in account.json.
func (p Profile) withValues(doc jsonedit.Doc) (jsonedit.Doc, error) {
	values := func() jsonedit.Value { return jsonedit.Member(doc.Root(), layout.KeyValues) }
	switch {
	case len(p.Values) > 0 && !jsonedit.Given(values()):
		doc = doc.Set(doc.Root(), layout.KeyValues, "{}")
	case len(p.Values) > 0 && !values().IsObject():
		return doc, text.InFile(layout.AccountFile, doc.Fault(values(), `"values" is not an object`, `write it as {"NAME": "TEXT"}`))
	case !values().IsObject():
		return doc, nil
	}
	for _, name := range slices.Sorted(maps.Keys(p.Values)) {
		now, isText := jsonedit.Text(jsonedit.Member(values(), name))
		if !isText || now != p.Values[name] {
			doc = doc.Set(values(), name, jsonedit.Marshal(p.Values[name]))
		}
	}
	if len(p.Unset) > 0 {
		doc = doc.Remove(values(), func(key, _ jsonedit.Value) bool { return slices.Contains(p.Unset, key.Str) })
	}
	return doc, nil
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
	doc, err = p.withValues(doc)
	if err != nil {
		return err
	}
	return d.Write(plan.Put{Path: layout.AccountFile, Data: doc.Raw(), Why: "profile"})
}
