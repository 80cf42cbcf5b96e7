package templates

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/markdown"
)

// compareFrontmatter lists the changed keys that decide what a specialist, or a plugin's agent, skill or
// command, may do. Before is nil for one that is new: only what it is granted is then listed.
func compareFrontmatter(name string, before *markdown.Frontmatter, after markdown.Frontmatter) (found []Difference) {
	report := func(key, from, to string, loosens bool) {
		d := Difference{Subject: key, Name: name, Change: Changed, From: from, To: to, Loosens: loosens}
		switch {
		case from == to:
			return
		case from == "":
			d.Change = Added
		case to == "":
			d.Change = Removed
		}
		found = append(found, d)
	}
	isNew := before == nil
	before = cmp.Or(before, &markdown.Frontmatter{})
	lists := func(key string) (from, to []string) { return sortedList(*before, key), sortedList(after, key) }

	if !isNew {
		from, to := lists("tools")
		gains := from != nil && (to == nil || hasMore(to, from))
		report("tools", cmp.Or(joined(from), "all"), cmp.Or(joined(to), "all"), gains)

		from, to = lists("disallowedTools")
		report("disallowedTools", joined(from), joined(to), hasMore(from, to))
	}
	from, to := lists("allowed-tools")
	report("allowed-tools", joined(from), joined(to), hasMore(to, from))

	fromMode, toMode := before.Value("permissionMode"), after.Value("permissionMode")
	report("permissionMode", fromMode, toMode, freedom(toMode) > freedom(fromMode))

	for _, key := range []string{"hooks", "mcpServers"} {
		report(key, before.Value(key), after.Value(key), after.Value(key) != "")
	}
	return found
}

func sortedList(front markdown.Frontmatter, key string) []string {
	items, _ := front.List(key)
	slices.Sort(items)
	return slices.Compact(items)
}

func joined(items []string) string { return strings.Join(items, ", ") }

// hasMore reports whether a list has an item that another lacks.
func hasMore(list, other []string) bool {
	return slices.ContainsFunc(list, func(item string) bool { return !slices.Contains(other, item) })
}

// freedom orders Claude Code's permission modes by what they allow unasked. An unknown one may allow anything.
func freedom(mode string) int {
	modes := []string{"plan", "dontAsk", "default", "acceptEdits", "auto", "bypassPermissions"}
	if at := slices.Index(modes, cmp.Or(mode, "default")); at >= 0 {
		return at
	}
	return len(modes)
}
