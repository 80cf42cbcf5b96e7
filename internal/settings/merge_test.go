package settings

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/sitedesk/sitedesk-account/internal/format/merge"
)

func swap(s string, pairs ...string) string {
	for i := 0; i < len(pairs); i += 2 {
		if !strings.Contains(s, pairs[i]) {
			panic("no " + pairs[i])
		}
		s = strings.Replace(s, pairs[i], pairs[i+1], 1)
	}
	return s
}

func counted(a, b, c int) string {
	return fmt.Sprintf("# Classes\n\nIntro.\n\n| Class | Keys |\n|---|---|\n| A — preference | %d |\n| B — consent | %d |\n| C — guarded | %d |\n| **Total** | **%d** |\n\n", a, b, c, a+b+c)
}

func TestMergeContractKeepsBothSides(t *testing.T) {
	base := counted(3, 0, 1) + table("a A", "b A", "old A", "c C") + "\nEnd.\n"
	ours := swap(counted(3, 0, 2)+table("a A", "mine C", "b A", "old A", "c C")+"\nOur end \xe9.", "about b", "our words")
	theirs := swap(counted(2, 0, 2)+table("a A", "b C", "new A", "c C")+"\nEnd.\n", "Intro", "New intro", "`0` | about b", "`1` | about b")
	want := swap(counted(2, 0, 3)+table("a A", "mine C", "b C", "new A", "c C")+"\nOur end \xe9.", "Intro", "New intro", "`0` | about b", "`1` | our words")
	saved := func(s string) string { return "\ufeff" + strings.ReplaceAll(s, "\n", "\r\n") }
	got, err := MergeContract(base, saved(ours), theirs, merge.Report)
	if err != nil || got.Text != saved(want) || got.Base != theirs || len(got.Conflicts) > 0 {
		t.Errorf("%v %v\n got %q\nwant %q", err, got.Conflicts, got.Text, saved(want))
	}
}

func TestMergeContractClasses(t *testing.T) {
	rows := func(s string) string {
		if s == "" {
			return ""
		}
		return table(strings.Split(s, ",")...)
	}
	for name, c := range map[string]struct{ base, ours, theirs, want string }{
		"operator stricter":          {"k A", "k C", "k B", "k C"},
		"template stricter":          {"k A", "k B", "k C", "k C"},
		"operator loosened":          {"k C", "k A", "k C", "k C"},
		"template loosened":          {"k C", "k C,m A", "k A", "k A,m A"},
		"no base":                    {"", "k A,j C,m A", "k C,j A,n B", "k C,j C,n B,m A"},
		"deleted to guard it":        {"k A,j A", "j A", "k A,j A,n A", "j A,n A"},
		"deleted under an open row":  {"p A,p.k C", "p A", "p A,p.k C", "p A,p.k C"},
		"own row, tightened parent":  {"p A", "p A,p.m A", "p C", "p C,p.m C"},
		"own row, unchanged parent":  {"p C", "p C,p.m A", "p C,n A", "p C,n A,p.m A"},
		"new row, operator's parent": {"p A", "p C", "p A,p.n A", "p C,p.n C"},
		"dropped first of two rows":  {"k C,j A", "k C,k A,j A", "j A", "k C,k A,j A"},
		"operator's row is mistyped": {"p A,p.k C", "p A,p.k c", "p A,p.k C", "p A,p.k C,p.k c"},
	} {
		got, err := MergeContract(rows(c.base), rows(c.ours), rows(c.theirs), merge.Report)
		if err != nil || got.Text != rows(c.want) || len(got.Conflicts) > 0 {
			t.Errorf("%s: %v %v\n%s", name, err, got.Conflicts, got.Text)
		}
	}
}

func TestConflictsAreReportedUntilSettled(t *testing.T) {
	contract := counted(1, 0, 0) + table("k A") + "\nEnd.\n"
	ours := swap(contract, "about k", "ours", "End", "Our end")
	theirs := swap(counted(1, 0, 1)+table("n A", "k C")+"\nTheir end.\n", "about k", "theirs")
	kept := swap(theirs, "theirs", "ours", "Their end", "Our end")
	for name, c := range map[string]struct {
		merge                    func(base, ours, theirs string, side merge.Side) (merge.Result, error)
		base, ours, theirs, kept string
		lines                    []int
	}{
		"contract": {MergeContract, contract, ours, theirs, kept, []int{15, 17}},
		"defaults": {MergeDefaults, "a:\n  k: 1\n", "a:\n  k: 2\n", "a:\n  k: 3\n  n: 1\n", "a:\n  k: 2\n  n: 1\n", []int{2}},
	} {
		for _, base := range []string{c.base, ""} {
			got := merge.Result{Text: c.ours, Base: base}
			for range 2 {
				var err error
				got, err = c.merge(got.Base, got.Text, c.theirs, merge.Report)
				if err != nil || got.Text != c.kept || len(got.Conflicts) == 0 || (got.Base == "") != (base == "") {
					t.Fatalf("%s: %v %+v", name, err, got)
				}
				if base != "" && !slices.EqualFunc(got.Conflicts, c.lines, func(c merge.Conflict, line int) bool { return c.First == line && c.Last == line }) {
					t.Errorf("%s: %+v", name, got.Conflicts)
				}
			}
			for side, want := range map[merge.Side]string{merge.Theirs: c.theirs, merge.Ours: c.kept} {
				if end, err := c.merge(got.Base, got.Text, c.theirs, side); err != nil || end.Text != want || end.Base != c.theirs || end.Conflicts != nil {
					t.Errorf("%s, side %d: %v %+v", name, side, err, end)
				}
			}
		}
	}
}

func TestMergeDefaultsOnAdjacentLines(t *testing.T) {
	base := "# Head\na:\n  # about x\n  x: 1\n  z: 1\n  # about old\n  old: 1\nb: 1\n"
	ours := "# Head\na:\n  # about x\n  x: 2 # ours\n  mine: 1\n  z: 1\n  # about old\n  old: 1\nb: 1\n"
	theirs := "# New head\na:\n  # about x\n  x: 1\n  # about new\n  new: on\n  z: 3\nb: 1\n\nc:\n  d: []\n"
	want := "# New head\na:\n  # about x\n  x: 2 # ours\n  # about new\n  new: on\n  mine: 1\n  z: 3\nb: 1\n\nc:\n  d: []\n"
	crlf := strings.NewReplacer("\n", "\r\n").Replace
	got, err := MergeDefaults(base, crlf(ours), theirs, merge.Report)
	if err != nil || got.Text != crlf(want) || got.Conflicts != nil {
		t.Errorf("%v %v\n got %q\nwant %q", err, got.Conflicts, got.Text, crlf(want))
	}
}

// model is a lint-clean pair: each key has a class, a default and a reason.
type model struct {
	keys  map[string][3]string
	prose [3]string
}

func (m model) edited(t *rapid.T) model {
	m.keys = maps.Clone(m.keys)
	for range oneOf(t, 1, 0, 2, 5) {
		key := oneOf(t, "p.a", "p.b", "p.c.d", "q.a", "q.b", "r")
		k, known := m.keys[key]
		if !known {
			k = [3]string{"A", "0", "why"}
		}
		switch oneOf(t, 0, 1, 2, 3, 4) {
		case 0:
			k[0] = oneOf(t, "A", "B", "C")
		case 1:
			k[1] = oneOf(t, "0", "1", "2")
		case 2:
			k[2] = oneOf(t, "why", "since", "because")
		case 3:
			m.prose[oneOf(t, 0, 1, 2)] = oneOf(t, "", "One.\n", "Two.\n\n")
		case 4:
			delete(m.keys, key)
			continue
		}
		if k[0] == "B" {
			k[1] = "0"
		}
		m.keys[key] = k
	}
	return m
}

func (m model) pair() (p Pair) {
	n := map[string]int{}
	var open []string
	for _, key := range slices.Sorted(maps.Keys(m.keys)) {
		k, path := m.keys[key], strings.Split(key, ".")
		n[k[0]]++
		if open == nil || open[0] != path[0] {
			p.Contract += "\n## " + path[0] + "\n" + m.prose[1] + table()
		}
		p.Contract += fmt.Sprintf("| `%s` | %s | `%s` | %s |\n", key, k[0], k[1], k[2])
		for i, name := range path {
			if i >= len(open) || join(open[:i+1]) != join(path[:i+1]) {
				p.Defaults += "\n" + strings.Repeat("  ", i) + "# " + name + "\n" + strings.Repeat("  ", i) + name + ":"
			}
		}
		p.Defaults += " " + k[1]
		open = path
	}
	return Pair{m.prose[0] + counted(n["A"], n["B"], n["C"]) + p.Contract + "\n" + m.prose[2], "# Defaults" + p.Defaults + "\n"}
}

func TestMergedPairIsCleanStableAndNoLooser(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		b := model{keys: map[string][3]string{"p.a": {"A", "1", "why"}, "q.a": {"C", "1", "why"}}}.edited(t)
		o, th := b.edited(t), b.edited(t)
		base, side := oneOf(t, b.pair(), b.pair(), Pair{}), oneOf(t, merge.Report, merge.Theirs, merge.Ours)
		contract, defaults, err := MergePair(base, o.pair(), th.pair(), side)
		fail := func(what any) {
			t.Fatalf("%v (side %d, base %v)\nbase %v\nours %v\ntheirs %v\n%s%s", what, side, base != Pair{}, b, o, th, contract.Text, defaults.Text)
		}
		if err != nil {
			fail(err)
		}
		if defects := Lint(contract.Text, defaults.Text); len(defects) > 0 {
			fail(defects)
		}
		c, _ := parseContract(contract.Text)
		for key, k := range th.keys {
			if _, old := b.keys[key]; classOf(c.first[key]) < Class(k[0]) || !old && c.first[key] == nil {
				fail(key + " is missing, or looser than in the template")
			}
		}
		for key, k := range o.keys {
			if k[0] != b.keys[key][0] && (c.first[key] == nil || c.first[key].class < Class(k[0])) {
				fail(key + " is missing, or looser than the operator made it")
			}
		}
		again, defaultsAgain, err := MergePair(Pair{contract.Base, defaults.Base}, Pair{contract.Text, defaults.Text}, th.pair(), side)
		if err != nil || again.Text != contract.Text || defaultsAgain.Text != defaults.Text {
			fail(fmt.Sprint("a second merge gives ", err, "\n", again.Text, defaultsAgain.Text))
		}
		if (again.Conflicts == nil) != (contract.Conflicts == nil) || len(defaultsAgain.Conflicts) != len(defaults.Conflicts) {
			fail(fmt.Sprint("conflicts changed: ", contract.Conflicts, defaults.Conflicts, again.Conflicts, defaultsAgain.Conflicts))
		}
	})
}

func FuzzMergePair(f *testing.F) {
	f.Add(table("k A"), table("k A", "m B"), "x\n"+table("n C", "k C"), "k: 1\n", "k: 2\nm: 0\n", "n: {}\nk: 1\n", uint8(0))
	f.Fuzz(func(t *testing.T, bc, oc, tc, bd, od, td string, side uint8) {
		contract, defaults, err := MergePair(Pair{bc, bd}, Pair{oc, od}, Pair{tc, td}, merge.Side(side%3))
		if err == nil && slices.ContainsFunc(Lint(contract.Text, defaults.Text), func(d Defect) bool { return d.Kind == unreadable }) {
			t.Fatalf("%q\n%q", contract.Text, defaults.Text)
		}
	})
}
