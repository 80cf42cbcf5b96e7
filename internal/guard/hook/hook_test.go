package hook

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/sitedesk/sitedesk-account/internal/guard"
)

func TestParse(t *testing.T) {
	for args, want := range map[string]Hook{
		"guard": {Harness: Claude},
		"guard bash-post --account a --harness=pi": {Pi, "a", true},
		"guard --account bash-post":                {Claude, "bash-post", false},
		// The rest is for the full command line.
		"": {}, "status": {}, "guard check x": {}, "guard --help": {}, "guard --account": {}, "guard --account a -h": {}, "guard bash-post bash-post": {},
	} {
		if got, ok := Parse(strings.Fields(args)); ok != (want != Hook{}) || ok && got != want {
			t.Errorf("%q: got %v, %v", args, got, ok)
		}
	}
}

// account is also the home, and denies "secrets" and "SCHEMA.md".
func account(t testing.TB) string {
	t.Helper()
	dir := t.TempDir()
	t.Setenv("HOME", dir)
	t.Setenv("TMPDIR", t.TempDir())
	t.Setenv(guard.AgentVariable, "")
	t.Setenv("CLAUDE_PROJECT_DIR", "")
	if err := os.WriteFile(dir+"/SCHEMA.md", []byte("```agent-denied-top-level\nsecrets\tno\nSCHEMA.md\tno\n```\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	return dir
}

const (
	denied = "account-machinery"
	bad    = "bad-input"
)

var calls = []struct{ harness, tool, input, want string }{
	{Claude, "Write", `{"file_path": "secrets/x"}`, denied},
	{Claude, "Edit", `{"file_path": "\u0073ecrets\/x"}`, denied},
	{Claude, "MultiEdit", `{"file_path": "x", "file_path": "~/secrets/x"}`, denied},
	{Claude, "NotebookEdit", `{"notebook_path": "secrets/x"}`, denied},
	{Claude, "Write", `{"content": "secrets/x", "file_path": "output/@secrets/x"}`, ""},
	{Claude, "Write", `{"file_path": " secrets/x"}`, "bad-name"},
	{Claude, "Write", `{"file_path": "\ufeff~/SCHEMA.md\n"}`, "bad-name"},
	{Pi, "write", `{"path": "@secrets/x"}`, denied},
	{Pi, "write", `{"path": "@/../SCHEMA.md"}`, denied},
	{Claude, "Read", `{"file_path": "secrets/x"}`, ""},
	{Claude, "Bash", `{"command": "rm SCHEMA.md"}`, denied},
	{Claude, "Bash", `{"command": "cat SCHEMA.md"}`, ""},
	{Claude, "Bash", `{"command": ""}`, ""},
	{Claude, "Monitor", `{"command": "tail -f x > SCHEMA.md"}`, denied},
	{Claude, "Monitor", `{"ws": {}}`, ""},
	{Claude, "Write", `{}`, bad},
	{Claude, "Write", `{"file_path": 7}`, bad},
	{Claude, "Write", `null`, bad},
	{Claude, "Write", `{`, bad},
	{Claude, "NotebookEdit", `{"file_path": "x"}`, bad},
	{Claude, "Bash", `{"command": ["ls"]}`, bad},
	{Claude, "", `{"file_path": "x"}`, bad},
	{Codex, "apply_patch", `{"command": "*** Add File: x\n*** Add File: secrets/x"}`, denied},
	{Codex, "apply_patch", `{"command": "*** Add File: ~/secrets/x"}`, "bad-name"},
	{Codex, "apply_patch", `{"command": "*** Add File: x\n+*** Add File: secrets/x"}`, ""},
	{Codex, "apply_patch", `{"command": "nonsense"}`, bad},
	{OpenCode, "edit", `{"filePath": "secrets/x"}`, denied},
	{OpenCode, "apply_patch", `{"patchText": "*** Delete File: SCHEMA.md"}`, denied},
	{OpenCode, "bash", `{"command": "rm ../SCHEMA.md", "workdir": "x"}`, denied},
	{OpenCode, "bash", `{"command": "rm SCHEMA.md", "workdir": "x"}`, ""},
	{Pi, "write", `{"path": "@~/secrets/x"}`, denied},
	{Pi, "write", `{"path": "@@secrets/x"}`, ""},
	{Pi, "edit", `{"path": "file://DIR/%73ecrets?x"}`, denied},
	{Pi, "edit", `{"path": "file://DIR/%7"}`, bad},
	{"cursor", "Write", `{"file_path": "x"}`, bad},
}

func envelopeOf(dir, tool, input string) string {
	cwd, _ := json.Marshal(dir)
	return `{"cwd": ` + string(cwd) + `, "tool_name": "` + tool + `", "tool_input": ` + strings.ReplaceAll(input, "DIR", dir) + `}`
}

func TestEachHarnesssCalls(t *testing.T) {
	dir := account(t)
	for _, c := range calls {
		got := Hook{Harness: c.harness}.respond(strings.NewReader(envelopeOf(dir, c.tool, c.input))).message
		if c.want == "" && got != "" || c.want != "" && !strings.Contains(got, " reason="+c.want+"\n") {
			t.Errorf("%s %s %s: got %q, want %q", c.harness, c.tool, c.input, got, c.want)
		}
	}
}

type brokenReader struct{}

func (brokenReader) Read([]byte) (int, error) { panic("broken") }

func TestAPanicBlocks(t *testing.T) {
	got := Hook{Harness: Claude}.respond(brokenReader{}).message
	if !strings.Contains(got, "reason=bad-input") || !strings.Contains(got, "internal error: broken") {
		t.Errorf("got %q", got)
	}
}

func TestClaudeKeepsItsAccountAfterACdOutOfIt(t *testing.T) {
	dir := account(t)
	t.Setenv("CLAUDE_PROJECT_DIR", dir)
	call := envelopeOf(t.TempDir(), "Bash", `{"command": "rm `+dir+`/SCHEMA.md"}`)
	if got := (Hook{Harness: Claude}).respond(strings.NewReader(call)).message; !strings.Contains(got, denied) {
		t.Errorf("got %q", got)
	}
}

func FuzzEnvelope(f *testing.F) {
	dir := account(f)
	for _, c := range calls {
		f.Add(c.harness, envelopeOf("", c.tool, c.input))
	}
	f.Fuzz(func(t *testing.T, harness, raw string) {
		got := Hook{Harness: harness, Account: dir}.respond(strings.NewReader(raw)).message
		if got != "" && (strings.Count(got, "\n") != 2 || !strings.Contains(got, "\nBlocked: ") || strings.Contains(got, "check this call: internal error")) {
			t.Fatalf("got %q", got)
		}
		if got == "" && strings.HasPrefix(raw, "{") && !strings.Contains(raw, "\x00") && !json.Valid([]byte(raw)) {
			t.Fatal("what is not JSON was allowed")
		}
	})
}
