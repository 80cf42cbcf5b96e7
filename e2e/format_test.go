package e2e

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"
)

// testdata/format1 was written by the release that introduced format 1. It is
// never made again: every later release must open it as it is.
func TestFormat1StillOpens(t *testing.T) {
	const acme = "stored/acme"
	open := func() *sandbox {
		s := newSandbox(t)
		must(t, os.CopyFS(s.path("stored"), os.DirFS("testdata/format1")))
		for name := range s.contents(acme) { // git keeps no modes, and the copy has the umask's
			if info, _ := os.Stat(s.path(acme, name)); !info.IsDir() {
				must(t, os.Chmod(s.path(acme, name), 0o644))
			}
		}
		must(t, os.Chmod(s.path(acme, "agents-disabled.json"), 0o600))
		return s
	}
	holds := func(got, want string) {
		t.Helper()
		if !strings.Contains(got, want) {
			t.Errorf("want %q in:\n%s", want, got)
		}
	}

	s := open()
	holds(s.ok("status", acme).stderr, "op=conflict account=acme path=SCHEMA.md")
	holds(s.ok("settings", "list", "--account", acme, "--json").stdout, `"answer":"yes"`)
	s.ok("settings", "set", "--account", acme, "suggestions.unprompted", "false")
	s.ok("settings", "set", "--account", acme, "suggestions.unprompted", "true")
	s.ok("enable", acme, "planner")
	holds(s.read(acme, "agents/admin/AGENTS.md"), "- **specialists:planner**: Plans the caf\xe9 job,\n  and no other.\n")
	s.write("newer/templates/specialists/agents/planner.md", "Plan.\n")
	s.ok("upgrade", "stored", "--platform", "newer", "--prune")
	if got := s.contents(acme + "/specialists/agents"); len(got) != 2 || s.read(acme, "specialists/agents/planner.md") != "Plan.\n" {
		t.Errorf("the last-written templates did not show the specialists as unedited: %v", got)
	}

	s = open()
	var history struct {
		Accounts []struct {
			Runs []struct{ Run, Command string }
		}
	}
	must(t, json.Unmarshal([]byte(s.ok("history", acme, "--json").stdout), &history))
	var commands []string
	for _, run := range slices.Backward(history.Accounts[0].Runs) {
		s.ok("undo", acme, "--run", run.Run)
		commands = append(commands, run.Command)
	}
	if got := strings.Join(commands, ", "); got != "undo, disable, settings set, disable, upgrade" {
		t.Errorf("the runs, latest first, are %s", got)
	}
	for _, name := range []string{"SCHEMA.md", "agents-disabled.json"} {
		if s.read(acme, name) != s.read(brokenStore, name) {
			t.Errorf("undoing every run did not restore %s", name)
		}
	}
}
