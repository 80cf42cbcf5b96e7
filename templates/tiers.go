package templates

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/jsonedit"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/specialist"
)

const tiersFile = templatesDir + "/tiers.json"

// Tier is what the accounts of one tier get. A nil *Tier has no limits.
type Tier struct {
	Name string `json:"name"`
	// Dropped says that the platform no longer has the tier, and these are its last known limits.
	Dropped bool `json:"dropped,omitempty"`
	// Plugins are the most that it may have, beside those that are always on. Nil allows all.
	Plugins []string `json:"plugins,omitzero"`
	// Without lists the specialists that it does not get, sorted.
	Without []string `json:"without,omitempty"`
	// Settings are its defaults, as JSON by dotted key.
	Settings map[string]string `json:"settings,omitempty"`
}

// Allows reports whether an account of the tier may have a plugin.
func (t *Tier) Allows(plugin Plugin) bool {
	return t == nil || t.Plugins == nil || plugin.Always || slices.Contains(t.Plugins, plugin.Name)
}

// Withheld lists the specialists that the tier does not get.
func (t *Tier) Withheld() specialist.Names {
	if t == nil {
		return nil
	}
	return t.Without
}

// AlsoWithout returns the tier with more specialists taken away.
func (t *Tier) AlsoWithout(names []string) *Tier {
	if len(names) == 0 {
		return t
	}
	var narrower Tier
	if t != nil {
		narrower = *t
	}
	narrower.Without = slices.Compact(slices.Sorted(slices.Values(slices.Concat(narrower.Without, names))))
	return &narrower
}

// CheckTier refuses the name of a tier that the platform lacks. Without a tiers.json, any name is a mere label.
func (p *Platform) CheckTier(name string) error {
	if name == "" || len(p.tiers) == 0 || p.tiers[name] != nil {
		return nil
	}
	return &text.Error{
		Cause: fmt.Sprintf("release %s has no tier %q", p.id, name),
		Cure:  fmt.Sprintf("the nearest name is %q", text.Nearest(name, slices.Sorted(maps.Keys(p.tiers)))),
		Code:  text.CodeUnknownTier,
	}
}

// limitsOf returns the tier of a name. For a name that the platform lacks, that is the last
// known tier, as the platform defines it if it still does, or else the default one.
func (p *Platform) limitsOf(name string, last *Tier) *Tier {
	switch {
	case len(p.tiers) == 0 || name == "":
		return nil
	case p.tiers[name] != nil || last == nil:
		return cmp.Or(p.tiers[name], p.tiers[p.defaultTier])
	case p.tiers[last.Name] != nil:
		return p.tiers[last.Name]
	}
	var renamed []string
	for _, name := range last.Without {
		renamed = append(renamed, cmp.Or(p.renamed[name], name))
	}
	kept := *last.AlsoWithout(renamed)
	kept.Dropped = true
	return &kept
}

// parseTiers reads tiers.json, once the specialists and the plugins are known. A mistyped
// name or key would give a tier what it must not have, so each is a fault and not a warning.
func (l *loader) parseTiers(p *Platform, raw string) {
	doc, err := jsonedit.ParseObject(raw)
	if err != nil {
		l.fail(tiersFile, err)
		return
	}
	r := tiersReader{l, p, doc}
	r.checkKeys(doc.Root(), "default", "tiers")
	tiers := jsonedit.Member(doc.Root(), "tiers")
	p.tiers = map[string]*Tier{}
	if tiers.IsObject() {
		for name, tier := range jsonedit.Children(tiers) {
			r.readTier(name.Str, tier)
		}
	}
	if len(p.tiers) == 0 {
		r.fault(doc.Root(), "it has no tier", `write {"default": "NAME", "tiers": {"NAME": {}}}, or remove the file`)
		return
	}

	fallback := jsonedit.Member(doc.Root(), "default")
	p.defaultTier = fallback.Str
	switch {
	case !jsonedit.Given(fallback):
		l.warn(tiersFile, doc.Fault(doc.Root(), "an account that names no tier gets everything", `give "default"`))
	case p.tiers[p.defaultTier] == nil:
		r.unknown(fallback, "tier", slices.Collect(maps.Keys(p.tiers)))
	}
}

type tiersReader struct {
	loader   *loader
	platform *Platform
	doc      jsonedit.Doc
}

func (r tiersReader) fault(at jsonedit.Value, cause, cure string) {
	r.loader.fail(tiersFile, r.doc.Fault(at, cause, cure))
}

func (r tiersReader) unknown(name jsonedit.Value, noun string, known []string) {
	cure := "remove it"
	if len(known) > 0 {
		slices.Sort(known)
		cure = fmt.Sprintf("the nearest name is %q", text.Nearest(name.Str, known))
	}
	r.fault(name, fmt.Sprintf("there is no %s %s", noun, text.OneLine(name.Raw)), cure)
}

func (r tiersReader) checkKeys(object jsonedit.Value, known ...string) {
	for _, err := range keyDefects(r.doc, object, known) {
		r.loader.fail(tiersFile, err)
	}
}

func (r tiersReader) readTier(name string, object jsonedit.Value) {
	p := r.platform
	switch {
	case name == "" || name != text.Trim(name) || text.HasControl(name):
		r.fault(object, fmt.Sprintf("%q cannot be a tier's name", name), "give one line, with no space at its ends")
	case p.tiers[name] != nil:
		r.fault(object, fmt.Sprintf("the tier %q is given twice", name), "join the two")
	}
	tier := &Tier{Name: name}
	p.tiers[name] = tier
	if !object.IsObject() {
		r.fault(object, fmt.Sprintf("the tier %q is not an object", name), "write {} for a tier without limits")
		return
	}
	r.checkKeys(object, "plugins", "without", "settings")

	var plugins []string
	for _, plugin := range p.plugins {
		plugins = append(plugins, plugin.Name)
	}
	specialists := slices.Collect(maps.Keys(p.texts.Specialists))
	tier.Plugins = r.readNames(jsonedit.Member(object, "plugins"), "plugin", "", plugins)
	tier.Without = r.readNames(jsonedit.Member(object, "without"), "specialist", ".md", specialists)
	r.readSettings(tier, jsonedit.Member(object, "settings"))
}

// readNames returns a sorted set, which is nil only if the list is not given. A name may end in suffix.
func (r tiersReader) readNames(list jsonedit.Value, noun, suffix string, known []string) []string {
	if !jsonedit.Given(list) {
		return nil
	}
	if !list.IsArray() {
		r.fault(list, "this is not a list of names", `write it as ["NAME", ...]`)
		return nil
	}
	names := []string{}
	for _, item := range jsonedit.Children(list) {
		name := strings.TrimSuffix(item.Str, suffix)
		if !slices.Contains(known, name) {
			r.unknown(item, noun, known)
		}
		names = append(names, name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}
