package templates

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/sitedesk/sitedesk-account/internal/format/diff"
	"github.com/sitedesk/sitedesk-account/internal/format/markdown"
	"github.com/sitedesk/sitedesk-account/internal/plugin"
)

// A feature is one thing that a plugin gives agents.
type feature struct{ subject, name string }

// featureState is how a feature is shown, and all that makes it differ from another version of itself.
type featureState struct {
	shown, identity string
	effect          effect
	front           *markdown.Frontmatter // of a skill, a command or an agent
}

// effect says which changes of a feature let agents do more.
type effect int

const (
	informs   effect = iota // none
	grants                  // its coming and each change
	restricts               // its going and each change
)

// comparePlugins lists what changes in the plugins' content.
func comparePlugins(older, newer *Platform) (found []Difference) {
	before, after := older.features(), newer.features()
	all := maps.Clone(before)
	maps.Copy(all, after)
	byName := func(a, b feature) int { return cmp.Or(cmp.Compare(a.subject, b.subject), cmp.Compare(a.name, b.name)) }
	for _, f := range slices.SortedFunc(maps.Keys(all), byName) {
		from, had := before[f]
		to, has := after[f]
		if had && has && from.identity == to.identity {
			continue
		}
		d := Difference{Subject: f.subject, Name: f.name, Change: Changed, From: from.shown, To: to.shown}
		switch {
		case !had:
			d.Change = Added
		case !has:
			d.Change = Removed
		case from.shown == to.shown:
			d.From = ""
		}
		d.Loosens = to.effect == grants || from.effect == restricts
		found = append(found, d)
		if to.front != nil {
			found = append(found, compareFrontmatter(f.name, from.front, *to.front)...)
		}
	}
	return found
}

func (p *Platform) features() map[feature]featureState {
	all := map[feature]featureState{}
	for _, content := range p.contents.sound {
		parts := content.Parts()
		add := func(subject, name string, state featureState) {
			f := feature{subject, parts.Name + ":" + name}
			if earlier, isThere := all[f]; isThere { // An event may have several hooks.
				state.shown, state.identity = earlier.shown+"; "+state.shown, earlier.identity+state.identity
			}
			all[f] = state
		}
		addDocuments(parts, add)
		addPrograms(parts, add)
		addPermissions(parts.Permissions, add)
	}
	return all
}

type addFeature func(subject, name string, state featureState)

func addDocuments(parts *plugin.Parts, add addFeature) {
	kinds := map[string][]plugin.Document{"skill": parts.Skills, "command": parts.Commands, "agent": parts.Agents}
	for subject, documents := range kinds {
		for _, document := range documents {
			body, _ := parts.Text(document.Path) // It was read when the platform was loaded.
			front := markdown.ReadFrontmatter(body)
			state := featureState{identity: body, front: &front}
			if subject == "skill" {
				state.identity += fmt.Sprint(parts.Below(path.Dir(document.Path)))
			}
			add(subject, document.Name, state)
		}
	}
}

// addPrograms takes a program of the plugin's own for changed when any of the plugin's code has: it may load all of it.
func addPrograms(parts *plugin.Parts, add addFeature) {
	code := fmt.Sprint(parts.Code())
	program := func(shown, definition string) featureState {
		state := featureState{shown: shown, identity: gjson.Get(definition, "@ugly").Raw, effect: grants}
		if strings.Contains(definition, plugin.RootVariable) {
			state.identity += code
		}
		return state
	}
	line := func(command string, args []string) string {
		return strings.Join(append([]string{command}, args...), " ")
	}
	for _, hook := range parts.Hooks {
		name := hook.Event
		if hook.Matcher != "" {
			name += "(" + hook.Matcher + ")"
		}
		add("hook", name, program(cmp.Or(line(hook.Command, hook.Args), hook.Type), hook.Raw))
	}
	for _, server := range parts.Servers {
		add("mcp-server", server.Name, program(cmp.Or(server.URL, line(server.Command, server.Args)), server.Raw))
	}
	for _, other := range parts.Programs {
		add(other.Kind, other.Name, program(other.Command, other.Raw))
	}
}

func addPermissions(permissions plugin.Permissions, add addFeature) {
	for key, rules := range permissions.Lists {
		subject, state := key+"-rule", featureState{effect: grants}
		switch key {
		case "deny", "ask":
			state.effect = restricts
		case "additionalDirectories":
			subject = "directory"
		}
		for _, rule := range slices.Compact(slices.Sorted(slices.Values(rules))) {
			add(subject, rule, state)
		}
	}
	for key, mode := range permissions.Modes {
		state := featureState{shown: mode, identity: mode, effect: grants}
		if strings.HasPrefix(key, "disable") {
			state.effect = restricts
		}
		add("permission", key, state)
	}
}

// restricts reports whether a plugin forbids something, so that agents may do more without it.
func (p *Platform) restricts(name string) bool {
	return slices.ContainsFunc(p.contents.sound, func(content *plugin.Content) bool {
		if content.Name != name {
			return false
		}
		rules := content.Parts().Permissions.Lists
		return len(rules["deny"])+len(rules["ask"]) > 0
	})
}

// diffContents is the unified diff of the plugins' files, but for owned.json, which is among the platform's own.
func diffContents(older, newer *Platform) string {
	before, after := older.contentFiles(), newer.contentFiles()
	all := maps.Clone(before)
	maps.Copy(all, after)
	var out strings.Builder
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if before[name].Entry != after[name].Entry && all[name].Path != ownedFile {
			out.WriteString(diff.Git(before[name].side(name), after[name].side(name)))
		}
	}
	return out.String()
}

// side describes in a line what has no lines of its own to show.
func (f contentFile) side(name string) diff.File {
	if f.in == nil {
		return diff.File{}
	}
	side := diff.File{Path: name, Mode: fs.FileMode(0o644)}
	if f.Kind == plugin.Executable {
		side.Mode = 0o755
	}
	if f.Kind == plugin.Link {
		side.Data = fmt.Sprintf("[a link to %q]\n", f.Target)
		return side
	}
	data, err := f.in.Read(f.Path)
	side.Data = data
	if err != nil || !utf8.ValidString(data) || strings.Contains(data, "\x00") {
		side.Data = fmt.Sprintf("[%d bytes with the SHA-256 %s]\n", f.Size, f.Sum)
	}
	return side
}
