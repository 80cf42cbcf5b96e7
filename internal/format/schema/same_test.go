package schema

import (
	"slices"
	"strings"
	"testing"
)

// Whatever is put wherever, a file that matches an outline parses to its rules.
func TestAnOutlineMatchesOnlyTheSameRules(t *testing.T) {
	src := ticks(template + "<!-- sitedesk:declared-files:start -->\n'''declared-files\na.json\tp\n'''\n<!-- sitedesk:declared-files:end -->\nEnd\n")
	model := mustParse(t, src)
	outline, matched := model.Outline(), 0
	rules := func(d *Doc) (rows []string) {
		for _, f := range d.Fences {
			for _, row := range f.Rows {
				rows = append(rows, f.Kind.String()+row.Name+row.Value)
			}
		}
		return rows
	}
	for _, insert := range []string{
		"Prose with `code`.\n", "- item\n", "\n", "\r", "x", " ", "\ufeff", "\x00", "```\n", "~~~\n", "  12) ```\n", "- ```\n", "\t```max-depth\n",
		"<<<<<<< HEAD\n", ">>>>>>> x\n", "<!-- sitedesk:buckets:start -->\n", "```allowed-top-level\nmore\n```\n",
	} {
		for at := range len(src) + 1 {
			edited := src[:at] + insert + src[at:]
			if !outline.Matches(edited) {
				continue
			}
			matched++
			doc := mustParse(t, edited)
			if _, inexact := doc.Inexact(); inexact > 0 || !slices.Equal(rules(doc), rules(model)) {
				t.Fatalf("%q matches, but has other rules", edited)
			}
		}
	}
	if !outline.Matches(strings.Replace(src, "Hands off.", "Mine.\n\n- Quite so.", 1)) || matched < 100 {
		t.Errorf("plain edits do not match: %d did", matched)
	}
}
