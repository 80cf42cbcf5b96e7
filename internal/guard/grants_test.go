package guard

import (
	"strings"
	"testing"
)

func TestAgentWritableOpensPaths(t *testing.T) {
	w := newWorld(t)
	w.write("client/SCHEMA.md", fullSchema+fence("agent-writable",
		".claude/agent-memory/\tmemory", "./board.json\tshared", "vendor/cache  two spaces for a TAB", "/var/x\tsandbox", "~/secrets\tsandbox"))
	w.write("client/.claude/agent-memory/keep", "")
	w.link("client/.claude/agent-memory/up", "..")
	w.files(w.in("client"), cases{
		".claude/agent-memory/a/MEMORY.md": allowed, "board.json": allowed, "vendor/cache/x": allowed,
		".claude/agent-memory/ x": BadName, ".claude/agent-memory-2/x": AccountMachinery, ".claude/agent-memory/../settings.json": AccountMachinery,
		".claude/agent-memory/up/settings.json": AccountMachinery, "vendor/x": TopLevel, "var/x": TopLevel, "secrets/x": AccountMachinery,
	})
	w.commands(w.in("client"), cases{
		"mkdir -p .claude/agent-memory/a && echo > .claude/agent-memory/a/b": allowed, "rm -r .claude/agent-memory": allowed,
		"rm -r .claude": AccountMachinery,
	})
	w.files(w.in("house"), cases{"../client/.claude/agent-memory/x": allowed})
	w.files(w.in("other"), cases{"../client/.claude/agent-memory/x": OtherAccount})

	w.must(w.guard(w.in("client")).Snapshot("id"))
	w.write("client/vendor/cache/x", "")
	if got := w.strays("id"); got != "" {
		t.Errorf("the folder of a grant is reported: %s", got)
	}
}

func TestAgentWritableNeverOpensWhatRunsUnconfined(t *testing.T) {
	w := newWorld(t)
	for row, path := range map[string]string{
		".": "SCHEMA.md", "output/..": ".git/config", "SCHEMA.md": "", "account.json": "", "agents-disabled.json": "", ".git": "", ".git/hooks": ".git/hooks/x",
		".claude": ".claude/x", ".claude/settings.json": "", ".claude/Settings.local.json": "", ".claude/agent-settings.yml": "",
		".claude/settings-classes.md": "", ".claude/sitedesk/history": "", ".claude/sitedesk-bash": "", ".claude/hooks": "", ".claude/agents/a.md": "",
		".claude/agent-memory/../skills": ".claude/skills/x", ".mcp.json": "", ".codex": "", ".opencode/plugins": "", "opencode.json": "", ".pi": "", ".worktreeinclude": "",
	} {
		if path == "" {
			path = row
		}
		w.write("client/SCHEMA.md", fullSchema+fence("agent-writable", row+"\twhy"))
		if d := w.file(w.in("client"), path); !d.Blocked() || !strings.Contains(d.Rule, "does not count") {
			t.Errorf("%s opens %s, or is passed over in silence: %+v", row, path, d)
		}
	}
}
