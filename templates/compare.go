package templates

import (
	"maps"
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/diff"
	"github.com/sitedesk/sitedesk-account/internal/format/markdown"
	"github.com/sitedesk/sitedesk-account/internal/format/schema"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/settings"
)

// Difference is one thing that changes for agents from one platform to another.
type Difference struct {
	// Subject is a fence's name, or owned-dir, declared-file, plugin, specialist or class; a key of a frontmatter,
	// such as tools; or a part of a plugin, such as skill, hook, mcp-server or deny-rule;
	// or value, tier, tier-specialist, tier-plugin or tier-setting.
	Subject string `json:"subject"`
	Name    string `json:"name"`
	Change  Change `json:"change"`
	From    string `json:"from,omitempty"`
	To      string `json:"to,omitempty"`
	Loosens bool   `json:"loosens"` // agents may then do what they could not
}

// Change is what became of a Difference's subject.
type Change string

// The changes.
const (
	Added   Change = "added"
	Removed Change = "removed"
	Changed Change = "changed"
	Renamed Change = "renamed"
)

// Compare lists what changes for agents, with whatever is loosened first.
func Compare(older, newer *Platform) []Difference {
	all := []Difference{}
	compare := func(subject string, values func(*Platform) map[string]string, loosens func(Difference) bool) {
		for _, d := range differences(values(older), values(newer)) {
			d.Subject, d.Loosens = subject, loosens(d)
			all = append(all, d)
		}
	}
	added := func(d Difference) bool { return d.Change == Added }
	removed := func(d Difference) bool { return d.Change == Removed }
	compare(schema.Denied.String(), rows(schema.Denied), removed)
	compare(schema.Allowed.String(), rows(schema.Allowed), added)
	compare(schema.Declared.String(), rows(schema.Declared), removed)
	compare(schema.Writable.String(), rows(schema.Writable), added)
	compare(schema.Readable.String(), rows(schema.Readable), added)
	compare(schema.MaxDepth.String(), rows(schema.MaxDepth), func(d Difference) bool {
		from, to := schema.Row{Value: d.From}.Depth(), schema.Row{Value: d.To}.Depth()
		return from > 0 && (to == 0 || to > from)
	})
	compare("owned-dir", claims(func(p Plugin) []schema.Entry { return p.Dirs }), added)
	compare("declared-file", claims(func(p Plugin) []schema.Entry { return p.Files }), removed)
	compare("plugin", (*Platform).pluginModes, func(d Difference) bool {
		return d.Change == Changed && (d.To == "always" || older.restricts(d.Name))
	})
	for _, c := range settings.ClassChanges(older.texts.Settings.Contract, newer.texts.Settings.Contract) {
		all = append(all, Difference{"class", c.Key, Changed, string(c.From), string(c.To), c.To < c.From})
	}
	all = append(all, compareSpecialists(older, newer)...)
	all = append(all, comparePlugins(older, newer)...)
	all = append(all, compareTiers(older, newer)...)
	rank := map[bool]int{false: 1}
	slices.SortStableFunc(all, func(a, b Difference) int { return rank[a.Loosens] - rank[b.Loosens] })
	return all
}

func differences(before, after map[string]string) (found []Difference) {
	for _, name := range keysOf(before, after) {
		from, had := before[name]
		to, has := after[name]
		d := Difference{Name: name, Change: Changed, From: from, To: to}
		switch {
		case !had:
			d.Change = Added
		case !has:
			d.Change = Removed
		case from == to:
			continue
		}
		found = append(found, d)
	}
	return found
}

func keysOf(a, b map[string]string) []string {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.Sort(keys)
	return slices.Compact(keys)
}

func rows(kind schema.FenceKind) func(*Platform) map[string]string {
	return func(p *Platform) map[string]string {
		values := map[string]string{}
		for _, row := range slices.Backward(p.schema.Rows(kind)) { // the first of a name counts
			values[row.Name] = row.Value
		}
		return values
	}
}

// claims maps the names that plugins claim to their plugin.
func claims(of func(Plugin) []schema.Entry) func(*Platform) map[string]string {
	return func(p *Platform) map[string]string {
		owners := map[string]string{}
		for _, plugin := range p.plugins {
			for _, e := range of(plugin) {
				owners[e.Name] = plugin.Name
			}
		}
		return owners
	}
}

func (p *Platform) pluginModes() map[string]string {
	modes := map[string]string{}
	for _, plugin := range p.plugins {
		modes[plugin.Name] = "optional"
		if plugin.Always {
			modes[plugin.Name] = "always"
		}
	}
	return modes
}

func compareSpecialists(older, newer *Platform) (found []Difference) {
	before := maps.Clone(older.texts.Specialists)
	for _, from := range slices.Sorted(maps.Keys(newer.renamed)) {
		if to := newer.renamed[from]; before[from] != "" && before[to] == "" {
			found = append(found, Difference{Subject: "specialist", Name: from, Change: Renamed, To: to})
			before[to] = before[from]
			delete(before, from)
		}
	}
	for _, d := range differences(before, newer.texts.Specialists) {
		found = append(found, Difference{Subject: "specialist", Name: d.Name, Change: d.Change})
		switch d.Change {
		case Added:
			found = append(found, compareFrontmatter(d.Name, nil, frontmatterOf(d.To))...)
		case Changed:
			found = append(found, compareFrontmatter(d.Name, new(frontmatterOf(d.From)), frontmatterOf(d.To))...)
		}
	}
	return found
}

func frontmatterOf(specialist string) markdown.Frontmatter {
	decoded, _, _ := text.Decode(specialist) // The platform was refused if that fails.
	return markdown.ReadFrontmatter(decoded)
}

// Diff is the unified diff of two platforms' files.
func Diff(older, newer *Platform) string {
	side := func(p *Platform, files Files, name string) diff.File {
		data, has := files[name]
		if p.files.TakesValues(name) {
			name += valuesSuffix
		}
		switch {
		case !has || strings.HasSuffix(name, "/"):
			return diff.File{}
		case p.files.Executable(strings.TrimSuffix(name, valuesSuffix)) || p.files.Executable(name):
			return diff.File{Path: name, Data: data, Mode: 0o755}
		}
		return diff.File{Path: name, Data: data, Mode: 0o644}
	}
	var out strings.Builder
	before, after := withoutDigests(older.files), withoutDigests(newer.files)
	for _, name := range keysOf(before, after) {
		from, to := side(older, before, name), side(newer, after, name)
		if from != to {
			out.WriteString(diff.Git(from, to))
		}
	}
	return out.String() + diffContents(older, newer)
}
