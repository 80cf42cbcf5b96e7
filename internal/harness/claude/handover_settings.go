package claude

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/sitedesk/sitedesk-account/internal/account"
	"github.com/sitedesk/sitedesk-account/internal/fleet"
	"github.com/sitedesk/sitedesk-account/internal/format/jsonedit"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/guard/hook"
	"github.com/sitedesk/sitedesk-account/internal/harness/handover"
	"github.com/sitedesk/sitedesk-account/internal/plan"
)

// additions are the settings that a hand-over adds to those of others.
type additions struct {
	Lists  map[string][]string `json:"lists,omitempty"`  // of permissions
	Modes  map[string]string   `json:"modes,omitempty"`  // of permissions
	Memory string              `json:"memory,omitempty"` // autoMemoryDirectory

	home string
}

const (
	permissionsKey = "permissions"
	memoryKey      = "autoMemoryDirectory"
)

func (s additions) isEmpty() bool { return len(s.Lists)+len(s.Modes) == 0 && s.Memory == "" }

func giveSettings(b *handover.Builder) error {
	s := additions{Lists: map[string][]string{}, Modes: map[string]string{}, home: handover.HomeOf(hook.Claude)}
	if len(b.Plugins) > 0 {
		// A skill's other files lie outside the working directory, where each read would be a question.
		store := filepath.Dir(filepath.Dir(b.Plugins[0].Dir))
		s.Lists["allow"] = []string{"Read(/" + escapePattern(store) + "/**)"}
	}
	for _, p := range b.Plugins {
		for key, rules := range p.Permissions.Lists {
			s.Lists[key] = append(s.Lists[key], rules...)
		}
		for key, mode := range p.Permissions.Modes {
			s.Modes[key] = cmp.Or(s.Modes[key], mode)
		}
	}
	if b.On.PrivateHome {
		s.Memory = b.Memory // Its usual place is in the home, which the guard closes.
		b.UpdateSettings = s.updateHome
	}
	switch {
	case s.isEmpty() || b.On.PrivateHome && readsHome(b):
		return nil
	case !b.On.Direct:
		b.LackInPlugins(handover.Permissions, whyClaudeIndirect)
		return nil
	}
	return joinSettings(b, s)
}

// escapePattern makes a path stand for itself in a rule, which has the syntax of a .gitignore.
func escapePattern(name string) string {
	return strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "]", `\]`).Replace(name)
}

// joinSettings adds to the caller's --settings, since Claude Code keeps only the last.
func joinSettings(b *handover.Builder, s additions) (err error) {
	const flag = "--settings"
	callers, source := "{}", flag
	if values := b.On.Values(flag); len(values) > 0 {
		callers = values[len(values)-1]
	}
	if !strings.HasPrefix(strings.TrimSpace(callers), "{") {
		source = callers
		if callers, err = readCallersFile(source); err != nil {
			return err
		}
	}
	doc, err := jsonedit.ParseObject(callers)
	if err != nil {
		return text.WithCode(text.CodeUsage, text.InFile(source, err))
	}
	doc, _ = s.addTo(doc)
	replaceFlags(b, flag+"="+b.AddFile("settings.json", doc.Text), flag)
	return nil
}

func permissionsOf(doc jsonedit.Doc) jsonedit.Value {
	return jsonedit.Member(doc.Root(), permissionsKey)
}

// addTo returns the settings with these, and those of them that were not there. A value that is set stays.
func (s additions) addTo(doc jsonedit.Doc) (jsonedit.Doc, additions) {
	added := additions{Lists: map[string][]string{}, Modes: map[string]string{}}
	if s.Memory != "" && !jsonedit.Member(doc.Root(), memoryKey).Exists() {
		doc, added.Memory = doc.Set(doc.Root(), memoryKey, jsonedit.Marshal(s.Memory)), s.Memory
	}
	if len(s.Lists)+len(s.Modes) > 0 && !permissionsOf(doc).IsObject() {
		doc = doc.Set(doc.Root(), permissionsKey, "{}")
	}
	for _, key := range slices.Sorted(maps.Keys(s.Lists)) {
		rules := stringsIn(jsonedit.Member(permissionsOf(doc), key))
		for _, rule := range s.Lists[key] {
			if !slices.Contains(rules, rule) {
				rules, added.Lists[key] = append(rules, rule), append(added.Lists[key], rule)
			}
		}
		if len(added.Lists[key]) > 0 {
			doc = doc.Set(permissionsOf(doc), key, jsonedit.Marshal(rules))
		}
	}
	for _, key := range slices.Sorted(maps.Keys(s.Modes)) {
		if !jsonedit.Member(permissionsOf(doc), key).Exists() {
			doc, added.Modes[key] = doc.Set(permissionsOf(doc), key, jsonedit.Marshal(s.Modes[key])), s.Modes[key]
		}
	}
	return doc, added
}

func stringsIn(list jsonedit.Value) []string {
	items := []string{}
	for _, item := range jsonedit.Children(list) {
		items = append(items, item.Str)
	}
	return items
}

// removeFrom takes out what addTo added, unless somebody has changed it since.
func (s additions) removeFrom(doc jsonedit.Doc) jsonedit.Doc {
	doc = doc.Remove(doc.Root(), func(key, value jsonedit.Value) bool { return key.Str == memoryKey && value.Str == s.Memory })
	if !permissionsOf(doc).IsObject() {
		return doc
	}
	for key, added := range s.Lists {
		if list := jsonedit.Member(permissionsOf(doc), key); list.IsArray() {
			kept := slices.DeleteFunc(stringsIn(list), func(rule string) bool { return slices.Contains(added, rule) })
			doc = doc.Set(permissionsOf(doc), key, jsonedit.Marshal(kept))
		}
	}
	return doc.Remove(permissionsOf(doc), func(key, value jsonedit.Value) bool {
		return value.Str != "" && value.Str == s.Modes[key.Str]
	})
}

// addedKey is where the home's settings record what the last start added to them, so that the next can take it out.
// Claude Code passes over a key that it does not know.
const addedKey = "sitedeskHandedOver"

// updateHome brings the settings in the private home in line with a hand-over. It writes nothing that is already so.
func (s additions) updateHome(ctx context.Context) error {
	const name = "settings.json"
	options := fleet.Options{AnyDir: true, Account: account.Options{Plain: true}}
	result, _ := fleet.One(ctx, s.home, options, fleet.Plain(func(d *plan.Draft) {
		raw, _, err := d.Read(name)
		if err == nil {
			raw, err = s.replaceIn(raw)
		}
		if err == nil {
			err = d.Write(plan.Put{Path: name, Data: raw, Why: "run"})
		}
		d.Fail(text.InFile(name, err))
	}))
	return result.Err
}

func (s additions) replaceIn(raw string) (string, error) {
	before, err := jsonedit.ParseObject(raw)
	if err != nil {
		return "", err
	}
	var earlier additions
	_ = json.Unmarshal([]byte(jsonedit.Member(before.Root(), addedKey).Raw), &earlier) // Without it, nothing was added.
	if earlier.isEmpty() && s.isEmpty() {
		return raw, nil
	}
	doc, added := s.addTo(earlier.removeFrom(before))
	if jsonedit.Marshal(added) == jsonedit.Marshal(earlier) && sameRules(doc, before) {
		return raw, nil
	}
	return doc.Set(doc.Root(), addedKey, jsonedit.Marshal(added)).Raw(), nil
}

// sameRules reports whether two settings differ only in the order of their keys, and in their spacing.
func sameRules(a, b jsonedit.Doc) bool {
	const canonical = `@pretty:{"sortKeys":true}`
	return gjson.Get(a.Text, canonical).Raw == gjson.Get(b.Text, canonical).Raw
}
