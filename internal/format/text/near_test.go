package text

import "testing"

func TestNearSuggestsOnlyASlip(t *testing.T) {
	names := []string{"skills", "dirs", "owned.json"}
	for name, want := range map[string]string{
		"skill": "skills", "SKILLS": "skills", "dir": "dirs", "onwed.json": "owned.json",
		"docs-old": "", "x": "", "package.json": "",
	} {
		if got := Near(name, names); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}
