package e2e

import (
	"encoding/json"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const sampleAccount = "stored/acme"

// openSample copies a root that the first release of a format wrote. The
// samples are never made again: every later release must open them as they are.
func openSample(t *testing.T, format string) *sandbox {
	s := newSandbox(t)
	must(t, os.CopyFS(s.path("stored"), os.DirFS("testdata/"+format)))
	// Git keeps no modes and no empty folders, and the copy has the umask's modes.
	for name := range s.contents("stored") {
		info, _ := os.Stat(s.path("stored", name))
		if strings.HasSuffix(name, "/"+storePath) {
			must(t, os.Chmod(s.path("stored", name), 0o600))
		} else if !info.IsDir() {
			must(t, os.Chmod(s.path("stored", name), 0o644))
		}
	}
	modes, _ := os.ReadFile(s.path("stored/modes.txt")) // Older samples have none.
	s.discard("stored/modes.txt")
	for line := range strings.Lines(string(modes)) {
		words := strings.SplitN(strings.TrimSpace(line), " ", 3)
		mode, err := strconv.ParseUint(words[1], 8, 32)
		must(t, err)
		if words[0] == "d" {
			must(t, os.MkdirAll(s.path("stored", words[2]), 0o700))
			mode |= 0o200 // so that the sandbox can be removed
		}
		must(t, os.Chmod(s.path("stored", words[2]), os.FileMode(mode)))
	}
	return s
}

func (s *sandbox) wantIn(got, want string) {
	s.t.Helper()
	if !strings.Contains(got, want) {
		s.t.Errorf("want %q in:\n%s", want, got)
	}
}

// undoEveryRun returns the commands that it took back, the latest first.
func (s *sandbox) undoEveryRun(account string, keepFirst int) string {
	s.t.Helper()
	var history struct {
		Accounts []struct {
			Runs []struct{ Run, Command string }
		}
	}
	must(s.t, json.Unmarshal([]byte(s.ok("history", account, "--json").stdout), &history))
	var commands []string
	for _, run := range slices.Backward(history.Accounts[0].Runs[keepFirst:]) {
		s.ok("undo", account, "--run", run.Run)
		commands = append(commands, run.Command)
	}
	return strings.Join(commands, ", ")
}

func TestFormat1StillOpens(t *testing.T) {
	s := openSample(t, "format1")
	s.wantIn(s.ok("status", sampleAccount).stderr, "op=conflict account=acme path=SCHEMA.md")
	s.wantIn(s.ok("settings", "list", "--account", sampleAccount, "--json").stdout, `"answer":"yes"`)
	s.ok("settings", "set", "--account", sampleAccount, "suggestions.unprompted", "false")
	s.ok("settings", "set", "--account", sampleAccount, "suggestions.unprompted", "true")
	s.ok("enable", sampleAccount, "planner")
	s.wantIn(s.read(sampleAccount, "agents/admin/AGENTS.md"), "- **specialists:planner**: Plans the caf\xe9 job,\n  and no other.\n")
	s.write("newer/templates/specialists/agents/planner.md", "Plan.\n")
	s.ok("upgrade", "stored", "--platform", "newer", "--prune")
	if got := s.contents(sampleAccount + "/specialists/agents"); len(got) != 2 || s.read(sampleAccount, "specialists/agents/planner.md") != "Plan.\n" {
		t.Errorf("the last-written templates did not show the specialists as unedited: %v", got)
	}

	s = openSample(t, "format1")
	if got := s.undoEveryRun(sampleAccount, 0); got != "undo, disable, settings set, disable, upgrade" {
		t.Errorf("the runs, latest first, are %s", got)
	}
	for _, name := range []string{"SCHEMA.md", "agents-disabled.json"} {
		if s.read(sampleAccount, name) != s.read(brokenStore, name) {
			t.Errorf("undoing every run did not restore %s", name)
		}
	}
}

func TestFormat1IsMigratedByTheFirstWriteOnly(t *testing.T) {
	const version = sampleAccount + "/" + stateFolder + "/state.json"
	s := openSample(t, "format1")
	s.ok("agents-md", sampleAccount)
	s.untouched("stored", func() {
		s.ok("agents-md", sampleAccount)
		s.ok("disable", sampleAccount, "planner")
		s.ok("disable", sampleAccount, "bookkeeper", "--dry-run")
		s.ok("status", sampleAccount)
	})
	s.wantIn(s.read(version), `"format":1`)
	records := s.contents(sampleAccount + "/" + historyFolder)

	// Any program will do for a guard's copy that knows only format 1.
	s.write("stored/.sitedesk/sitedesk-account", "#!/bin/sh\n")
	must(t, os.Chmod(s.path("stored/.sitedesk/sitedesk-account"), 0o755))
	s.wantIn(s.ok("disable", sampleAccount, "bookkeeper").stderr, "was replaced")
	s.wantIn(s.read(version), `"format":3`)
	if program, _ := os.ReadFile(binary); s.read("stored/.sitedesk/sitedesk-account") != string(program) {
		t.Error("the older copy is still there")
	}
	now := s.contents(sampleAccount + "/" + historyFolder)
	for name, was := range records {
		if now[name] != was {
			t.Errorf("the record %s was changed", name)
		}
	}

	// An upgrade also replaces format 1's record of the templates, and undo brings that back.
	s.ok("upgrade", "stored", "--platform", "platform")
	if got := s.undoEveryRun(sampleAccount, 0); got != "upgrade, disable, undo, disable, settings set, disable, upgrade" {
		t.Errorf("the runs, latest first, are %s", got)
	}
	if s.read(sampleAccount, "SCHEMA.md") != s.read(brokenStore, "SCHEMA.md") {
		t.Error("undoing the runs of both formats did not restore SCHEMA.md")
	}
}

func TestJobReplacesAGuardThatAnOlderReleasePutBack(t *testing.T) {
	const guardCopy = "r/.sitedesk/sitedesk-account"
	s := newSandbox(t)
	s.ok("provision", "r/acme")
	s.write(guardCopy, "#!/bin/sh\n# path\tgithub.com/sitedesk/sitedesk-account/cmd/sitedesk-account\n")
	must(t, os.Chmod(s.path(guardCopy), 0o755))

	// The copy is held against its digest, so it makes no difference whether the root has a release.
	must(t, os.Rename(s.path("r/.sitedesk/releases"), s.path("releases")))
	s.wantIn(s.expect(3, "reconcile", "--all", "r", "--check").stderr, "why=guard-program")
	must(t, os.Rename(s.path("releases"), s.path("r/.sitedesk/releases")))

	s.wantIn(s.ok("reconcile", "--all", "r").stderr, "op=update account=acme path=../.sitedesk/sitedesk-account")
	if program, _ := os.ReadFile(binary); s.read(guardCopy) != string(program) {
		t.Error("the older copy is still there")
	}
}

func TestFormat2StillOpens(t *testing.T) {
	const live = sampleAccount + "/specialists/agents/"
	s := openSample(t, "format2")
	status := s.ok("status", sampleAccount, "--json").stdout
	s.wantIn(status, `"version":"2.0.0"`)
	s.wantIn(status, `"releaseState":"held"`)
	s.wantIn(s.ok("conflicts", sampleAccount).stdout, "two lines")
	events := s.ok("audit", sampleAccount, "--json").stdout
	s.wantIn(events, `"subject":"planner","actor":"sam","uid":0,"why":"not in their plan"`)
	s.wantIn(events, `"kind":"blocked","path":"logs/x"`)
	s.ok("unhold", sampleAccount)
	s.ok("rollback", "stored")
	s.ok("enable", sampleAccount, "planner")
	s.wantIn(s.read(live, "planner.md"), "few lines")
	s.wantIn(s.read(live, "surveyor.md"), "few lines")
	s.wantIn(s.read(live, "surveyor.md"), "Ask at the caf\xe9 first.")

	s = openSample(t, "format2")
	if got := s.undoEveryRun(sampleAccount, 1); got != "hold, settings set, disable, upgrade" {
		t.Errorf("the runs, latest first, are %s", got)
	}
	s.wantIn(s.read(live, "planner.md"), "few lines")
	s.wantIn(s.read(live, "surveyor.md"), "Ask at the caf\xe9 first.")
	s.wantIn(s.ok("status", sampleAccount, "--json").stdout, `"version":"1.0.0"`)
}

func TestFormat3StillOpens(t *testing.T) {
	const live, kit = sampleAccount + "/specialists/agents/", sampleAccount + "/agents/kit/"
	s := openSample(t, "format3")
	status := s.ok("status", sampleAccount, "--json").stdout
	s.wantIn(status, `"version":"2.0.0"`)
	s.wantIn(status, `"releaseState":"held"`)
	s.wantIn(status, `"deleted":["specialists/agents/welder.md"]`)
	s.wantIn(s.ok("status", "stored/house", "--json").stdout, `"role":"house"`)
	s.wantIn(s.ok("status", "stored/killed", "--json").stdout, `"kind":"upgrade-unfinished"`)
	s.wantIn(s.ok("conflicts", sampleAccount).stdout, "two lines")
	events := s.ok("audit", sampleAccount, "--json").stdout
	s.wantIn(events, `"subject":"roofer","actor":"sam","uid":0,"why":"not in their plan"`)
	s.wantIn(events, `"kind":"blocked"`)
	s.ok("unhold", sampleAccount)
	s.ok("rollback", "stored")
	s.ok("enable", sampleAccount, "roofer")
	s.wantIn(s.read(live, "surveyor.md"), "Measure once.")
	s.wantIn(s.read(live, "surveyor.md"), "Ask at the caf\xe9 first.")
	s.wantIn(s.read("stored/killed/specialists/agents/planner.md"), "Plan the day.")
	s.wantIn(s.contents(kit)["run.sh"], "-rw-r--r--")

	s = openSample(t, "format3")
	if got := s.undoEveryRun(sampleAccount, 1); got != "hold, settings set, upgrade, disable" {
		t.Errorf("the runs, latest first, are %s", got)
	}
	s.wantIn(s.read(live, "roofer.md"), "Fixes roofs.")
	s.wantIn(s.read(live, "surveyor.md"), "Ask at the caf\xe9 first.")
	s.wantIn(s.read(kit, "logo.bin"), "old\x00")
	s.wantIn(s.ok("status", sampleAccount, "--json").stdout, `"version":"1.0.0"`)

	s.wantIn(s.ok("status", "stored/trial", "--json").stdout, `"suspended":true`)
	s.ok("profile", "set", "stored/trial", "--tier", "pro", "--value", "company=Oak")
	s.wantIn(s.read("stored/trial/specialists/agents/surveyor.md"), "Bring the long tape.")
	s.wantIn(s.read("stored/trial/agents/kit/company.txt"), "You work for Oak.")
}
