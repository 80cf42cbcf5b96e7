package merge

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sitedesk/sitedesk-account/internal/format/markdown"
	"github.com/sitedesk/sitedesk-account/internal/testenv"
)

// A document is a specialist that can be edited as people do.
type document struct {
	front    []string   // between the two rules
	sections [][]string // each from a heading to the next
	unended  bool
}

func readDocument(raw string) (d document, ok bool) {
	front := markdown.ReadFrontmatter(raw)
	if front.Line != 1 || !front.Closed || strings.Contains(raw, "\r") {
		return d, false
	}
	head := texts(split(raw[:front.End]))
	d.front, d.unended = head[1:len(head)-1], !strings.HasSuffix(raw, "\n")
	for i, l := range split(raw[front.End:]) {
		if i == 0 || l.heading() {
			d.sections = append(d.sections, nil)
		}
		d.sections[len(d.sections)-1] = append(d.sections[len(d.sections)-1], l.text)
	}
	return d, len(d.sections) > 0
}

func (d document) String() string {
	s := strings.Join(slices.Concat([]string{"---"}, d.front, []string{"---"}, slices.Concat(d.sections...)), "\n")
	if !d.unended {
		s += "\n"
	}
	return s
}

// edited makes a few edits near one section, so that the two sides often meet.
func (d document) edited(r *rand.Rand, who string, near int, keys bool) document {
	d.sections = slices.Clone(d.sections)
	for n := range 1 + r.IntN(3) {
		i := (near + r.IntN(3)) % len(d.sections)
		section, mark := slices.Clone(d.sections[i]), fmt.Sprintf("(%s %d)", who, n)
		at := r.IntN(len(section))
		switch r.IntN(10) {
		case 0, 1:
			d.sections = slices.Delete(d.sections, i, i+1)
			d.sections = slices.Insert(d.sections, r.IntN(len(d.sections)+1), section)
		case 2:
			if len(d.sections) > 1 {
				d.sections = slices.Delete(d.sections, i, i+1)
			}
		case 3:
			at = 0
			fallthrough
		case 4:
			section[at] += " " + mark
			d.sections[i] = section
		case 5:
			d.sections[i] = slices.Insert(section, at+1, "A rule "+mark)
		case 6:
			d.sections = slices.Insert(d.sections, i+1, []string{"## New " + mark, "", "Text " + mark, ""})
		case 7:
			if at > 0 {
				d.sections[i] = slices.Delete(section, at, at+1)
			}
		case 8:
			d.unended = !d.unended
		case 9:
			if keys {
				key := []string{"model:", "tools:", who + ":"}[r.IntN(3)]
				d.front = slices.Clone(d.front)
				if j := slices.IndexFunc(d.front, func(l string) bool { return strings.HasPrefix(l, key) }); j >= 0 {
					d.front[j] = key + " " + mark
				} else {
					d.front = slices.Insert(d.front, r.IntN(2)*len(d.front), key+" "+mark)
				}
			}
		}
	}
	return d
}

func count(lines ...[]string) map[string]int {
	n := map[string]int{}
	for _, l := range slices.Concat(lines...) {
		if strings.TrimSpace(l) != "" {
			n[l]++
		}
	}
	return n
}

func countIn(s string) map[string]int { return count(texts(split(s))) }

// above is the text from the start of a file to one of its lines.
func above(s, line string) string {
	before, _, _ := strings.Cut(s+"\n", "\n"+line+"\n")
	return before
}

// brokenPromise says what a merge lost, doubled or hid, going by the lines that
// stand at most once in each version. Those can be told apart without a diff.
func brokenPromise(base, ours, theirs string, side Side, got, reported Result) string {
	b, o, t, merged := countIn(base), countIn(ours), countIn(theirs), countIn(got.Text)
	var mine, template []string
	for _, c := range reported.Conflicts {
		mine, template = slices.Concat(mine, c.Base, c.Ours), slices.Concat(template, c.Base, c.Theirs)
	}
	ofOurs, ofTheirs := count(mine), count(template)
	for l := range countIn(base + "\n" + ours + "\n" + theirs) {
		switch {
		case min(b[l], o[l], t[l]) > 0 && merged[l] == 0 && (len(reported.Conflicts) > 0 || max(b[l], o[l], t[l]) == 1):
			return fmt.Sprintf("%q is in all three, and lost", l)
		case max(b[l], o[l], t[l]) > 1:
		case merged[l] > 1 && b[l] == 1:
			return fmt.Sprintf("%q is doubled", l)
		case o[l] < b[l] && t[l] == 1 && above(theirs, l) != above(base, l):
			// The template moved what the operator removed. As for git, it is new there.
		case o[l] != b[l] && min(1, merged[l]) != o[l] && ofOurs[l]+ofTheirs[l] == 0,
			o[l] > b[l] && merged[l] == 0 && side != Theirs:
			return fmt.Sprintf("the operator's change to %q is gone", l)
		case t[l] != b[l] && min(1, merged[l]) != t[l] && ofOurs[l]+ofTheirs[l] == 0,
			t[l] > b[l] && merged[l] == 0 && side == Theirs:
			return fmt.Sprintf("the template's change to %q is in neither the result nor a conflict", l)
		}
	}
	// A line that the operator reworded, and that the template removed or reworded too.
	for l := range o {
		if old, _, reworded := strings.Cut(l, " (operator "); reworded && b[old] == 1 && o[old] == 0 && t[old] == 0 && ofOurs[l]+ofOurs[old] == 0 {
			return fmt.Sprintf("both sides changed %q, with no conflict", old)
		}
	}
	keys := map[string]bool{}
	for _, f := range markdown.ReadFrontmatter(got.Text).Fields {
		if keys[f.Key] {
			return "the key " + f.Key + " stands twice"
		}
		keys[f.Key] = true
	}
	return ""
}

func TestThePromiseHoldsForRealSpecialists(t *testing.T) {
	testenv.Long(t)
	testenv.Program(t, "git")
	for name, pattern := range map[string]string{
		"fixtures": "../../../e2e/testdata/platform/templates/specialists/agents/*.md",
		"corpus":   "../../../../shared/corpus/specialists/*/*.md",
	} {
		t.Run(name, func(t *testing.T) {
			files, _ := filepath.Glob(pattern)
			if len(files) == 0 && name == "corpus" {
				t.Skip("the corpus is not beside the project")
			}
			checkPromise(t, files)
		})
	}
}

func checkPromise(t *testing.T, files []string) {
	dir, r := t.TempDir(), rand.New(rand.NewPCG(13, 0))
	var merges, conflicted, likeGit, gitDoubles int
	for _, file := range files {
		raw, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		doc, ok := readDocument(string(raw))
		for round := 0; ok && round < *rounds; round++ {
			near, keys := r.IntN(len(doc.sections)), round%2 == 0
			base, ours, theirs := doc.String(), doc.edited(r, "operator", near, keys).String(), doc.edited(r, "template", near, keys).String()
			fail := func(what string) {
				gitMerge(t, t.ArtifactDir(), base, ours, theirs)
				t.Fatalf("%s, round %d: %s; -artifacts keeps the three texts", file, round, what)
			}
			reported, unsteady := mergeFunc(Text).twice(t, base, ours, theirs, Report)
			merges++
			if unsteady != "" {
				fail("the next run differs")
			}
			conflicted += min(1, len(reported.Conflicts))
			for side := range Ours + 1 {
				got, _ := Text(base, ours, theirs, side)
				if what := brokenPromise(base, ours, theirs, side, got, reported); what != "" {
					fail(fmt.Sprintf("side %d: %s", side, what))
				}
			}
			want, clean := gitMerge(t, dir, base, ours, theirs)
			switch {
			case !clean:
			case brokenPromise(base, ours, theirs, Report, Result{Text: want}, Result{}) != "":
				gitDoubles++ // as when both sides move one section, or add one key
			case reported.Text != want || reported.Conflicts != nil:
				fail("git merges it cleanly to other bytes")
			default:
				likeGit++
			}
		}
	}
	t.Logf("%d merges: %d with conflicts, %d equal to git's, %d where git's breaks the promise", merges, conflicted, likeGit, gitDoubles)
	if min(conflicted, likeGit) < max(1, merges/10) {
		t.Error("too few merges were clean, or too few had conflicts, to show anything")
	}
}
