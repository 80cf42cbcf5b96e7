package plugin

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"testing/fstest"
)

const skill = "---\nname: vat\ndescription: Works out VAT.\n---\nRun the script.\n"

// treeOf takes "-> TARGET" for a link, and "#!" for the start of an executable.
func treeOf(files map[string]string) fstest.MapFS {
	tree := fstest.MapFS{}
	for name, data := range files {
		file := &fstest.MapFile{Data: []byte(data), Mode: 0o644}
		target, isLink := strings.CutPrefix(data, "-> ")
		switch {
		case isLink:
			file.Data, file.Mode = []byte(target), fs.ModeSymlink
		case strings.HasSuffix(name, "/"):
			name, file = strings.TrimSuffix(name, "/"), &fstest.MapFile{Mode: fs.ModeDir | 0o755}
		case strings.HasPrefix(data, "#!"):
			file.Mode = 0o755
		}
		tree[name] = file
	}
	return tree
}

func read(t *testing.T, tree fs.FS) (c *Content, faults, warnings []error) {
	t.Helper()
	c, err := List("tax", "p/tax", tree, new(Budget))
	must(t, err)
	if faults = c.Seal(); len(faults) > 0 {
		return c, faults, nil
	}
	faults, warnings = c.Parts().Lint()
	return c, faults, warnings
}

func sound(t *testing.T, files map[string]string) *Content {
	t.Helper()
	c, faults, warnings := read(t, treeOf(files))
	must(t, errors.Join(append(faults, warnings...)...))
	return c
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestEachFaultNamesItsPath(t *testing.T) {
	hook := func(command string) string {
		return fmt.Sprintf(`{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": %q}]}]}}`, command)
	}
	for _, c := range []struct{ name, data, want string }{
		{".env", "KEY=1", ".env: such a file holds secrets"},
		{"server/.env.production", "KEY=1", "server/.env.production: such a file"},
		{"out", "-> ../other/secret", "out: it is a link to"},
		{"back", "-> ../tax/skills", "leads out of the plugin"},
		{"absolute", "-> /etc/passwd", "leads out of the plugin"},
		{"sly", "-> skills/vat/top/../other", "leads out of the plugin"},
		{"dangling", "-> gone", `"gone", which is not there`},
		{"loop", "-> loop", "which is not there"},
		{"skills/half/", "", "skills/half/SKILL.md: it is missing from its folder"},
		{"skills/half/scripts/a.sh", "#!/bin/sh\n", "skills/half/SKILL.md: it is missing"},
		{"skills/half/SKILL.md", "", "skills/half/SKILL.md: it is empty"},
		{"agents/filer.md", "---\nname: fil", "agents/filer.md: its frontmatter is never closed"},
		{"commands/deep/go.md", "\n", "commands/deep/go.md: it is empty"},
		{".mcp.json", "{\n\"mcpServers\": {", ".mcp.json:2: "},
		{".mcp.json", "", ".mcp.json: it is empty"},
		{".mcp.json", `{"a": {"args": []}}`, "neither a command nor a URL"},
		{".mcp.json", `{"a": {"command": "x", "args": "y"}}`, `"args" of this entry`},
		{".mcp.json", `{"a": {"command": "node", "args": ["${CLAUDE_PLUGIN_ROOT}/dist/a.js"]}}`, `"dist/a.js", which the plugin lacks`},
		{"hooks/hooks.json", hook(`"${CLAUDE_PLUGIN_ROOT}"/gone.sh x`), `"gone.sh", which the plugin lacks`},
		{"hooks/hooks.json", `{"hooks": {"Stop": [{"command": "x"}]}}`, "has no list of hooks"},
		{"settings.json", `{"permissions": {"deny": "Bash"}}`, `"deny" is not a list`},
		{"settings.json", `{"permissions": {"denny": ["Bash"]}}`, `"denny" is unknown`},
		{"monitors/monitors.json", `[{"name": `, "monitors/monitors.json:1: "},
		{ManifestFile, `{"name": "tax", "agents": ["./gone.md"]}`, `"./gone.md" is not there`},
		{ManifestFile, `{"name": "tax", "hooks": "../hooks.json"}`, "lies outside the plugin"},
		{ManifestFile, `{"name": "tax",}`, ManifestFile + ":1: "},
	} {
		files := map[string]string{"skills/vat/SKILL.md": skill, "skills/vat/top": "-> ../..", c.name: c.data}
		_, faults, _ := read(t, treeOf(files))
		if len(faults) != 1 || !strings.HasPrefix(faults[0].Error(), "p/tax/") || !strings.Contains(faults[0].Error(), c.want) {
			t.Errorf("%s %q: got %q, want one fault with %q", c.name, c.data, faults, c.want)
		}
	}
}

func TestWarningsNameWhatNoHarnessReads(t *testing.T) {
	for name, want := range map[string]string{
		"skills/loose.md":             "skills/NAME/SKILL.md",
		"skills/group/deep/SKILL.md":  "skills/NAME/SKILL.md",
		"command/go.md":               "the nearest right name is commands",
		"mcp.json":                    "the nearest right name is .mcp.json",
		".claude-plugin/agents/me.md": "move it up",
	} {
		_, faults, warnings := read(t, treeOf(map[string]string{"skills/vat/SKILL.md": skill, name: skill}))
		if len(faults) > 0 || len(warnings) != 1 || !strings.Contains(warnings[0].Error(), want) {
			t.Errorf("%s: got %q and %q, want one warning with %q", name, faults, warnings, want)
		}
	}
}

func TestPartsFollowClaudeCodesLayout(t *testing.T) {
	parts := sound(t, map[string]string{
		ManifestFile: `{"name": "taxes", "skills": "./more", "agents": ["./team/lead.md"], "hooks": ["./hooks/hooks.json"],
			"mcpServers": {"inline": {"url": "http://127.0.0.1/mcp"}}}`,
		"skills/vat/SKILL.md":     skill + "See ../shared/rates.csv.\n",
		"skills/shared/rates.csv": "20\n",
		"skills/README.md":        "Skills.\n",
		"skills/linked":           "-> ../elsewhere",
		"elsewhere/SKILL.md":      skill,
		"more/duty/SKILL.md":      "\ufeff" + strings.ReplaceAll(skill, "\n", "\r\n"),
		"commands/file/year.md":   "File the year.\n",
		"agents/replaced.md":      skill,
		"team/lead.md":            skill,
		".env.example":            "KEY=\n",
		".mcp.json":               `{"bare": {"command": "${CLAUDE_PLUGIN_ROOT}/my server"}}`,
		"my server":               "#!/bin/sh\n",
		"hooks/hooks.json":        `{"description": "x", "hooks": {"Stop": [{"matcher": "m", "hooks": [{"type": "command", "command": "true"}]}]}}`,
		"settings.json":           `{"permissions": {"deny": ["WebFetch"]}}`,
	}).Parts()
	got := []string{parts.Namespace}
	for _, documents := range [][]Document{parts.Skills, parts.Commands, parts.Agents} {
		for _, d := range documents {
			got = append(got, d.Name)
		}
	}
	for _, server := range parts.Servers {
		got = append(got, server.Name)
	}
	for _, hook := range parts.Hooks {
		got = append(got, hook.Event+hook.Matcher)
	}
	got = append(got, parts.Permissions.Lists["deny"]...)
	want := []string{"taxes", "duty", "linked", "vat", "file:year", "lead", "bare", "inline", "Stopm", "WebFetch"}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestOnlyClaudeCodesLayoutIsContent(t *testing.T) {
	for name, c := range map[string]struct {
		data string
		want bool
	}{
		"index.js": {"x", false}, "hooks/pre.sh": {"x", false}, "bin/tool": {"x", false},
		"settings.json": {`{"apiKey": "permissions"}`, false}, ".mcp.json": {"{", true}, "commands/a.md": {"x", true},
	} {
		if got := HasContent(treeOf(map[string]string{name: c.data})); got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
	if !HasContent(treeOf(map[string]string{"settings.json": `{"permissions": {"deny": [`})) {
		t.Error("a settings.json that was cut short is passed over")
	}
}

func TestTheDigestCoversAllButGit(t *testing.T) {
	base := func(changes map[string]string) string {
		files := map[string]string{"SKILL.md": skill, "run": "!#\n", "link": "-> run"}
		for name, data := range changes {
			files[name] = data
		}
		return sound(t, files).Digest
	}
	for name, data := range map[string]string{"run": "#!\n", "link": "-> SKILL.md", "empty": "", ".dot": "", "folder/": ""} {
		if base(map[string]string{name: data}) == base(nil) {
			t.Errorf("%s does not change the digest", name)
		}
	}
	if base(map[string]string{".git/HEAD": "x", "a/.git": "x", "a/": ""}) != base(map[string]string{"a/": ""}) {
		t.Error(".git changes the digest")
	}
	// Every platform with plugins has its release id from such a digest.
	if got, want := base(nil), "25a5a693a9d8ff749d5f2c0dd1de5a1f"; got != want {
		t.Errorf("the digest is %s, and was %s", got, want)
	}
}

// unreadable lists as its tree does, and opens no file.
type unreadable struct {
	fs.ReadDirFS
	t *testing.T
}

func (u unreadable) Open(name string) (fs.File, error) {
	u.t.Errorf("%s was opened", name)
	return nil, fs.ErrPermission
}

func TestTheLimitsHoldForAllPluginsTogetherAndReadNothing(t *testing.T) {
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "model.bin"), nil, 0o644))
	must(t, os.Truncate(filepath.Join(dir, "model.bin"), MaxBytes/2))
	tree := unreadable{os.DirFS(dir).(fs.ReadDirFS), t}
	for name, budget := range map[string]*Budget{"512 MiB": {}, "100000 files": {files: MaxFiles - 2, bytes: -MaxBytes}} {
		for range 2 {
			_, err := List("a", "p/a", tree, budget)
			must(t, err)
		}
		_, err := List("c", "p/c", tree, budget)
		if !errors.Is(err, ErrTooLarge) || !strings.Contains(err.Error(), "p/c/model.bin") || !strings.Contains(err.Error(), name) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
