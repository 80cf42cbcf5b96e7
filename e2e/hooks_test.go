package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
)

const claudeSettings = "/.claude/settings.json"

// throughHook runs an account's registered command as Claude Code does.
func (s *sandbox) throughHook(account, path string) outcome {
	s.t.Helper()
	var settings struct {
		Hooks struct {
			PreToolUse []struct{ Hooks []struct{ Command string } }
		}
	}
	must(s.t, json.Unmarshal([]byte(s.read(account+claudeSettings)), &settings))
	cmd := exec.Command("sh", "-c", settings.Hooks.PreToolUse[0].Hooks[0].Command)
	cmd.Env, cmd.Stdin = []string{}, strings.NewReader(toolCall("Write", "file_path", path))
	return capture(s.t, cmd)
}

func TestHooksFailClosedAndAreRepaired(t *testing.T) {
	s := newSandbox(t)
	account := `the "root" $HOME/Ann's café`
	guarded := func() {
		t.Helper()
		if allowed, blocked := s.throughHook(account, "output/x"), s.throughHook(account, "secrets/x"); allowed.code != 0 || !strings.Contains(blocked.stderr, "account-machinery") {
			t.Fatalf("%v\n%v", allowed, blocked)
		}
		if got := s.ok("hooks", "status", account, "--harness", "claude"); strings.Count(got.stdout, "\tenforced") != 3 {
			t.Fatal(got)
		}
	}
	s.ok("provision", account, "--no-sandbox")
	guarded()

	must(t, os.Remove(s.path(account, "../.sitedesk/sitedesk-account")))
	if got := s.throughHook(account, "output/x"); got.code != 2 {
		t.Errorf("with no program: %v", got)
	}
	if got := s.ok("hooks", "status", account); strings.Contains(got.stdout, "enforced") || !strings.Contains(got.stdout, ".sitedesk/sitedesk-account is missing") {
		t.Error(got)
	}
	s.ok("reconcile", account)
	guarded()

	must(t, os.Rename(s.path(account), s.path("accounts/moved")))
	account = "accounts/moved"
	if got := s.ok("hooks", "status", account); !strings.Contains(got.stdout, "the hook names another directory") {
		t.Error(got)
	}
	s.ok("reconcile", account)
	guarded()
}

func TestHooksInstallIntoRealSettings(t *testing.T) {
	s := newSandbox(t)
	for _, file := range corpus(t, "settings") {
		data, err := os.ReadFile(file)
		must(t, err)
		for form, before := range map[string]string{"as it is": string(data), "Windows": "\ufeff" + strings.ReplaceAll(strings.ReplaceAll(string(data), "\r", ""), "\n", "\r\n")} {
			t.Run(filepath.Base(file)+" "+form, func(t *testing.T) {
				s := &sandbox{t, s.dir}
				s.write(noFence+claudeSettings, before)
				if !json.Valid(data) {
					s.untouched(noFence, func() { s.expect(1, "hooks", "install", noFence) })
					return
				}
				s.ok("hooks", "install", noFence)
				after := s.read(noFence + claudeSettings)
				onlyHooksAdded(t, before, after)
				s.untouched("accounts", func() { s.ok("hooks", "install", noFence) })
				want := "\tenforced"
				if strings.Contains(before, `"defaultMode": "allowEdits"`) { // Claude Code knows no such mode, and drops the file
					want = "permissions.defaultMode is not"
				}
				if got := s.ok("hooks", "status", noFence, "--harness", "claude"); strings.Count(got.stdout, want) != 3 {
					t.Error(got)
				}
			})
		}
	}
}

func onlyHooksAdded(t *testing.T, before, after string) {
	t.Helper()
	rest := after
	for _, b := range []byte(before) {
		at := strings.IndexByte(rest, b)
		if at < 0 {
			t.Fatalf("bytes were lost or moved:\n%s", after)
		}
		rest = rest[at+1:]
	}
	if strings.Contains(before, "\r\n") && strings.Count(after, "\n") != strings.Count(after, "\r\n") {
		t.Error("the line ends are mixed")
	}
	_, second, _ := strings.Cut(before, "\n")
	if unit := second[:len(second)-len(strings.TrimLeft(second, " \t"))]; unit != "" && !strings.Contains(after, "\n"+strings.Repeat(unit, 4)+`"matcher": "*"`) {
		t.Errorf("the new entries are not indented by %q:\n%s", unit, after)
	}
	if was, is := othersEntries(t, before), othersEntries(t, after); !reflect.DeepEqual(was, is) {
		t.Errorf("other entries changed:\n%s", after)
	}
}

// othersEntries is a settings file, of any shape, less this tool's entries.
func othersEntries(t *testing.T, raw string) (settings map[string]any) {
	must(t, json.Unmarshal([]byte(strings.TrimPrefix(raw, "\ufeff")), &settings))
	events, _ := settings["hooks"].(map[string]any)
	delete(settings, "hooks")
	for event, groups := range events {
		list, _ := groups.([]any)
		if list = slices.DeleteFunc(list, func(g any) bool { return strings.Contains(fmt.Sprint(g), "sitedesk-account") }); len(list) > 0 {
			settings["hooks."+event] = list
		}
	}
	return settings
}
