package templates

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sitedesk/sitedesk-account/internal/format/schema"
)

func TestDefaultsPassTheRulesOfLoad(t *testing.T) {
	if _, err := Load("defaults"); err != nil {
		t.Fatal(err)
	}
}

// The platform's older scripts depend on these names, in this order.
func TestDefaultFences(t *testing.T) {
	doc := Defaults().Schema()
	for kind, want := range map[schema.FenceKind]string{
		schema.Allowed: "projects contacts documents url-get output generated extracted uploads agents specialists sites public " +
			"cache secrets state logs tmp .quarantine SCHEMA.md account.json AGENTS.md .claude .git",
		schema.Denied:   "account.json SCHEMA.md secrets .claude .git",
		schema.MaxDepth: "projects contacts documents",
	} {
		var names []string
		for _, row := range doc.Rows(kind) {
			names = append(names, row.Name)
			if kind != schema.Allowed && row.Value == "" {
				t.Errorf("%s: %s has no second column", kind, row.Name)
			}
		}
		if got := strings.Join(names, " "); got != want {
			t.Errorf("%s: got %s", kind, got)
		}
	}
	if row, _ := doc.Find(schema.Denied, "SCHEMA.md"); !strings.Contains(row.Value, "widens its own fence") {
		t.Errorf("the reason for SCHEMA.md is %q", row.Value)
	}
	if _, line := doc.Inexact(); line != 0 {
		t.Errorf("line %d is not in the exact form", line)
	}
}

func TestLoadRefusesABrokenPlatform(t *testing.T) {
	const schemaFile, owned, gone = "templates/account-schema/SCHEMA.md", "plugins/extra/owned.json", "\x00"
	for _, c := range []struct{ file, data, want string }{
		{schemaFile, gone, "SCHEMA.md: it is missing from its folder"},
		{schemaFile, "", "SCHEMA.md: it is empty"},
		{schemaFile, "```allowed-top-level\nproj", "SCHEMA.md:1: the fence that opens here is never closed"},
		{schemaFile, "```allowed-top-level\na\n```\n", "no agent-denied-top-level fence"},
		{schemaFile, "<!-- sitedesk:buckets:start -->\n", "SCHEMA.md:1: the buckets region starts here"},
		{"templates/agents/admin/AGENTS.md", "```\n", "AGENTS.md:1: the fence"},
		{"templates/specialists/agents/a.md", "---\nname: a\n", "a.md:1: its frontmatter is never closed"},
		{"templates/specialists/agents/a\nb.md", "x", `a\nb.md: its name holds a control character`},
		{"templates/settings/agent-settings.defaults.yml", gone, "defaults.yml: it is missing"},
		{"templates/settings/agent-settings.defaults.yml", "unclassed: 1\n", "defaults.yml:1: "},
		{owned, "", "owned.json: it is empty"},
		{owned, "[]", "owned.json:1: it is not a JSON object"},
		{owned, `{"always": "yes"}`, `"always" is neither true nor false`},
		{owned, "{\n\"dirs\": [\"a\"]}", `owned.json:2: an entry of "dirs" has no name`},
		{owned, `{"files": "a"}`, `"files" is not a list`},
		{owned, `{"files": ["../a"]}`, "not one path segment"},
		{owned, `{"files": ["agents-disabled.json"]}`, `claimed by both the plugin "extra" and the plugin "admin"`},
		{owned, `{"dirs": [{"name": "Secrets/"}]}`, `claimed by both the plugin "extra" and the schema's agent-denied-top-level fence`},
	} {
		dir := t.TempDir()
		path := filepath.Join(dir, c.file)
		err := os.CopyFS(dir, os.DirFS("defaults"))
		if err == nil && c.data == gone {
			err = os.Remove(path)
		} else if err = os.MkdirAll(filepath.Dir(path), 0o755); err == nil {
			err = os.WriteFile(path, []byte(c.data), 0o644)
		}
		if err != nil {
			t.Fatal(err)
		}
		if _, err := Load(dir); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s = %q: got %v, want %s", c.file, c.data, err, c.want)
		}
	}
}
