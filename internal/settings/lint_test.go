package settings

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

func starter(t testing.TB) Pair {
	read := func(name string) string {
		raw, err := os.ReadFile("../../templates/defaults/templates/settings/" + name)
		if err != nil {
			t.Fatal(err)
		}
		return string(raw)
	}
	return Pair{read(ContractFile), read(DefaultsFile)}
}

func TestStarterHasEveryClassAndPassesTheLint(t *testing.T) {
	p := starter(t)
	if defects := Lint(p.Contract, p.Defaults); len(defects) > 0 {
		t.Error(defects)
	}
	if c, _ := parseContract(p.Contract); len(c.tally()) != 4 || len(c.counts) != 4 {
		t.Error(c.tally(), c.counts)
	}
}

func TestContractRows(t *testing.T) {
	for src, want := range map[string]string{
		"| `k` | A | `0` | why |":               "A why",
		"  |`k`|B|`a|b`|x \\| y|  ":             "B x | y",
		"`k` | A | why":                         "A why",
		"| `k` | X |\n| `k` | B |\n| `k` | A |": "B ",
		"| `k` | a |":                           "",
		"| `k` | \u0410 |":                      "",
		"| `k` | AB |":                          "",
		"| k | A |":                             "",
		"| `k` or `j` | A |":                    "",
		"```\n| `k` | A |\n```\n| `k` | C |":    "C ",
		"<!--\n| `k` | A |\n-->\n<!-- | `k` | A | -->\n| `k` | C |": "C ",
	} {
		c, err := parseContract(src)
		if err != nil {
			t.Fatal(err)
		}
		got := ""
		if r := c.first["k"]; r != nil {
			got = string(r.class) + " " + r.reason
		}
		if got != want {
			t.Errorf("%q: got %q, want %q", src, got, want)
		}
	}
}

func TestLintReportsEveryDefect(t *testing.T) {
	contract := "| A — preference | 2 |\n| B - consent | 7 |\n| C \x97 guarded | 9 |\n| **Total** | **3** |\n\n| Rent | 4 |\n| **Total** | **4** |\n\n" +
		table("a A", "gone A", "bad D", "a C", "on B", "b1 B", "b2 B", "b3 B", "b4 B", "b5 B", "b6 B")
	defaults := "a: {x: 1}\nbad: 1\n'on': true\nloose:\n  leaf: 1\nb1: false\nb2: ''\nb3: 0\nb4: []\nb5:\nb6: {}\nb1: 0\nflat.key: 1\n"
	var got []string
	for _, d := range Lint(contract, defaults) {
		got = append(got, fmt.Sprintf("%s:%d %s", d.File[:5], d.Line, d.Kind))
	}
	want := "setti:3 wrong-count, setti:4 wrong-count, setti:12 no-default, setti:13 bad-class, setti:14 duplicate-key, " +
		"agent:3 consent-default, agent:5 no-row, agent:12 duplicate-key, agent:13 no-row"
	if strings.Join(got, ", ") != want {
		t.Errorf("got  %s\nwant %s", strings.Join(got, ", "), want)
	}
}

func TestRowThatCannotBeReadGuardsItsKey(t *testing.T) {
	const open = "| Key | Who |\n|---|---|\n| `ui` | A |\n"
	for more, want := range map[string]Class{
		"| `ui.hook` | c |":                                  guarded,
		"| `ui.hook` | **C** |":                              guarded,
		"| `ui.hook` | CC |":                                 guarded,
		"| `ui.hook` | |":                                    guarded,
		"| `ui.hook` | \u0421 |":                             guarded,
		"| ui.hook | C |":                                    guarded,
		"| `ui.bar`, `ui.hook` | C |":                        guarded,
		"| `ui.hook` | c |\n| `ui.hook` | A |":               guarded,
		"\n| `ui.hook` | guarded | why |":                    guarded,
		"\n| Key | Class |\n|--|--|\n| `ui.hook` | C? |":     guarded,
		"\n| Key | Who |\n|--|--|\n| `ui.hook` | _C_ |":      guarded,
		"\n| Key | Example |\n|--|--|\n| `ui.hook` | true |": preference,
		"\n`ui.hook` | `ui.bar` are alike":                   preference,
		"| `ui.hooks` | c |":                                 preference,
	} {
		c, err := parseContract(open + more)
		if err != nil {
			t.Fatal(err)
		}
		for _, path := range [][]string{{"ui", "hook"}, {"ui", "hook", "program"}} {
			if got := classOf(c.governing(path)); got != want {
				t.Errorf("%q: %v has class %s, want %s", more, path, got, want)
			}
		}
		// A value in the group's place would hide the key's default.
		if hides := c.below["ui"]; want == guarded && (hides == nil || hides.class != guarded) {
			t.Errorf("%q: the group may be replaced", more)
		}
	}
}

func TestLintReportsRowsThatOnlyLookLikeKeyRows(t *testing.T) {
	contract := "| `x` | a prose table |\n\n| `Key` | Class |\n|---|---|\n| `ui.a` | **C** |\n| `ui` | A |\n| **Section** | |\n| ui.b | C |\n| `ui.c` | |\n| `d` | C, guarded |\n"
	var got []string
	for _, d := range Lint(contract, "ui: {a: 1, b: 1, c: 1}\nd: 1\n") {
		got = append(got, fmt.Sprint(d.Line, " ", d.Kind))
	}
	if want := "5 bad-class, 8 bad-class, 9 bad-class, 10 bad-class"; strings.Join(got, ", ") != want {
		t.Errorf("got %q, want %s", got, want)
	}
}

func TestLintGoesOnPastBrokenDefaults(t *testing.T) {
	got := Lint(table("a X"), "a: 1\nb: 'x\n")
	if len(got) != 2 || got[0].Kind != badClass || got[1].Kind != unreadable || got[1].Line != 2 {
		t.Error(got)
	}
}

func FuzzLint(f *testing.F) {
	p := starter(f)
	f.Add(p.Contract, p.Defaults)
	f.Add(sampleContract, sampleDefaults)
	f.Fuzz(func(t *testing.T, contract, defaults string) {
		for _, d := range Lint(contract, defaults) {
			if strings.ContainsAny(d.Error(), "\r\n") || d.Line == 0 && d.Kind != unreadable {
				t.Fatalf("%q", d.Error())
			}
		}
	})
}
