package templates

import (
	"maps"
	"slices"
	"strings"
	"testing"
)

// withFiles is the built-in platform with some more files, by their paths below templates/.
func withFiles(t *testing.T, extra map[string]string) (*Platform, error) {
	t.Helper()
	files := maps.Clone(Defaults().Files().Plain())
	for name, data := range extra {
		source := templatesDir + "/" + strings.TrimSuffix(name, valuesSuffix)
		files[source] = data
		if strings.HasSuffix(name, valuesSuffix) {
			files[valuesMark+source] = ""
		}
	}
	var l loader
	p := l.parse(files)
	return p, l.err()
}

func TestTheLimitsOfATier(t *testing.T) {
	p, err := withFiles(t, map[string]string{
		"specialists/agents/a.md": "A.", "specialists/agents/b.md": "B.",
		"release.json": `{"renamed": {"old": "b"}}`,
		"tiers.json":   `{"default": "trial", "tiers": {"trial": {"without": ["b.md", "a"]}, "basic": {"without": ["a"]}, "pro": {}}}`,
	})
	if err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct {
		tier string
		last *Tier
		want []string
	}{
		"its own":                           {"pro", &Tier{Name: "trial"}, nil},
		"none is the default":               {"", &Tier{Name: "pro"}, []string{"a", "b"}},
		"unknown, with no earlier one":      {"porr", nil, []string{"a", "b"}},
		"unknown keeps the last, as of now": {"porr", &Tier{Name: "basic"}, []string{"a"}},
		"dropped follows a rename":          {"gold", &Tier{Name: "gold", Without: []string{"old"}}, []string{"b"}},
	} {
		entries, err := p.Render(Profile{Tier: c.tier, Limits: c.last})
		var withheld []string
		for _, specialist := range []string{"a", "b"} {
			if entries["specialists/agents/"+specialist+".md"].Withheld {
				withheld = append(withheld, specialist)
			}
		}
		if err != nil || !slices.Equal(withheld, c.want) {
			t.Errorf("%s: %v are withheld, want %v (%v)", name, withheld, c.want, err)
		}
	}
}

func TestFaultsOfTiersAndValues(t *testing.T) {
	schema := Defaults().texts.Schema
	for _, c := range []struct{ file, data, want string }{
		{"tiers.json", `{}`, "it has no tier"},
		{"tiers.json", `{"default": "prro", "tiers": {"pro": {}}}`, `the nearest name is "pro"`},
		{"tiers.json", `{"tiers": {"pro": {}, "pro": {}}}`, "given twice"},
		{"tiers.json", `{"tiers": {"pro": []}}`, "is not an object"},
		{"tiers.json", `{"tiers": {"pro": {"plugins": "x"}}}`, "not a list of names"},
		{"tiers.json", `{"tiers": {"pro": {"plugins": ["x"]}}}`, `there is no plugin "x"`},
		{"tiers.json", `{"tiers": {"pro": {"settings": {"spend.daily_cp": 1}}}}`, `the nearest is "spend.daily_cap"`},
		{"release.json", `{"values": {"tier": "x"}}`, "has its own"},
		{"release.json", `{"values": {"company": "a\nb"}}`, "not one line"},
		{"specialists/agents/a.md.tmpl", "---\nname: a-{{v}}\n---\nA.", "the specialist's name"},
		{"agents/admin/AGENTS.md.tmpl", "- **specialists:{{v}}**: x\n", "a specialist's name"},
		{"settings/settings-classes.md.tmpl", "{{v}}\n", "the settings contract"},
		{"account-schema/SCHEMA.md.tmpl", strings.Replace(schema, "```allowed-top-level\n", "```allowed-top-level\n{{v}}\n", 1), "a fence"},
	} {
		p, err := withFiles(t, map[string]string{c.file: c.data})
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s with %.60q: got %v, want %q", c.file, c.data, err, c.want)
		}
		if _, err := p.Render(Profile{}); err == nil {
			t.Errorf("%s with %.60q is rendered", c.file, c.data)
		}
	}
}

func TestAValueComesFromTheAccountOrTheRelease(t *testing.T) {
	p, err := withFiles(t, map[string]string{
		"release.json":      `{"values": {"city": "Köln", "company": "us"}}`,
		"agents/a.txt.tmpl": "{{company}} in {{city}}, {{account}}",
		"agents/b.txt":      "{{company}}",
	})
	if err != nil {
		t.Fatal(err)
	}
	entries, _ := p.Render(Profile{Account: "acme", Values: map[string]string{"company": "Acme", "account": "other"}})
	if a, b := entries["agents/a.txt"].Data, entries["agents/b.txt"].Data; a != "Acme in Köln, acme" || b != "{{company}}" {
		t.Errorf("got %q and %q", a, b)
	}
}
