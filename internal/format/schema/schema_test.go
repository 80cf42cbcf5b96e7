package schema

import (
	"strings"
	"testing"
)

// ticks lets a test write fences in raw strings.
func ticks(s string) string { return strings.ReplaceAll(s, "'''", "```") }

func mustParse(t *testing.T, src string) *Doc {
	t.Helper()
	doc, err := Parse(ticks(src))
	if err == nil {
		err = doc.Check()
	}
	if err != nil {
		t.Fatal(err)
	}
	return doc
}

const template = "# T\n\n'''allowed-top-level\nprojects\nsecrets\n'''\n\n## Denied\n\nHands off.\n\n" +
	"'''agent-denied-top-level\nsecrets\tkeys\n.git\tgit's\n'''\n\n## Depth\n"

func TestRowsAsPeopleSaveThem(t *testing.T) {
	const allowed = "'''allowed-top-level\nmy files\n'''\n"
	for _, c := range []struct {
		src   string
		exact bool
	}{
		{"'''agent-denied-top-level\nmy files\tnot yours\n'''\n", true},
		{"'''agent-denied-top-level\r\nmy files\tnot yours\r\n'''\r\n", false},
		{"  ````Agent-Denied-Top-Level \n\n  my files/\tnot yours  \n  ````", false},
		{"'''agent-denied-top-level\nmy files not yours\n'''\n", false},
		{"````md\n'''agent-denied-top-level\nexample\tx\n'''\n````\n'''agent-denied-top-level\nmy files\tnot yours\n'''\n", true},
	} {
		doc := mustParse(t, allowed+c.src)
		if rows := doc.Rows(Denied); len(rows) != 1 || rows[0].Name != "my files" || rows[0].Value != "not yours" {
			t.Errorf("%q: got %+v", c.src, rows)
		}
		if _, line := doc.Inexact(); (line == 0) != c.exact {
			t.Errorf("%q: inexact at line %d", c.src, line)
		}
	}
}

func TestAmbiguityIsRefusedAtItsLine(t *testing.T) {
	const start, end = "<!-- sitedesk:buckets:start -->\n", "<!--sitedesk: buckets :end-->\n"
	for src, want := range map[string]string{
		"a\n" + start + "b\n":                                  "line 2: the buckets region starts here and has no end marker",
		end + start + end:                                      "line 1: the buckets region ends here but has not started",
		start + end + start + end:                              "line 3: the buckets region stands here and at line 1",
		"'''max-depth\na\tb\n'''\n":                            "line 2: the max-depth row",
		"'''allowed-top-level\na\n\n'''max-depth\na\t1\n'''\n": "line 1: the fence that opens here is never closed",
		"'''allowed-top-level\n<<<<<<< HEAD\na\n'''\n":         "line 2: this is a merge-conflict marker",
		start + "'''allowed-top-level\na\n'''\n" + end:         "line 2: the allowed-top-level fence stands inside",
	} {
		doc, err := Parse(ticks(src))
		if err == nil {
			err = doc.Check()
		}
		if err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", src, err, want)
		}
	}
}

func TestBackfill(t *testing.T) {
	const section = "## Denied\n\nHands off.\n\n'''agent-denied-top-level\nsecrets\tkeys\n.git\tgit's\n'''\n"
	const allowed = "## A\n\n'''allowed-top-level\na\n'''\n\n### Why\n\nBecause.\n"
	for src, want := range map[string]string{
		allowed + "\n## Notes\n": allowed + "\n" + section + "\n## Notes\n",
		"Just prose":             "Just prose\n\n" + section,
		"'''agent-denied-top-level\r\nmine\tx\r\n.git\treworded\r\n'''": "'''agent-denied-top-level\r\nmine\tx\r\n.git\treworded\r\nsecrets\tkeys\r\n'''",
	} {
		got, _ := mustParse(t, src).Backfill(mustParse(t, template))
		if got != ticks(want) {
			t.Errorf("%q:\n got %q\nwant %q", src, got, ticks(want))
		}
		if _, again := mustParse(t, got).Backfill(mustParse(t, template)); again {
			t.Errorf("%q: a second backfill changes it", src)
		}
	}
}

func TestRegionsAndTheAllowedFence(t *testing.T) {
	merge := func(src string, names ...string) string {
		var entries []Entry
		for _, name := range names {
			entries = append(entries, Entry{Name: name, Purpose: "a | b"})
		}
		if raw, changed := mustParse(t, src).MergeRegions(Listings{Buckets: NewListing(Buckets, entries)}, mustParse(t, template)); changed {
			return raw
		}
		return src
	}
	allowed := func(src string) (names string) {
		for _, row := range mustParse(t, src).Rows(Allowed) {
			names += row.Name + " "
		}
		return names
	}
	const bare = "'''allowed-top-level\nbyhand\n'''\n"
	if got := merge(bare); got != bare {
		t.Errorf("a region with nothing to list was added: %q", got)
	}
	listed := merge(bare, "projects", "odd|`name", "tenders")
	if got := allowed(listed); got != "byhand projects odd|`name tenders " {
		t.Errorf("allowed after adding: %q", got)
	}
	if got := allowed(merge(listed, "tenders")); got != "byhand projects tenders " {
		t.Errorf("allowed after taking away: %q", got)
	}
	formatted := strings.ReplaceAll(listed, "|---|---|", "| :------ | --- |")
	if merge(formatted, "projects", "odd|`name", "tenders") != formatted {
		t.Error("a formatter's table was rewritten")
	}
	if got := allowed(merge("'''allowed-top-level\n'''\n", "tenders")); got != "" {
		t.Errorf("an empty fence, which denies nothing, gained %q", got)
	}
}
