package settings

import (
	"errors"
	"io/fs"
	"slices"
	"strings"
	"testing"
	"time"
)

// table makes key rows from "key class" pairs.
func table(rows ...string) string {
	s := "| Key | Class | Default | Reason |\n|---|---|---|---|\n"
	for _, r := range rows {
		key, class, _ := strings.Cut(r, " ")
		s += "| `" + key + "` | " + class + " | `0` | about " + key + " |\n"
	}
	return s
}

var sampleContract = table("ui A", "ui.lock C", "ui.track B", "notes B", "notes.photos B", "spend.cap C", "spend.label A", "any A", "typo X")

const sampleDefaults = `ui: {tone: plain, size: 1, ratio: 0.5, dark: false, tabs: [], lock: true, track: false}
notes: {text: false, photos: false}
spend: {cap: 5, label: ""}
any: null
`

func sample(values string) Files {
	return Files{
		Contract: File{Name: "c.md", Raw: sampleContract},
		Defaults: File{Name: "d.yml", Raw: sampleDefaults},
		Values:   File{Name: "v.yml", Raw: values},
		Consents: File{Name: "r.json", Err: fs.ErrNotExist},
	}
}

// apply runs set and writes what it decided.
func (f *Files) apply(key, value string, answer Answer) error {
	d, err := f.Set(Request{key, value, answer, time.Date(2026, 1, 2, 3, 4, 5, 6, time.UTC)})
	f.write(d)
	return err
}

func (f *Files) write(d Decision) {
	if d.Consents != nil {
		f.Consents = File{Name: f.Consents.Name, Raw: *d.Consents}
	}
	if d.Values != nil {
		f.Values = File{Name: f.Values.Name, Raw: *d.Values}
	}
}

func refusal(err error) string {
	var g *GuardedError
	var c *ConsentError
	var v *ValueError
	switch {
	case err == nil:
		return ""
	case errors.As(err, &g):
		return "guarded " + g.Key
	case errors.As(err, &c) && c.Declined != nil:
		return "declined " + c.Key
	case errors.As(err, &c):
		return "ask " + c.Key
	case errors.As(err, &v):
		return "value"
	}
	return err.Error()
}

func TestSetWrites(t *testing.T) {
	for _, c := range []struct{ file, key, value, want string }{
		{"", "ui.tone", "true", "ui:\n  tone: \"true\"\n"},
		{"", "ui.tone", "x\nspend: {cap: 9}", "ui:\n  tone: \"x\\nspend: {cap: 9}\"\n"},
		{"", "ui.ratio", "2", "ui:\n  ratio: 2\n"},
		{"", "ui.tabs", "[&a x, *a]", "ui:\n  tabs: [x, x]\n"},
		{"", "ui.new.deep", "1", "ui:\n  new:\n    deep: 1\n"},
		{"", "any", "1\n", "any: 1\n"},
		{"spend:\n", "spend.label", "x", "spend:\n  label: x\n"},
		{"spend: {}\n", "spend.label", "x", "spend: {label: x}\n"},
		{"ui: {lock: false}\n", "ui", "{lock: false, size: 2}", "ui: {lock: false, size: 2}\n"},
		{"ui: {tone: &t a}\nany: *t\n", "ui.tone", "b", "ui: {tone: &t b}\nany: *t\n"},
		{"\xff\xfea\x00n\x00y\x00:\x00 \x001\x00", "any", "2", "\xff\xfea\x00n\x00y\x00:\x00 \x002\x00"},
	} {
		f := sample(c.file)
		if err := f.apply(c.key, c.value, ""); err != nil || f.Values.Raw != c.want {
			t.Errorf("%s=%q on %q: got %q, %v; want %q", c.key, c.value, c.file, f.Values.Raw, err, c.want)
		}
	}
}

func TestSetRefuses(t *testing.T) {
	for _, c := range []struct{ file, key, value, want string }{
		{"", "spend.cap", "[not yaml", "guarded spend.cap"},
		{"spend: {cap: 1}", "spend.cap", "1", "guarded spend.cap"},
		{"", "spend", "{label: x}", "guarded spend"},
		{"", "unknown", "1", "guarded unknown"},
		{"", "UI.tone", "x", "guarded UI.tone"},
		{"", "uix", "x", "guarded uix"},
		{"", "typo", "1", "guarded typo"},
		{"", "ui.lock.x", "1", "guarded ui.lock.x"},
		{"", "ui.<<.lock", "false", "guarded ui.<<.lock"},
		{"", "ui", "{lock: false}", "guarded ui.lock"},
		{"", "ui", "{<<: {lock: false}}", "guarded ui.lock"},
		{"", "ui", "{lock.x: false}", "guarded ui.lock.x"},
		{"ui: {lock: false}", "ui", "{}", "guarded ui.lock"},
		{"ui: {size: &n 1}\nspend: {cap: *n}", "ui.size", "9", "guarded spend.cap"},
		{"any: &m {x: 1}\nspend: {<<: *m}", "any.cap", "9", "guarded spend.cap"},
		{"spend: 3", "spend.label", "x", "guarded spend"},
		{"", "ui", "{track: true}", "ask ui.track"},
		{"ui: {dark: &b false, track: *b}", "ui.dark", "true", "ask ui.track"},
		{"", "notes", "{photos: true}", "ask notes.photos"},
		{"", "ui", "5", "value"},
		{"", "ui", "{size: x}", "value"},
		{"", "ui.size", "1.5", "value"},
		{"", "ui.size", "1\nlock: false", "value"},
		{"", "ui.dark", "yes", "value"},
		{"", "ui.tabs", "x", "value"},
		{"", "ui.tone.x", "1", "value"},
		{"", "ui.tone", "\xff", "value"},
		{"", "ui..x", "1", "value"},
		{"", "any", "#fff", "value"},
		{"", "any", "[!!python/name:os.system x]", "value"},
		{"any: 1\nany: 2\n", "any", "3", "v.yml:2: `any` is given twice, first on line 1; keep one"},
	} {
		f := sample(c.file)
		if got := refusal(f.apply(c.key, c.value, Yes)); got != c.want || f.Values.Raw != c.file {
			t.Errorf("%s=%q on %q: got %q and %q, want %q", c.key, c.value, c.file, got, f.Values.Raw, c.want)
		}
	}
}

func TestEverythingIsGuardedWithoutAReadableContract(t *testing.T) {
	for _, contract := range []File{
		{Err: fs.ErrNotExist}, {},
		{Raw: sampleContract + "```\n"}, {Raw: sampleContract + "<!-- x\n"}, {Raw: sampleContract + "<<<<<<< ours\n"},
	} {
		f := sample("")
		f.Contract = contract
		if got := refusal(f.apply("any", "1", "")); got != "guarded any" {
			t.Errorf("%q: %q", contract.Raw, got)
		}
		if v, err := Check(contract, File{}, File{Raw: "any: 1"}); err != nil || len(v.Guarded) != 1 {
			t.Errorf("%q: %v, %v", contract.Raw, v, err)
		}
	}
}

func TestConsentIsAskedOnce(t *testing.T) {
	f := sample("")
	for i, step := range []struct {
		key, value string
		answer     Answer
		want, file string
		records    int
	}{
		{"ui.track", "true", "", "ask ui.track", "", 0},
		{"ui.track", "true", No, "declined ui.track", "", 1},
		{"ui.track", "true", No, "declined ui.track", "", 1},
		{"ui.track", "true", "", "declined ui.track", "", 1},
		{"ui.track", "oops", Yes, "value", "", 1},
		{"ui.track", "true", Yes, "", "ui:\n  track: true\n", 2},
		{"ui.track", "false", "", "", "ui:\n  track: false\n", 2},
		{"ui.track", "false", Yes, "", "ui:\n  track: false\n", 2},
		{"notes.text", "true", "", "ask notes.text", "ui:\n  track: false\n", 2},
		{"ui", "{track: true}", No, "", "ui:\n  track: true\n", 2},
		{"ui.track", "false", No, "", "", 3},
		{"ui.track", "true", "", "declined ui.track", "", 3},
		{"ui.track", "false", "", "", "ui:\n  track: false\n", 3},
		{"ui.track", "true", Yes, "", "ui:\n  track: true\n", 4},
		{"ui.track", "true", No, "declined ui.track", "", 5},
	} {
		got := refusal(f.apply(step.key, step.value, step.answer))
		if n := strings.Count(f.Consents.Raw, `"answer"`); got != step.want || f.Values.Raw != step.file || n != step.records {
			t.Fatalf("step %d: %q, file %q, %d records", i, got, f.Values.Raw, n)
		}
	}
	want := `{"format":1,"consents":[{"key":"ui.track","value":true,"answer":"no","time":"2026-01-02T03:04:05Z"},`
	if got := strings.Join(strings.Fields(f.Consents.Raw), ""); !strings.HasPrefix(got, want) {
		t.Error(got)
	}
}

func TestUnreadableConsentRecordIsNeverOverwritten(t *testing.T) {
	for raw, want := range map[string]string{
		`{"format": 2, "consents": {}}`:                 "format 2, newer",
		"{\n\"format\": 1,,":                            "r.json:2: not a consent record",
		`{"consents": []}`:                              "no format version",
		`{"format": 1, "consents": [{"key": "notes"}]}`: "neither yes nor no",
	} {
		f := sample("")
		f.Consents = File{Name: "r.json", Raw: raw}
		if got := refusal(f.apply("ui.track", "true", Yes)); !strings.Contains(got, want) || f.Consents.Raw != raw || f.Values.Raw != "" {
			t.Errorf("%s: %q", raw, got)
		}
		if err := f.apply("any", "1", ""); err != nil {
			t.Errorf("an A key needs no record: %v", err)
		}
	}
}

func TestCheck(t *testing.T) {
	for _, c := range []struct{ from, to, want string }{
		{"", "ui: {tone: x, track: true}", ""},
		{"spend: {cap: 1}\nz: 1", "ui: {lock: false}\nspend: {cap: 2}", "spend.cap ui.lock z"},
		{"spend: {cap: 0.50}", "# c\n'spend':\n  cap: .5", ""},
		{"a: ~\nb: ''", "a: ''\nc: null\nspend: {cap: ''}", ""},
		{"", "spend: {cap: 0}", "spend.cap"},
		{"", "a: []\nb: {}\nc: false", "a b c"},
		{"spend: {}", "spend: {label: x}", ""},
		{"spend: {label: x}", "spend:", ""},
		{"spend: {cap: 1}", "spend.cap: 1", "spend.cap"},
		{"", "ui.tone: x", "ui.tone"},
		{"", "any: {example.com: 1}", ""},
		{"", "ui: 5", "ui"},
		{"spend: {label: x}", "spend: !code {label: x}", "spend"},
		{"any: &n 1\nspend: {cap: *n}", "any: &n 2\nspend: {cap: *n}", "spend.cap"},
	} {
		v, err := Check(File{Raw: sampleContract}, File{Raw: c.from}, File{Raw: c.to})
		if err != nil || !slices.Equal(v.Guarded, strings.Fields(c.want)) {
			t.Errorf("%q to %q: got %q, %v; want %q", c.from, c.to, v.Guarded, err, c.want)
		}
	}
	for _, to := range []File{{Raw: "a: 1\na: 2"}, {Raw: "["}, {Err: fs.ErrNotExist}} {
		if _, err := Check(File{Raw: sampleContract}, File{}, to); err == nil {
			t.Errorf("%+v passed", to)
		}
	}
}

func TestValueInForce(t *testing.T) {
	v, err := sample("ui: {tone: '', size: ~, lock: '', extra: 1}\nnotes: ''\nspend.cap: 9\n").View("")
	if err != nil {
		t.Fatal(err)
	}
	for key, want := range map[string]string{
		"ui.tone": `"" file A`, "ui.size": "1 default A", "ui.lock": "true default C", "ui.extra": "1 file A",
		"spend.cap": "5 default C", "notes": "{text: false, photos: false} default B",
	} {
		s, err := v.Get(key)
		if got := s.Value.String() + " " + string(s.Source) + " " + string(s.Class); err != nil || got != want {
			t.Errorf("%s: got %s, %v; want %s", key, got, err, want)
		}
	}
	if len(v.Warnings) != 1 || !strings.HasPrefix(v.Warnings[0].Error(), "v.yml:3: `spend.cap` has a dot") {
		t.Error(v.Warnings)
	}
}

func TestLinesThatMissTheirSettingAreWarnedOf(t *testing.T) {
	f := sample("spend:\n  cap: '15'\n  cpa: 1\n\u00a0\u00a0label: x\nui: {ratio: 1, own: 1, size: ~}\nnotes: off\n")
	all := []string{
		`v.yml:2: spend.cap takes a whole number, not "15"`,
		`v.yml:3: "spend.cpa" is no known setting; check its spelling and indentation`,
		`v.yml:4: "\u00a0\u00a0label" is no known setting; check its spelling and indentation`,
		`v.yml:6: notes takes a map, such as {a: 1}, not "off"`,
	}
	for key, want := range map[string][]string{"": all, "spend": all[:2], "notes.text": all[3:], "ui": nil} {
		v, err := f.View(key)
		if err != nil || !slices.EqualFunc(v.Warnings, want, func(w error, s string) bool { return w.Error() == s }) {
			t.Errorf("%q: %q, %v", key, v.Warnings, err)
		}
	}
}
