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
)

func TestMain(m *testing.M) {
	// Defaults only: flags on the command line are parsed after these.
	for name, value := range map[string]string{"rapid.seed": "6", "rapid.checks": "500", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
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

// must merges, and checks both rules for a second run.
func (merge mergeFunc) must(t rapid.TB, base, ours, theirs string, side Side) Result {
	t.Helper()
	first, unsteady := merge.twice(t, base, ours, theirs, side)
	if unsteady != "" {
		t.Fatal(unsteady)
	}
	return first
}

// twice merges, and describes a second run that breaks either rule.
func (merge mergeFunc) twice(t rapid.TB, base, ours, theirs string, side Side) (first Result, unsteady string) {
	t.Helper()
	first, err := merge(base, ours, theirs, side)
	next, errNext := merge(first.Base, first.Text, theirs, side)
	again, errAgain := merge(base, first.Text, theirs, side)
	story := func() string {
		return fmt.Sprintf("side %d\nbase   %q\nours   %q\ntheirs %q\nfirst  %#v", side, base, ours, theirs, first)
	}
	switch err := errors.Join(err, errNext, errAgain); {
	case err != nil:
		t.Fatalf("%v: %s", err, story())
	case !reflect.DeepEqual(next, first):
		return first, fmt.Sprintf("the next run differs: %s\nnext   %#v", story(), next)
	case again.Text != first.Text:
		return first, fmt.Sprintf("a run with the old base differs: %s\nagain  %#v", story(), again)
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

func hasGit() bool {
	_, err := exec.LookPath("git")
	return err == nil
}

func TestEditsInDifferentPlacesSurvive(t *testing.T) {
	dir, git := t.TempDir(), hasGit()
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
		if !git {
			return
		}
		if merged, clean := gitMerge(t, dir, file(base), file(ours), file(theirs)); clean && merged != got.Text {
			t.Fatalf("got %q\ngit %q", got.Text, merged)
		}
	})
}

// Where both sides edit in one run of repeated lines, the texts do not say
// which copy each one touched: three blank lines may be a merged file or one
// still to merge. No merge can then both follow git and be steady, so such
// cases have a budget. No sentence may be lost or doubled even there.
func TestCrowdedEdits(t *testing.T) {
	dir, git := t.TempDir(), hasGit()
	var merges, clean int
	var unsteady, unlikeGit []string
	rapid.Check(t, func(t *rapid.T) {
		base, ours, theirs := drawVersions(t)
		for side, keeper := range [...]string{Report: ours, Theirs: theirs, Ours: ours} {
			got, story := mergeFunc(Text).twice(t, base, ours, theirs, Side(side))
			if merges++; story != "" {
				unsteady = append(unsteady, story)
			}
			for l := range strings.Lines(keeper) {
				written := strings.HasPrefix(l, "operator") || strings.HasPrefix(l, "template")
				if n := strings.Count(got.Text, "\n"+l); written && n != 1 {
					t.Fatalf("side %d: %q is there %d times in %q", side, l, n, got.Text)
				}
			}
			mergeFunc(Text).must(t, "", ours, theirs, Side(side))
		}
		if !git {
			return
		}
		if want, ok := gitMerge(t, dir, base, ours, theirs); ok {
			clean++
			if got, _ := Text(base, ours, theirs, Report); got.Text != want || got.Conflicts != nil {
				unlikeGit = append(unlikeGit, fmt.Sprintf("%q\n%q\n%q\ngit %q\ngot %#v", base, ours, theirs, want, got))
			}
		}
	})
	t.Logf("%d of %d merges unsteady; %d of git's %d clean merges differ", len(unsteady), merges, len(unlikeGit), clean)
	if len(unsteady) > merges/100 {
		t.Errorf("over 1%% unsteady, such as: %s", unsteady[0])
	}
	if len(unlikeGit) > clean/100 {
		t.Errorf("over 1%% unlike git, such as: %s", unlikeGit[0])
	}
	if git && clean < merges/30 {
		t.Error("git merged too few cases cleanly to compare with")
	}
}
