package harness

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/sitedesk/sitedesk-account/internal/fleet"
	"github.com/sitedesk/sitedesk-account/internal/harness/claude"
	"github.com/sitedesk/sitedesk-account/internal/harness/hookfile"
	"github.com/sitedesk/sitedesk-account/internal/plan"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func put(t *testing.T, name, data string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(name), 0o755))
	must(t, os.WriteFile(name, []byte(data), 0o755))
}

func read(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(name)
	must(t, err)
	return string(data)
}

// throwAwayHome keeps a test from the settings of whoever runs it.
func throwAwayHome(t *testing.T) string {
	for _, name := range []string{"CLAUDE_CONFIG_DIR", "CODEX_HOME", "XDG_CONFIG_HOME", "PI_CODING_AGENT_DIR", "OPENCODE_PURE", "CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE", "CLAUDE_CODE_RESTRICTED", claude.ShellPrefix} {
		t.Setenv(name, "")
	}
	home := t.TempDir()
	t.Setenv("HOME", home)
	return home
}

func apply[T any](t *testing.T, dir string, planner fleet.Planner[T]) (plan.Result, T) {
	return fleet.One(t.Context(), dir, fleet.Options{}, planner)
}

// installed returns an account with hooks, and its settings file.
func installed(t *testing.T, name string, o Options) (dir, settings string) {
	t.Helper()
	throwAwayHome(t)
	dir = t.TempDir() + "/" + name
	put(t, dir+"/account.json", "{}")
	put(t, copyBeside(dir), "program")
	r, _ := apply(t, dir, func(d *plan.Draft) bool { return NewHost().Install(d, o) })
	must(t, r.Err)
	return dir, dir + "/" + claude.SettingsFile
}

func overall(t *testing.T, dir string) Row {
	_, rows := apply(t, dir, NewHost().Status)
	return Overall(rows)
}

func TestAChangedEntryIsNotEnforcedUntilRepaired(t *testing.T) {
	for name, edit := range map[string][2]string{
		"matcher narrowed": {`"*"`, `"Write|Bash"`},
		"timeout consents": {`"block"`, `"continue"`},
		"fails open":       {" || exit 2", ""},
		"asynchronous":     {`"type"`, `"async": true, "type"`},
		"conditional":      {`"type"`, `"if": "Bash(git *)", "type"`},
		"another type":     {`"type": "command"`, `"type": "prompt"`},
		"event renamed":    {hookfile.FailureEvent, "Stop"},
		"another account":  {`/acme' ||`, `/other' ||`},
	} {
		t.Run(name, func(t *testing.T) {
			dir, settings := installed(t, "acme", Options{})
			put(t, settings, strings.Replace(read(t, settings), edit[0], edit[1], 1))
			if row := overall(t, dir); row.State == Enforced || row.Detail == "" {
				t.Errorf("before: %v", row)
			}
			for _, want := range []plan.Outcome{plan.Changed, plan.Unchanged} {
				if r, usesCopy := apply(t, dir, NewHost().Repair); r.Outcome != want || !usesCopy || !r.Guarded {
					t.Errorf("want %s, got %v, %v", want, r, usesCopy)
				}
			}
			if row := overall(t, dir); row.State != Enforced {
				t.Errorf("after: %v", row)
			}
		})
	}
}

func TestRepairFollowsAMoveAndKeepsANamedProgram(t *testing.T) {
	named := t.TempDir() + "/my guard"
	put(t, named, "program")
	for _, program := range []string{"", named} {
		dir, _ := installed(t, `Ann's "shop" $x`, Options{GuardBin: program})
		moved := t.TempDir() + "/moved"
		must(t, os.Rename(dir, moved))
		put(t, copyBeside(moved), "program")
		r, usesCopy := apply(t, moved, NewHost().Repair)
		must(t, r.Err)
		want := hookfile.Call{Program: program, Account: moved}
		if program == "" {
			want.Program = copyBeside(moved)
		}
		if got := read(t, moved+"/"+claude.SettingsFile); !strings.Contains(got, want.Command(false)) || strings.Contains(got, "Ann") || usesCopy != (program == "") {
			t.Errorf("%v\n%s", usesCopy, got)
		}
	}
}

func TestRepairLeavesAnotherPathToTheSameAccount(t *testing.T) {
	dir, _ := installed(t, "acme", Options{})
	alias := t.TempDir() + "/root"
	must(t, os.Symlink(filepath.Dir(dir), alias))
	if r, _ := apply(t, alias+"/acme", NewHost().Repair); r.Outcome != plan.Unchanged {
		t.Errorf("got %v", r)
	}
}

func TestRepairRegistersNothing(t *testing.T) {
	dir, settings := installed(t, "acme", Options{})
	for content, want := range map[string]State{
		`{}`: NotInstalled,
		`{"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "/x/fs-schema-guard.sh"}]}]}}`:       Legacy,
		`{"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "echo sitedesk-account guard"}]}]}}`: NotInstalled,
	} {
		put(t, settings, content)
		if r, usesCopy := apply(t, dir, NewHost().Repair); r.Outcome != plan.Unchanged || overall(t, dir).State != want || len(r.Findings) != 1 || r.Findings[0].Kind != plan.GuardUnregistered {
			t.Errorf("%s: got %v, %v", content, r, usesCopy)
		}
	}
}

func TestOnlyASimpleCommandIsOurOwn(t *testing.T) {
	for command, want := range map[string]bool{
		`sitedesk-account guard`:                      true,
		`"$HOME/a b/sitedesk-account" guard # mine`:   true,
		`~/bin/sitedesk-account guard || exit 2`:      true,
		`sitedesk-account guard; notify`:              false,
		"sitedesk-account guard\nnotify":              false,
		`sitedesk-account guard > log`:                false,
		`sitedesk-account guard --account "$(where)"`: false,
		`sitedesk-account guard check x`:              false,
	} {
		if _, own := hookfile.ParseCommand(command); own != want {
			t.Errorf("%q: got %v", command, own)
		}
	}
}

func FuzzCommand(f *testing.F) {
	f.Add("/a b/sitedesk-account", `/it's "x" \ $y`, true)
	f.Fuzz(func(t *testing.T, program, account string, after bool) {
		want := hookfile.Call{Program: "/" + program, Account: "/" + account}
		if s := program + account; !utf8.ValidString(want.Command(after)) || strings.ContainsAny(s, "\x00\r") {
			t.Skip("no hook is written with such a path, or the shell's parser drops the byte")
		}
		if got, own := hookfile.ParseCommand(want.Command(after)); got != want || !own {
			t.Fatalf("%s: got %q", want.Command(after), got)
		}
	})
}
