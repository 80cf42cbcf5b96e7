package templates

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/sitedesk/sitedesk-account/agentsmd"
	"github.com/sitedesk/sitedesk-account/internal/format/merge"
)

func TestRoutingLinesStayBelowTheirText(t *testing.T) {
	const lines = "- **specialists:a**: x\n- **specialists:b**: y\n"
	file := strings.NewReplacer("|", "\n", "LINES", lines).Replace
	for name, c := range map[string]struct{ base, ours, theirs, want string }{
		"a blank line at the template's end": {"#|P||", "#|P||LINES", "#|Q||", "#|Q||LINES"},
		"no final newline":                   {"#|P", "#|P||LINES", "#|Q", "#|Q||LINES"},
		"a new closing section":              {"#|P|", "#|P||LINES", "#|P||## N||T|", "#|P||LINES|## N||T|"},
		"a longer paragraph":                 {"#|P|", "#|P||LINES", "#|P|Q|", "#|P|Q||LINES"},
		"notes below them":                   {"#|P|", "#|P||LINES|## O|", "#|Q|", "#|Q||LINES|## O|"},
		"a reworded section":                 {"## A||P||## B|", "## A||P||LINES|## B|", "## C||Q||## B|", "## C||Q||LINES|## B|"},
		"a moved section":                    {"## A|P||## B|R|S||## C|", "## A|P||LINES|## B|R|S||## C|", "## B|R|S||## A|P||## C|", "## B|R|S||## A|P||LINES|## C|"},
		"lines in the template":              {"P||- **specialists:t**: 1|", "P||LINES", "Q||- **specialists:t**: 2|", "Q||LINES"},
		"a comment that opens above":         {"P||## B|R|", "P||LINES|## B|R|", "<!--|P||## B|-->|R|", "<!--|P||## B|-->|R||LINES"},
	} {
		for _, eol := range []string{"\n", "\r\n"} {
			saved := func(s string) string { return strings.ReplaceAll(file(s), "\n", eol) }
			got, err := mergeAdmin(file(c.base), saved(c.ours), file(c.theirs), merge.Report)
			if err != nil || got.Text != saved(c.want) || got.Conflicts != nil {
				t.Errorf("%s: got %#v, %v", name, got, err)
			}
		}
	}
}

// Whatever the routing lines are and wherever they stand, the prose merges as it does without them.
func TestRoutingLinesAreNoPartOfTheComparison(t *testing.T) {
	r, conflicted := rand.New(rand.NewPCG(13, 0)), 0
	for range 1000 {
		var base []string
		for i := range 2 + r.IntN(6) {
			base = append(base, fmt.Sprint([]string{"## Part ", "Text ", "Text "}[r.IntN(3)], i, "\n"))
		}
		edit := func(who string) []string {
			at := r.IntN(len(base))
			return slices.Concat(base[:at], []string{"## " + who + "\n", who + "\n"}[r.IntN(3):], base[at+r.IntN(2):])
		}
		file := func(paragraphs []string) string { return strings.Join(paragraphs, "\n") }
		prose, theirs := edit("operator"), file(edit("template"))
		ours := slices.Clone(prose)
		for i := range 3 {
			ours = slices.Insert(ours, 1+r.IntN(len(ours)), fmt.Sprintf("- **specialists:s%d**: x\nwrapped\n", i))
		}
		want, _ := merge.Text(file(base), file(prose), theirs, merge.Report)
		got, err := mergeAdmin(file(base), file(ours), theirs, merge.Report)
		again, _ := mergeAdmin(got.Base, got.Text, theirs, merge.Report)
		parsed, _ := agentsmd.Parse(got.Text)
		if err != nil || len(parsed.Lines) != 3 || again.Text != got.Text || len(again.Conflicts) != len(want.Conflicts) || len(got.Conflicts) != len(want.Conflicts) ||
			!slices.Equal(strings.Fields(parsed.Edit([]int{0, 1, 2}, nil)), strings.Fields(want.Text)) {
			t.Fatalf("%q\n%q\n%q\ngot  %#v, %v\nwant %#v\nthen %#v", file(base), file(ours), theirs, got, err, want, again)
		}
		for _, c := range got.Conflicts {
			conflicted++
			if len(c.Ours) > 0 && strings.Split(got.Text, "\n")[c.First-1] != c.Ours[0] {
				t.Fatalf("%#v is not at its line of %q", c, got.Text)
			}
		}
	}
	if conflicted == 0 {
		t.Error("no merge had a conflict")
	}
}
