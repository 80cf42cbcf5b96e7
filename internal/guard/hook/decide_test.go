package hook

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sitedesk/sitedesk-account/internal/access"
	"github.com/sitedesk/sitedesk-account/internal/guard"
	"github.com/sitedesk/sitedesk-account/internal/guard/sandbox"
	"github.com/sitedesk/sitedesk-account/internal/layout"
)

// A scene is the client acme beside bolt, and a user's home.
type scene struct {
	*testing.T
	top, acme string
}

func newScene(t *testing.T) scene {
	t.Helper()
	top := new(guard.Disk).Real(t.TempDir())
	s := scene{t, top, top + "/root/acme"}
	for _, name := range []string{"root/acme", "root/bolt"} {
		s.put(name+"/SCHEMA.md", "```agent-denied-top-level\nSCHEMA.md\tno\n```\n")
		s.put(name+"/account.json", "{}")
		s.put(name+"/output/old.txt", "")
	}
	s.put("root/acme/"+access.ClaimFile, access.Entry{Private: true}.Encode())
	s.put("home/.claude/settings.json", "{}")
	s.put("tmp/.keep", "")
	for name, value := range map[string]string{
		"HOME": top + "/home", "TMPDIR": top + "/tmp", guard.AgentVariable: "", "CLAUDE_PROJECT_DIR": "", "CLAUDE_CONFIG_DIR": "",
	} {
		t.Setenv(name, value)
	}
	return s
}

func (s scene) put(name, data string) {
	s.Helper()
	name = s.top + "/" + name
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		s.Fatal(err)
	}
	if err := os.WriteFile(name, []byte(data), 0o644); err != nil {
		s.Fatal(err)
	}
}

func call(tool, input string) string { return `"tool_name": "` + tool + `", "tool_input": ` + input }

const prompt = `"hook_event_name": "UserPromptSubmit", "prompt": "hello"`

// expect sends an envelope with these members, in which TOP stands for the scene's directory.
func (s scene) expect(h Hook, members string, want guard.Reason) {
	s.Helper()
	envelope := strings.ReplaceAll(`{"cwd": "TOP/root/acme", `+members+"}", "TOP", s.top)
	got := h.respond(strings.NewReader(envelope)).message
	if want == "" && got != "" || want != "" && !strings.Contains(got, " reason="+string(want)+"\n") {
		s.Errorf("%s %s: got %q, want %q", h.Harness, members, got, want)
	}
}

func TestReadToolsOfEachHarness(t *testing.T) {
	s := newScene(t)
	if err := os.Symlink("../../bolt", s.acme+"/output/bolt\u2019s"); err != nil {
		t.Fatal(err)
	}
	const other = guard.OtherAccount
	for _, c := range []struct {
		harness, tool, input string
		want                 guard.Reason
	}{
		{Claude, "Read", `{"file_path": "../bolt/SCHEMA.md"}`, other},
		{Claude, "Read", `{"file_path": " ~/../root/bolt/x"}`, other},
		{Claude, "Read", `{"file_path": "SCHEMA.md"}`, ""},
		{Claude, "Grep", `{"pattern": "../x"}`, ""},
		{Claude, "Grep", `{"pattern": "x", "path": "TOP"}`, other},
		{Claude, "Glob", `{"pattern": "**/*.md"}`, ""},
		{Claude, "Glob", `{"pattern": "TOP/root/acme/**", "path": "TOP"}`, ""},
		{Claude, "Glob", `{"pattern": "TOP/root/*/secrets/*"}`, other},
		{Claude, "Glob", `{"pattern": "../bolt/*"}`, other},
		{Claude, "Glob", `{"pattern": "{output,..}/*"}`, other},
		{Codex, "view_image", `{"path": "../bolt/x.png"}`, other},
		{OpenCode, "read", `{"filePath": "TOP/root"}`, other},
		{OpenCode, "grep", `{"pattern": "x", "path": ".."}`, other},
		{OpenCode, "glob", `{"pattern": "TOP/root/acme/**", "path": "TOP"}`, other},
		{Pi, "ls", `{}`, ""},
		{Pi, "ls", `{"path": ".."}`, other},
		{Pi, "find", `{"pattern": "*", "path": "@../bolt"}`, other},
		{Pi, "read", `{"path": "file://TOP/root/bolt/x"}`, other},
		{Pi, "read", `{"path": "output/bolt's/SCHEMA.md"}`, other},
	} {
		s.expect(Hook{Harness: c.harness, Account: s.acme}, call(c.tool, c.input), c.want)
	}
}

func TestPromptsAndSuspension(t *testing.T) {
	s := newScene(t)
	for _, harness := range []string{Claude, Codex, OpenCode, Pi} {
		s.expect(Hook{Harness: harness}, prompt, guard.NotIsolated)
		s.expect(Hook{Harness: harness}, call("mcp__mail__send", `{}`), "")
	}
	s.put("root/acme/"+access.ClaimFile, access.Entry{Suspended: true}.Encode())
	s.put("root/acme/account.json", `{"role": "house"}`)
	for _, harness := range []string{Claude, Codex, OpenCode, Pi} {
		s.expect(Hook{Harness: harness}, prompt, guard.Suspended)
		s.expect(Hook{Harness: harness}, call("mcp__mail__send", `{}`), guard.Suspended)
	}
	s.put("root/.sitedesk/access/acme/entry.json", "{")
	s.expect(Hook{Harness: Claude}, prompt, guard.BadInput)
}

func TestDispatchToolsOfEachHarness(t *testing.T) {
	s := newScene(t)
	s.put("root/acme/agents-disabled.json", `{"disabled": ["planner.md"]}`)
	for name, want := range map[string]guard.Reason{"specialists:planner": guard.DisabledSpecialist, "specialists:writer": ""} {
		s.expect(Hook{Harness: Claude}, call("Agent", `{"subagent_type": "`+name+`"}`), want)
		s.expect(Hook{Harness: OpenCode}, call("task", `{"subagent_type": "`+name+`"}`), want)
		s.expect(Hook{Harness: Codex}, call("spawn_agent", `{"agent_type": "`+name+`"}`), want)
		s.expect(Hook{Harness: Codex}, call("collaborationspawn_agent", `{"agent_type": "`+name+`"}`), want)
		s.expect(Hook{Harness: Claude}, `"agent_type": "`+name+`", `+call("WebFetch", `{}`), want)
	}
}

func TestCodexHoldsASpecialistToItsTools(t *testing.T) {
	s := newScene(t)
	bash := func(command string) string { return call("Bash", `{"command": "`+command+`"}`) }
	patch, mcp := call("apply_patch", `{"command": "*** Add File: output/x"}`), call("mcp__mail__send", `{}`)
	widen := call("apply_patch", `{"command": "*** Update File: specialists/agents/scout.md"}`)
	for front, uses := range map[string]struct{ may, mayNot []string }{
		"model: x":                     {may: []string{patch, mcp, bash("make")}},
		"tools: Bash, Edit, mcp__mail": {may: []string{patch, mcp, bash("make")}, mayNot: []string{widen, call("spawn_agent", `{}`)}},
		"tools: Bash(git:*), mcp__m":   {may: []string{call("update_plan", `{}`)}, mayNot: []string{patch, mcp, bash("git log")}},
		"disallowedTools: Write":       {may: []string{mcp, bash("make")}, mayNot: []string{patch}},
		"tools: Read":                  {may: []string{bash("cat x")}, mayNot: []string{bash("rg x"), bash("ls")}},
		"tools: Read, Grep, Glob": {
			may: []string{bash("ls output && cat 'a b' | head -3"), bash("rg -g '*.md' x"), bash("sed -n '1,$p' x")},
			mayNot: []string{
				patch, bash("touch output/x"), bash("cat x > output/y"), bash("cat $(touch x)"), bash("rg --pre=sh x"), bash("rg x *"),
				bash("sed -n 1p x -i"), bash("sed -n 'w y' x"), bash("X=1 cat x"), bash("ls; ./cat"), bash("cat <(sh x)"),
			},
		},
	} {
		s.put("root/acme/specialists/agents/scout.md", "---\n"+front+"\n---\n")
		for _, use := range uses.may {
			s.expect(Hook{Harness: Codex}, `"agent_type": "scout", `+use, "")
		}
		for _, use := range uses.mayNot {
			s.expect(Hook{Harness: Codex}, `"agent_type": "specialists:scout", `+use, guard.ToolNotGranted)
			s.expect(Hook{Harness: Codex}, use, "")
		}
	}
	s.expect(Hook{Harness: Codex}, `"agent_type": "specialists:dropped", `+bash("ls"), guard.ToolNotGranted)
	s.expect(Hook{Harness: Codex}, `"agent_type": "worker", `+bash("ls"), "")
}

func TestAClientsFileToolsWriteOnlyWhereItsShellMay(t *testing.T) {
	s := newScene(t)
	h := Hook{Harness: Claude, Account: s.acme}
	write := func(name string) string { return call("Write", `{"file_path": "`+name+`"}`) }
	const session = `"transcript_path": "TOP/home/.claude/projects/acme/1.jsonl", `
	either := func() {
		t.Helper()
		s.expect(h, write("~/.claude/CLAUDE.md"), sandbox.ReadOnly)
		s.expect(h, session+write("~/.claude/projects/acme/memory/MEMORY.md"), "")
		s.expect(h, session+write("~/.claude/projects/bolt/memory/MEMORY.md"), sandbox.ReadOnly)
		s.expect(h, `"permission_mode": "plan", `+write("~/.claude/plans/x.md"), "")
		s.expect(h, write("~/.claude/plans/x.md"), sandbox.ReadOnly)
	}
	either()
	s.expect(h, write("/opt/site/x"), "")
	s.expect(h, call("PowerShell", `{"command": "ls"}`), "")

	s.put("root/acme/"+sandbox.SwitchFile, "")
	either()
	s.expect(h, write("/opt/site/x"), sandbox.ReadOnly)
	s.expect(h, write("TOP/tmp/x"), sandbox.ReadOnly) // bolt's agents have the same temporary folder
	s.expect(h, call("Read", `{"file_path": "/proc/self/environ"}`), guard.AccountMachinery)
	s.put("root/acme/SCHEMA.md", "```agent-writable\n/opt/site/\tits web site\n```\n")
	s.expect(h, write("/opt/site/x"), "")
	if err := os.RemoveAll(s.top + "/root/bolt"); err != nil {
		t.Fatal(err)
	}
	s.expect(h, write("TOP/tmp/x"), "")
}

func TestSkillsThatAnAgentCanWriteAreNotInvoked(t *testing.T) {
	s := newScene(t)
	h := Hook{Harness: Claude}
	skill := func(name string) string { return call("Skill", `{"skill": "`+name+`"}`) }
	s.put("root/acme/projects/site/.claude/skills/deploy/SKILL.md", "")
	s.put("root/acme/.claude/skills/quote/SKILL.md", "")
	s.expect(h, skill("deploy"), "")
	s.put("root/acme/"+sandbox.SwitchFile, "")
	for name, want := range map[string]guard.Reason{
		"deploy": sandbox.Unconfined, "projects/site:deploy": sandbox.Unconfined, "quote": "", "billing:deploy": "",
	} {
		s.expect(h, skill(name), want)
	}

	const transcript = `"transcript_path": "TOP/home/1.jsonl", `
	s.put("home/1.jsonl", `{"attachment":{"type":"skill_listing","names":["quote","billing:send","gone"]},"type":"attachment"}`)
	s.put("home/1/subagents/a.jsonl", `{"attachment":{"type":"dynamic_skill","skillNames":["gone"]},"type":"attachment"}`)
	for name, want := range map[string]guard.Reason{"/gone": sandbox.Unconfined, "unlisted": sandbox.Unconfined, "quote": "", "send": ""} {
		s.expect(h, transcript+skill(name), want)
	}
	s.put("root/acme/"+access.ClaimFile, "")
	s.expect(h, transcript+`"hook_event_name": "UserPromptSubmit", "prompt": "/gone now"`, sandbox.Unconfined)
	s.expect(h, transcript+`"hook_event_name": "UserPromptSubmit", "prompt": "/compact"`, "")
}

func TestAGuardThatIsRegisteredTwiceRecordsOnce(t *testing.T) {
	s := newScene(t)
	for _, id := range []string{"1", "2", "2"} {
		for _, account := range []string{"", s.acme} {
			members := `"session_id": "s", "tool_use_id": "` + id + `", ` + call("Write", `{"file_path": "SCHEMA.md"}`)
			s.expect(Hook{Harness: Claude, Account: account}, members, guard.AccountMachinery)
		}
	}
	events, err := os.ReadFile(s.acme + "/" + layout.StateDir + "/audit-agent.jsonl")
	if got := strings.Count(string(events), "\n"); got != 3 {
		t.Errorf("got %d events for three calls (%v)", got, err)
	}
}
