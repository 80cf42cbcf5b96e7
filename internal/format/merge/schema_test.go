package merge

import (
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	"pgregory.net/rapid"

	"github.com/sitedesk/sitedesk-account/internal/format/schema"
	"github.com/sitedesk/sitedesk-account/internal/testenv"
)

const (
	notes     = "\n## Notes from the operator\n\nDrawings are kept by year.\n"
	ownedDirs = "<!-- sitedesk:owned-dirs:start -->\n"
	invoices  = "| Directory | Plugin | Purpose |\n|---|---|---|\n| `invoices/` | billing | bills |\n"
	gitRow    = ".git\tonly git writes here\n"
)

func fixture(t testing.TB, path string) string {
	t.Helper()
	raw, err := os.ReadFile("../../../e2e/testdata/" + path + "/SCHEMA.md")
	if err != nil {
		t.Fatal(err)
	}
	return string(raw)
}

func template(t testing.TB) string { return fixture(t, "platform/templates/account-schema") }

// with replaces text that must be there, in pairs of old and new.
func with(t rapid.TB, s string, pairs ...string) string {
	t.Helper()
	for pair := range slices.Chunk(pairs, 2) {
		if !strings.Contains(s, pair[0]) {
			t.Fatalf("no %q in %q", pair[0], s)
		}
		s = strings.Replace(s, pair[0], pair[1], 1)
	}
	return s
}

func parsed(t rapid.TB, raw string) *schema.Doc {
	t.Helper()
	doc, err := readSchema(raw)
	if err != nil {
		t.Fatalf("%v in %q", err, raw)
	}
	return doc
}

// reconciled does to a file what reconcile does for an account with one plugin.
func reconciled(t rapid.TB, raw, template string) string {
	raw = withDenyRows(raw, parsed(t, raw), parsed(t, template))
	dirs := schema.NewListing(schema.OwnedDirs, []schema.Entry{{Name: "invoices", Plugin: "billing", Purpose: "bills"}})
	if merged, changed := parsed(t, raw).MergeRegions(schema.Listings{schema.OwnedDirs: dirs}, parsed(t, template)); changed {
		return merged
	}
	return raw
}

func wantSchema(t *testing.T, base, ours, theirs string, side Side, want string, conflicts ...Conflict) Result {
	t.Helper()
	got := mergeFunc(Schema).must(t, base, ours, theirs, side)
	if got.Text != want || !reflect.DeepEqual(got.Conflicts, conflicts) {
		t.Errorf("side %d:\n%s got %#v\nwant %#v", side, udiff.Unified("want", "got", want, got.Text), got.Conflicts, conflicts)
	}
	if len(conflicts) == 0 && got.Base != theirs {
		t.Errorf("side %d: the next base is not the template: %q", side, got.Base)
	}
	return got
}

func TestFirstRollout(t *testing.T) {
	old, edited, theirs := fixture(t, "accounts/5e6f7a8b-stale-line"), fixture(t, "accounts/1a2b3c4d-no-fence"), template(t)
	withRow := with(t, theirs, ".git\n```", ".git\ndrawings\n```")
	for ours, want := range map[string]string{old: theirs, edited: withRow + notes} {
		for side := range Ours + 1 {
			wantSchema(t, old, ours, theirs, side, want)
			wantSchema(t, old, reconciled(t, ours, theirs), theirs, side, reconciled(t, want, theirs))
		}
		for _, save := range savedAs() {
			wantSchema(t, old, save(reconciled(t, ours, theirs)), theirs, Report, save(reconciled(t, want, theirs)))
		}
	}

	// With no base the file stays, but for the deny section.
	denied := withDenyRows(edited, parsed(t, edited), parsed(t, theirs))
	for ours, want := range map[string][2]string{
		edited:                        {denied, withRow},
		reconciled(t, edited, theirs): {reconciled(t, edited, theirs), reconciled(t, withRow, theirs)},
	} {
		got := mergeFunc(Schema).must(t, "", ours, theirs, Report)
		if got.Text != want[0] || got.Base != "" || len(got.Conflicts) != 1 {
			t.Fatalf("got %#v", got)
		}
		if c := got.Conflicts[0]; strings.Split(got.Text, "\n")[c.First-1] != "## Notes from the operator" || !slices.Contains(c.Theirs, "projects\t3") {
			t.Errorf("got %#v", c)
		}
		wantSchema(t, "", ours, theirs, Ours, want[0])
		wantSchema(t, "", ours, theirs, Theirs, want[1])
	}
	wantSchema(t, "", reconciled(t, withRow, theirs), theirs, Report, reconciled(t, withRow, theirs))
}

func TestSchemaEditsThatBothSurvive(t *testing.T) {
	base := template(t)
	depth := "```max-depth\nprojects\t3\ncontacts\t3\ndocuments\t3\n```\n"
	denyFence := base[strings.Index(base, "\n```agent-denied"):strings.Index(base, "\n## How deep")]
	denySection := base[strings.Index(base, "## Entries you may not"):strings.Index(base, "## How deep")]
	allowed := base[strings.Index(base, "projects\ncontacts") : strings.Index(base, ".git\n```")+5]
	const end = "<!-- sitedesk:declared-files:end -->\n"
	for name, c := range map[string]struct{ ours, theirs, want []string }{
		"rows added at one spot":  {ours: []string{"\ntmp\n", "\ntmp\nmine\n"}, theirs: []string{"\ntmp\n", "\ntmp\nnew\n"}},
		"successive rows removed": {ours: []string{"\nsites\n", "\n"}, theirs: []string{"\npublic\n", "\n"}},
		"successive rows changed": {ours: []string{"projects\t3", "projects   5"}, theirs: []string{"contacts\t3", "contacts\t2"}},
		"a reworded reason":       {ours: []string{"only git", "git alone"}, theirs: []string{"writes here\n", "writes here\nstate\tnot yours\n"}},
		"a deleted deny row":      {ours: []string{gitRow, ""}, want: []string{}},
		"a deleted deny fence":    {ours: []string{denyFence, ""}, want: []string{}},
		"a deleted deny section":  {ours: []string{denySection, ""}, theirs: []string{"These entries run", "They run"}, want: []string{"These entries run", "They run"}},
		"a deleted depth fence":   {ours: []string{depth, ""}, theirs: []string{"Holds", "Has"}},
		"a second fence, first": {
			ours:   []string{"\n| Folder", "\n```allowed-top-level\nmine\n```\n\n| Folder"},
			theirs: []string{"\ntmp\n", "\ntmp\nnew\n", "## Allowed top", "## Permitted top"},
		},
		"a listed name that the template drops": {
			ours:   []string{ownedDirs, ownedDirs + strings.ReplaceAll(invoices, "invoices", "sites")},
			theirs: []string{"\nsites\n", "\n"},
			want:   []string{ownedDirs, ownedDirs + strings.ReplaceAll(invoices, "invoices", "sites")},
		},
		"prose above a region":        {ours: []string{ownedDirs, ownedDirs + invoices}, theirs: []string{"account add\n", "account bring\n\nGenerated.\n"}},
		"prose below a region":        {ours: []string{ownedDirs, ownedDirs + invoices}, theirs: []string{end, end + "\nThe end.\n"}},
		"closing notes and new prose": {ours: []string{end, end + notes}, theirs: []string{end, end + "\nThe end.\n"}},
		"closing notes and a section": {ours: []string{end, end + notes}, theirs: []string{end, end + "\n## Names\n\nShort ones.\n"}},
		"an own row in a fence that goes": {
			ours: []string{"documents\t3\n", "documents\t3\nmine\t2\n"}, theirs: []string{"\n" + depth, ""},
			want: []string{depth, "```max-depth\nmine\t2\n```\n"},
		},
		"an emptied allowed fence": {ours: []string{allowed, ""}, theirs: []string{"\ntmp\n", "\ntmp\nnew\n"}, want: []string{allowed, ""}},
		"an allowed fence given up": {
			ours: []string{"\ntmp\n", "\ntmp\nmine\n"}, theirs: []string{allowed, ""}, want: []string{"\ntmp\n", "\ntmp\nmine\n"},
		},
		"a fence split in two": {ours: []string{"Holds", "Has"}, theirs: []string{"\n.claude\n", "\n```\n\nHidden:\n\n```allowed-top-level\n.claude\n"}},
	} {
		t.Run(name, func(t *testing.T) {
			if c.want == nil {
				c.want = slices.Concat(c.ours, c.theirs)
			}
			for side := range Ours + 1 {
				wantSchema(t, base, with(t, base, c.ours...), with(t, base, c.theirs...), side, with(t, base, c.want...))
			}
		})
	}
}

func TestSchemaConflicts(t *testing.T) {
	base := template(t)
	mine := []string{"\ntmp\n", "\ntmp\nmine\n", ownedDirs, ownedDirs + invoices}
	news := []string{gitRow, gitRow + "state\tnot yours\n"}
	depth := "```max-depth\nprojects\t3\ncontacts\t3\ndocuments\t3\n```\n"
	for name, c := range map[string]struct {
		old, ours, theirs string
		want              Conflict
	}{
		"a row":                {"contacts\t3\n", "contacts\t5\n", "contacts\t2\n", Conflict{62, 62, []string{"contacts\t3"}, []string{"contacts\t5"}, []string{"contacts\t2"}}},
		"a row that ours lost": {"contacts\t3\n", "", "contacts\t2\n", Conflict{61, 61, []string{"contacts\t3"}, nil, []string{"contacts\t2"}}},
		"a row that goes":      {"contacts\t3\n", "contacts\t5\n", "", Conflict{62, 62, []string{"contacts\t3"}, []string{"contacts\t5"}, nil}},
		"a heading":            {"## How deep", "## Our deep", "## So deep", Conflict{58, 58, []string{"## How deep a folder may go"}, []string{"## Our deep a folder may go"}, []string{"## So deep a folder may go"}}},
		"a fence that ours lost": {depth, "None.\n", "```max-depth\nsites\t1\n```\n", Conflict{
			60, 60, strings.Split(strings.TrimSpace(depth), "\n"), []string{"None."}, []string{"```max-depth", "sites\t1", "```"},
		}},
	} {
		t.Run(name, func(t *testing.T) {
			ours, theirs := with(t, with(t, base, mine...), c.old, c.ours), with(t, with(t, base, news...), c.old, c.theirs)
			got := wantSchema(t, base, ours, theirs, Report, with(t, ours, news...), c.want)
			// A row that went comes back to the record in another place.
			sorted := func(s string) []string { return slices.Sorted(strings.Lines(s)) }
			if !slices.Equal(sorted(got.Base), sorted(with(t, base, news...))) {
				t.Errorf("next base:\n%s", got.Base)
			}
			wantSchema(t, base, ours, theirs, Ours, with(t, ours, news...))
			wantSchema(t, base, ours, theirs, Theirs, with(t, theirs, mine...))
		})
	}
}

func TestProseThatWouldHideAFenceStays(t *testing.T) {
	// Each side quotes some lines; together they would leave a block open.
	const rules = "```agent-denied-top-level\na\tb\n```\n"
	base, ours, theirs := words("a b c d e f g")+rules, words("~~~ a b c ~~~ d e f g")+rules, words("a b ``` c d e ``` f g")+rules
	theirs = with(t, theirs, "a\tb\n", "a\tb\nc\td\n")
	for _, side := range []Side{Report, Theirs} {
		got := mergeFunc(Schema).must(t, base, ours, theirs, side)
		if got.Text != with(t, ours, "a\tb\n", "a\tb\nc\td\n") || len(got.Conflicts) == 0 {
			t.Errorf("side %d: got %#v", side, got)
		}
	}
}

// checkSchema checks what holds of every merge of three files that parse.
func checkSchema(t rapid.TB, base, ours, theirs string, side Side) {
	t.Helper()
	got, err := Schema(base, ours, theirs, side)
	if err != nil {
		t.Fatalf("%v\nbase   %q\nours   %q\ntheirs %q", err, base, ours, theirs)
	}
	fail := func(what string) {
		t.Fatalf("%s, side %d\nbase   %q\nours   %q\ntheirs %q\ngot    %#v", what, side, base, ours, theirs, got)
	}
	b, o, n, doc := parsed(t, base), parsed(t, ours), parsed(t, theirs), parsed(t, got.Text)
	parsed(t, got.Base)
	for _, r := range n.Rows(schema.Denied) {
		if _, ok := doc.Find(schema.Denied, r.Name); !ok {
			fail("no deny row " + r.Name)
		}
	}
	for _, kind := range schema.FenceKinds() {
		for _, r := range o.Rows(kind) {
			_, old := b.Find(kind, r.Name)
			if _, kept := doc.Find(kind, r.Name); !old && !kept {
				fail("lost the row " + r.Name)
			}
		}
	}
	for kind, r := range o.Regions {
		if now := doc.Regions[kind].Body; r.Body.End > r.Body.Start && doc.Text[now.Start:now.End] != o.Text[r.Body.Start:r.Body.End] {
			fail("a region changed")
		}
	}
}

func TestAnySchemaEdits(t *testing.T) {
	old, current := fixture(t, "accounts/5e6f7a8b-stale-line"), template(t)
	var merges int
	var unsteady []string
	rapid.Check(t, func(t *rapid.T) {
		edit := func(who, s string) string {
			for n := range rapid.IntRange(1, 4).Draw(t, "edits") {
				lines := slices.Collect(strings.Lines(s))
				from := rapid.IntRange(0, 1000).Draw(t, "from") * 37 % (len(lines) + 1)
				to := min(len(lines), from+rapid.SampledFrom([]int{0, 0, 1, 1, 2, 7, 12}).Draw(t, "cut"))
				added := rapid.SampledFrom([]string{"", "N\t2\n", "contacts\t9\n", "\nN\n", "\n## N\n\nOn N.\n", "```max-depth\nN\t4\n```\n"}).Draw(t, "added")
				next := strings.Join(lines[:from], "") + strings.ReplaceAll(added, "N", fmt.Sprint(who, n)) + strings.Join(lines[to:], "")
				if _, err := readSchema(next); err == nil {
					s = next
				}
			}
			return s
		}
		base := rapid.SampledFrom([]string{current, old}).Draw(t, "base")
		ours, theirs := edit("operator", base), edit("template", current)
		if rapid.Bool().Draw(t, "reconciled") {
			ours = reconciled(t, ours, theirs)
		}
		if rapid.IntRange(0, 5).Draw(t, "known") == 5 {
			base = ""
		}
		for side := range Ours + 1 {
			checkSchema(t, base, ours, theirs, side)
			got, story := mergeFunc(Schema).twice(t, base, ours, theirs, side)
			merges++
			if story != "" {
				unsteady = append(unsteady, story)
			}
			for l := range strings.Lines(ours) {
				if side != Theirs && strings.Contains(l, "operator") && !strings.Contains(base+current, l) && strings.Count("\n"+got.Text, "\n"+l) != strings.Count("\n"+ours, "\n"+l) {
					t.Fatalf("side %d lost or doubled %q\nbase   %q\nours   %q\ntheirs %q\ngot    %q", side, l, base, ours, theirs, got.Text)
				}
			}
		}
	})
	t.Logf("%d of %d merges unsteady", len(unsteady), merges)
	if len(unsteady) > merges/100 { // edits in one run of repeated lines can be read in two ways
		t.Errorf("over 1%% unsteady, such as: %s", unsteady[0])
	}
}

func FuzzSchema(f *testing.F) {
	f.Add(fixture(f, "accounts/5e6f7a8b-stale-line"), fixture(f, "accounts/1a2b3c4d-no-fence"), template(f), uint8(0))
	f.Add("", "# a\n"+ownedDirs+"x\n<!-- sitedesk:owned-dirs:end -->", "```agent-denied-top-level\na\tb\n```\n", uint8(1))
	f.Add("# a\n```max-depth\na\t1\n```\n", "# a\nb\n```max-depth\na\t2\nb\t1\n```\n", "# a\n\n## c\n```max-depth\nc\t1\n```\n", uint8(2))
	f.Fuzz(func(t *testing.T, base, ours, theirs string, side uint8) {
		if _, _, _, err := ReadAll(base, ours, theirs, readSchema); err == nil {
			checkSchema(t, base, ours, theirs, Side(side%3))
		}
	})
}

// Edits to prose alone, outside fences and regions.
func TestThePromiseHoldsForASchemasProse(t *testing.T) {
	testenv.Program(t, "git")
	dir, base, clean := t.TempDir(), template(t), 0
	rapid.Check(t, func(t *rapid.T) {
		edit := func(who, s string) string {
			for n := range rapid.IntRange(1, 3).Draw(t, "edits") {
				lines := slices.Collect(strings.Lines(s))
				from := rapid.IntRange(0, 1000).Draw(t, "from") * 37 % (len(lines) + 1)
				to := min(len(lines), from+rapid.IntRange(0, 2).Draw(t, "cut"))
				added := rapid.SampledFrom([]string{"", "N\n", "\nN\n", "\n## N\n\nOn N.\n", "\n### N\n"}).Draw(t, "added")
				next := strings.Join(lines[:from], "") + strings.ReplaceAll(added, "N", fmt.Sprint(who, n)) + strings.Join(lines[to:], "")
				parts := strings.Split(s, "\n## ")
				switch rapid.IntRange(0, 4).Draw(t, "kind") {
				case 3:
					if from < len(lines) && strings.HasSuffix(lines[from], ".\n") {
						next = strings.Replace(s, lines[from], fmt.Sprintf("%s (%s %d)\n", strings.TrimSuffix(lines[from], "\n"), who, n), 1)
					}
				case 4:
					if i := 1 + from%len(parts); i < len(parts)-1 {
						parts[i], parts[i+1] = parts[i+1], parts[i]
						next = strings.Join(parts, "\n## ")
					}
				}
				if slices.Equal(rulesOf(next), rulesOf(s)) {
					s = next
				}
			}
			if rapid.IntRange(0, 5).Draw(t, "final newline") == 5 {
				s = strings.TrimSuffix(s, "\n")
			}
			return s
		}
		ours, theirs := edit("operator", base), edit("template", base)
		if rapid.Bool().Draw(t, "reconciled") {
			ours = reconciled(t, ours, theirs)
		}
		got := mergeFunc(Schema).must(t, base, ours, theirs, Report)
		for side := range Ours + 1 {
			settled, _ := Schema(base, ours, theirs, side)
			if what := brokenPromise(base, ours, theirs, side, settled, got); what != "" {
				t.Fatalf("side %d: %s\n%s%s%s", side, what, udiff.Unified("base", "ours", base, ours), udiff.Unified("base", "theirs", base, theirs), udiff.Unified("ours", "got", ours, settled.Text))
			}
		}
		if want, ok := gitMerge(t, dir, base, ours, theirs); ok && brokenPromise(base, ours, theirs, Report, Result{Text: want}, Result{}) == "" {
			clean++
			if got.Text != want || got.Conflicts != nil {
				t.Fatalf("%s\n%#v", udiff.Unified("git", "got", want, got.Text), got.Conflicts)
			}
		}
	})
	if clean < 50 {
		t.Error("git merged too few cases cleanly to compare with")
	}
}
