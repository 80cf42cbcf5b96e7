package settings

import (
	"strings"
	"testing"
)

func (f *Files) unset(key string) error {
	d, err := f.Unset(key)
	f.write(d)
	return err
}

func TestUnset(t *testing.T) {
	for _, c := range []struct{ file, key, want, refusal string }{
		{"", "ui.tone", "", ""},
		{"ui:\n  tone: x\n", "ui.tone", "", ""},
		{"# mine\r\nui:\r\n  tone: x # why\r\n  size: 2\r\n", "ui.tone", "# mine\r\nui:\r\n  # why\r\n  size: 2\r\n", ""},
		{`{"ui": {"tone": "x"}}`, "ui.tone", "{}", ""},
		{"%YAML 1.2\n---\nui:\n  tone: x\n", "ui.tone", "%YAML 1.2\n---\n", ""},
		{"ui: {track: true, size: 2}\n", "ui.track", "ui: {size: 2}\n", ""},
		{"notes: {text: true, photos: true}\nany: 1\n", "notes", "any: 1\n", ""},
		{"any: &m {tone: x, size: 2}\nui: {<<: *m}\n", "ui.tone", "any: &m {tone: x, size: 2}\nui: {<<: *m, tone: null}\n", ""},
		{"spend: {cap: 9, label: x}\n", "spend.label", "spend: {cap: 9}\n", ""},
		{"spend: {cap: 9}\n", "spend.cap", "spend: {cap: 9}\n", "guarded spend.cap"},
		{"ui: {lock: false}\n", "ui", "ui: {lock: false}\n", "guarded ui.lock"},
		{"ui: {size: &n 1}\nspend: {cap: *n}\n", "ui.size", "ui: {size: &n 1}\nspend: {cap: *n}\n", "guarded spend.cap"},
	} {
		f := sample(c.file)
		if got := refusal(f.unset(c.key)); got != c.refusal || f.Values.Raw != c.want {
			t.Errorf("%s of %q: got %q and %q, want %q and %q", c.key, c.file, f.Values.Raw, got, c.want, c.refusal)
		}
	}
}

func TestSwitchingOffNeedsNoConsent(t *testing.T) {
	for _, c := range []struct{ file, key, value, want string }{
		{"ui: {track: true}", "ui.track", "false", "ui: {track: false}"},
		{"ui: {track: true}", "ui", "{size: 2}", "ui: {size: 2}"},
		{"notes: {text: true, photos: true}", "notes", "{text: false}", "notes: {text: false}"},
		{"ui: {dark: &b true, track: *b}", "ui.dark", "false", "ui: {dark: &b false, track: *b}"},
	} {
		f := sample(c.file)
		f.Consents = File{Raw: "a damaged record"}
		if err := f.apply(c.key, c.value, ""); err != nil || f.Values.Raw != c.want {
			t.Errorf("%s=%s on %q: got %q, %v", c.key, c.value, c.file, f.Values.Raw, err)
		}
	}
	f := sample("")
	f.Defaults.Raw = "ui: {track: true}"
	if err := f.apply("ui.track", "false", ""); err != nil {
		t.Errorf("with a default that is on: %v", err)
	}
}

func TestNoResetsWhatItsAnswerCovers(t *testing.T) {
	f := sample("notes: {text: true, photos: true, more: 1}\nany: 1\n")
	err := f.apply("notes", "{}", No)
	if want := "notes: {photos: true}\nany: 1\n"; err != nil || f.Values.Raw != want {
		t.Errorf("got %q, %v; want %q", f.Values.Raw, err, want)
	}
}

// An earlier release, or a run that was killed, may have recorded the no alone.
func TestValueThatOutlivedItsConsent(t *testing.T) {
	f := sample("")
	_ = f.apply("ui.track", "true", No)
	f.Values.Raw = "ui: {track: true}\n"
	if v, err := f.View("ui.track"); err != nil || len(v.Warnings) != 1 || !strings.Contains(v.Warnings[0].Error(), "v.yml:1: ui.track is on although") {
		t.Errorf("%v, %v", v.Warnings, err)
	}
	if err := f.apply("ui.track", "false", No); err != nil || f.Values.Raw != "" {
		t.Errorf("got %q, %v", f.Values.Raw, err)
	}
}

func TestMistypedKeyPointsToTheNearest(t *testing.T) {
	f := sample("")
	v, _ := f.View("")
	for key, want := range map[string]string{"spend.lable": "spend.label", "lable": "spend.label", "ntoes": "notes"} {
		_, getErr := v.Get(key)
		for _, err := range []error{getErr, f.apply(key, "1", ""), f.unset(key)} {
			if err == nil || !strings.Contains(err.Error(), "the nearest key is "+want+",") {
				t.Errorf("%s: %v", key, err)
			}
		}
	}
}
