package merge

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/sitedesk/sitedesk-account/internal/testenv"
)

var rounds = flag.Int("rounds", 8, "merges of each real specialist")

func TestMain(m *testing.M) {
	testenv.SeedProperties(6, 200)
	os.Exit(m.Run())
}

// A writer makes up Markdown: mostly new sentences, between blank lines and
// lines that come again and again.
type writer struct {
	t *rapid.T
	n int
}

func (w *writer) lines(who string, least, most int) []string {
	out := make([]string, rapid.IntRange(least, most).Draw(w.t, "lines"))
	for i := range out {
		w.n++
		sentence := fmt.Sprintf("%s %d", who, w.n)
		out[i] = rapid.SampledFrom([]string{sentence, "", sentence, sentence, "", sentence, "---", "Ask first."}).Draw(w.t, "line")
	}
	return out
}

func (w *writer) edit(who string, lines []string) []string {
	for range rapid.IntRange(1, 3).Draw(w.t, "edits") {
		from := rapid.IntRange(0, 1000).Draw(w.t, "from") % (len(lines) + 1)
		to := min(len(lines), from+rapid.IntRange(0, 3).Draw(w.t, "cut"))
		lines = slices.Concat(lines[:from], w.lines(who, 0, 3), lines[to:])
	}
	return lines
}

func file(lines []string) string {
	return strings.Join(slices.Concat([]string{"# Title"}, lines, []string{""}), "\n")
}

func drawVersions(t *rapid.T) (base, ours, theirs string) {
	w := writer{t: t}
	lines := w.lines("base", 10, 40)
	return file(lines), file(w.edit("operator", lines)), file(w.edit("template", lines))
}

type mergeFunc func(base, ours, theirs string, side Side) (Result, error)

// must merges, and checks that a second run changes nothing.
func (merge mergeFunc) must(t rapid.TB, base, ours, theirs string, side Side) Result {
	t.Helper()
	first, unsteady := merge.twice(t, base, ours, theirs, side)
	if unsteady != "" {
		t.Fatal(unsteady)
	}
	return first
}

// twice merges, and describes a second run that changes something.
func (merge mergeFunc) twice(t rapid.TB, base, ours, theirs string, side Side) (first Result, unsteady string) {
	t.Helper()
	first, err := merge(base, ours, theirs, side)
	next, errNext := merge(first.Base, first.Text, theirs, side)
	story := func() string {
		return fmt.Sprintf("side %d\nbase   %q\nours   %q\ntheirs %q\nfirst  %#v", side, base, ours, theirs, first)
	}
	switch err := errors.Join(err, errNext); {
	case err != nil:
		t.Fatalf("%v: %s", err, story())
	case !reflect.DeepEqual(next, first):
		return first, fmt.Sprintf("the next run differs: %s\nnext   %#v", story(), next)
	}
	return first, ""
}

// gitMerge returns what git makes of three texts, if it finds no conflict.
func gitMerge(t rapid.TB, dir, base, ours, theirs string) (merged string, clean bool) {
	t.Helper()
	for name, content := range map[string]string{"base": base, "ours": ours, "theirs": theirs} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	git := exec.Command("git", "merge-file", "-p", "ours", "base", "theirs")
	git.Dir = dir
	out, err := git.Output()
	// An exit code below 128 is the number of conflicts.
	if exit := new(exec.ExitError); err != nil && (!errors.As(err, &exit) || exit.ExitCode() >= 128) {
		t.Fatal(err)
	}
	return string(out), err == nil
}

func TestEditsInDifferentPlacesSurvive(t *testing.T) {
	dir := t.TempDir()
	testenv.Program(t, "git")
	rapid.Check(t, func(t *rapid.T) {
		w := writer{t: t}
		var base, ours, theirs, want []string
		for i := range rapid.IntRange(2, 8).Draw(t, "sections") {
			old := w.lines("base", 0, 5)
			o, n, both := old, old, old
			switch rapid.IntRange(0, 2).Draw(t, "who") {
			case 0:
				o = w.edit("operator", old)
				both = o
			case 1:
				n = w.edit("template", old)
				both = n
			}
			head := []string{fmt.Sprint("## Part ", i), fmt.Sprint("About part ", i), fmt.Sprint("More on part ", i)}
			base, ours = slices.Concat(base, head, old), slices.Concat(ours, head, o)
			theirs, want = slices.Concat(theirs, head, n), slices.Concat(want, head, both)
		}
		got := mergeFunc(Text).must(t, file(base), file(ours), file(theirs), Report)
		if got.Text != file(want) || got.Conflicts != nil || got.Base != file(theirs) {
			t.Fatalf("got %#v\nwant %q", got, file(want))
		}
		if merged, clean := gitMerge(t, dir, file(base), file(ours), file(theirs)); clean && merged != got.Text {
			t.Fatalf("got %q\ngit %q", got.Text, merged)
		}
	})
}

// Among repeated lines many diffs are equally short, and only git's gives git's bytes.
func TestCrowdedEdits(t *testing.T) {
	dir, clean := t.TempDir(), 0
	testenv.Program(t, "git")
	rapid.Check(t, func(t *rapid.T) {
		base, ours, theirs := drawVersions(t)
		reported := mergeFunc(Text).must(t, base, ours, theirs, Report)
		for side := range Ours + 1 {
			got := mergeFunc(Text).must(t, base, ours, theirs, side)
			if what := brokenPromise(base, ours, theirs, side, got, reported); what != "" {
				t.Fatalf("side %d: %s\n%q\n%q\n%q\ngot %#v", side, what, base, ours, theirs, got)
			}
			mergeFunc(Text).must(t, "", ours, theirs, side)
		}
		if want, ok := gitMerge(t, dir, base, ours, theirs); ok && brokenPromise(base, ours, theirs, Report, Result{Text: want}, Result{}) == "" {
			clean++
			if reported.Text != want || reported.Conflicts != nil {
				t.Fatalf("%q\n%q\n%q\ngit %q\ngot %#v", base, ours, theirs, want, reported)
			}
		}
	})
	if clean < 20 {
		t.Error("git merged too few cases cleanly to compare with")
	}
}
