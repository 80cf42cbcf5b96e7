package harness

import (
	"strings"
	"testing"

	"github.com/sitedesk/sitedesk-account/internal/harness/claude"
	"github.com/sitedesk/sitedesk-account/internal/harness/codex"
	"github.com/sitedesk/sitedesk-account/internal/harness/hookfile"
)

// e2e/harnesses holds the rules against the real programs. These check what an operator is told.
func TestADroppedFileIsNamedWithItsLineAndCause(t *testing.T) {
	handler := func(event, members string) string {
		return `{"hooks": {"` + event + `": [{"hooks": [` + "\n{" + members + `}]}]}}`
	}
	for _, c := range []struct {
		harness    Harness
		file, want string
	}{
		{Claude, "{\n\"cleanupPeriodDays\": 0}", "f:2: Claude Code ignores this file, hooks included, because cleanupPeriodDays is not a whole number from 1; correct it"},
		{Claude, `{"cleanupPeriodDays": 0, "cleanupPeriodDays": 30.0}`, ""},
		{Claude, `{"statusLine": {"command": "x"}}`, `statusLine has no "type"`},
		{Claude, `{"sandbox": {"network": {"allowedDomains": ["a", 1]}}}`, "sandbox.network.allowedDomains.1 is not a string"},
		{Claude, `{"disableWorkflows": null, "theme": 3}`, ""},
		{Claude, `{"permissions": {"hooks": {"PreToolUse": [{}]}}}`, "permissions.hooks.PreToolUse holds hooks outside"},
		{Claude, handler("PermissionRequest", `"type": "http", "url": "nowhere"`), "f:2: Claude Code ignores this file, hooks included, because hooks.PermissionRequest.0.hooks.0.url is not a URL"},
		{Claude, handler("PreToolUse", `"type": "command", "command": "x", "timeout": 0`), "timeout is not a number above 0"},
		{Claude, handler("Stop", `"type": "command"`), ""},
		{Claude, handler("BeforeTool", `"type": "command", "command": "x"`), ""},
		{Claude, `{"hooks": {"BeforeTool": {"hooks": [{}]}}}`, "hooks.BeforeTool.hooks holds hooks outside"},
		{Claude, `{"hooks": {"Mine": {"env": [{"hooks": [{}]}]}}}`, "hooks.Mine.env.0.hooks holds hooks outside"},
		{Claude, `{"BeforeTool": [{"hooks": [{}]}]}`, "BeforeTool.0.hooks holds hooks outside"},
		{Claude, `{"Stop": [{"hooks": [{}]}], "hooks": {"Stop": {"hooks": [{}]}, "Mine": {"Stop": {"hooks": [{}]}}}}`, ""},
		{Codex, handler("Stop", `"type": "command"`), `f:2: Codex ignores this file because hooks.Stop.0.hooks.0 has no "command"`},
		{Codex, handler("PreToolUse", `"type": "command", "command": "x", "timeout": 0`), ""},
		{Codex, handler("PreToolUse", `"type": "command", "command": "x", "timeout": 1.0`), "timeout is not a whole number"},
		{Codex, handler("Notification", `"type": "http"`), ""},
		{Codex, `{"hooks": {"Stop": [], "Stop": []}}`, "hooks.Stop is given twice"},
		{Codex, "\ufeff{}", "byte order mark"},
	} {
		drops, got := claude.Drops, ""
		if c.harness == Codex {
			drops = codex.Drops
		}
		if fault := drops(hookfile.ParseSettings("f", c.file)); fault != nil {
			got = fault.Error()
		}
		if !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%s, %s:\n got %q\nwant %q", c.harness, c.file, got, c.want)
		}
	}
}

func FuzzRulesTakeAnyFile(f *testing.F) {
	f.Add(`{"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "sitedesk-account guard $((1/0))"}]}]}}`)
	f.Fuzz(func(t *testing.T, raw string) {
		file, err := hookfile.Parse("f", raw)
		if err != nil {
			return
		}
		_, _ = claude.Drops(file), codex.Drops(file)
		cleaned, err := hookfile.Parse("f", claude.Dialect.RemoveUnwanted(file, true).Raw())
		if err != nil || len(cleaned.Entries) > len(claude.Dialect.Slots()) {
			t.Fatalf("%d entries are left of %q: %v", len(cleaned.Entries), raw, err)
		}
	})
}
