package e2e

import (
	"os"
	"strings"
	"testing"
)

func TestAnAccountWithAUserOfItsOwnNeedsNoRun(t *testing.T) {
	t.Parallel()
	if os.Geteuid() != 0 {
		t.Skip("not root")
	}
	c := newConfined(t, "/var/tmp", 0)
	c.giveToTenant(acme)
	c.user = tenantID
	expect := func(when string, refused bool) {
		t.Helper()
		got := c.hook(acme, map[string]any{"hook_event_name": "UserPromptSubmit", "prompt": "hello"})
		if (got.code == 2) != refused || strings.Contains(got.stderr, "reason=not-isolated") != refused || got.stdout != "" {
			t.Errorf("%s: %v", when, got)
		}
	}
	must(t, os.Chmod(c.path(house), 0o700))
	expect("beside closed accounts", false)

	must(t, os.Chmod(c.path(other), 0o711))
	for _, name := range []string{"SCHEMA.md", "account.json"} {
		must(t, os.Chmod(c.path(other, name), 0o600))
	}
	expect("beside one that leaves a way to public/", false)

	must(t, os.Chmod(c.path(other, "account.json"), 0o644))
	expect("beside one whose files it can read", true)
}

func TestWhatALinkedAgentsFolderLeadsToIsClosed(t *testing.T) {
	t.Parallel()
	c := newConfined(t, "/var/tmp", 0)
	c.ok("hooks", "install", acme, "--sandbox")
	const script = "echo x >> specialists/agents/new.md"
	c.works(acme, script)
	must(t, os.Symlink("../specialists/agents", c.path(acme, ".claude/agents")))
	c.refused(acme, script)
	c.works(acme, "echo x > output/x")
	if got := c.hook(acme, toolUse("Write", map[string]string{"file_path": "specialists/agents/new.md"})); got.code != 2 {
		t.Errorf("a file tool: %v", got)
	}
}

func TestPowerShellIsBlockedWithTheSandboxOn(t *testing.T) {
	t.Parallel()
	c := newConfined(t, "/var/tmp", 0)
	c.ok("hooks", "install", acme, "--sandbox")
	c.env = []string{"CLAUDE_CODE_SHELL=" + c.path(acme, shellFile)}
	for tool, want := range map[string]int{"Bash": 0, "PowerShell": 2} {
		if got := c.hook(acme, toolUse(tool, map[string]string{"command": "ls"})); got.code != want {
			t.Errorf("%s: %v", tool, got)
		}
	}
	const settings = acme + "/.claude/settings.json"
	c.swap(settings, `"env": {`, `"env": {"CLAUDE_CODE_USE_POWERSHELL_TOOL": "1",`)
	c.expectState(acme, "claude", "the guard blocks the PowerShell tool")
	c.swap(settings, `"*"`, `"Write|Edit|MultiEdit|NotebookEdit|Bash|Monitor|Read|Grep|Glob"`)
	c.expectState(acme, "claude", "the PowerShell tool runs outside it")
}
