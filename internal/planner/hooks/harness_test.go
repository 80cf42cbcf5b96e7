package hooks

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sitedesk/sitedesk-account/internal/fleet"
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
	for _, name := range []string{"CLAUDE_CONFIG_DIR", "CODEX_HOME", "XDG_CONFIG_HOME", "PI_CODING_AGENT_DIR", "OPENCODE_PURE"} {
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
	r, _ := apply(t, dir, func(d *plan.Draft) Registration { return Install(d, o) })
	must(t, r.Err)
	return dir, dir + "/" + settingsFile
}

func overall(t *testing.T, dir string) Row {
	_, rows := apply(t, dir, Status)
	return Overall(rows)
}

func TestAChangedEntryIsNotEnforcedUntilRepaired(t *testing.T) {
	for name, edit := range map[string][2]string{
		"matcher narrowed": {"Write|Edit|", "Write|"},
		"fails open":       {" || exit 2", ""},
		"asynchronous":     {`"type"`, `"async": true, "type"`},
		"conditional":      {`"type"`, `"if": "Bash(git *)", "type"`},
		"another type":     {`"type": "command"`, `"type": "prompt"`},
		"event renamed":    {failureEvent, "Stop"},
		"another account":  {`/acme' ||`, `/other' ||`},
	} {
		t.Run(name, func(t *testing.T) {
			dir, settings := installed(t, "acme", Options{})
			put(t, settings, strings.Replace(read(t, settings), edit[0], edit[1], 1))
			if row := overall(t, dir); row.State == Enforced || row.Detail == "" {
				t.Errorf("before: %v", row)
			}
			for _, want := range []plan.Outcome{plan.Changed, plan.Unchanged} {
				if r, reg := apply(t, dir, Repair); r.Outcome != want || reg != (Registration{Enforced, true}) || !r.Guarded {
					t.Errorf("want %s, got %v, %v", want, r, reg)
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
		r, reg := apply(t, moved, Repair)
		must(t, r.Err)
		want := hookCall{program: program, account: moved}
		if program == "" {
			want.program = copyBeside(moved)
		}
		if got := read(t, moved+"/"+settingsFile); !strings.Contains(got, want.command(false)) || strings.Contains(got, "Ann") || reg.UsesCopy != (program == "") {
			t.Errorf("%v\n%s", reg, got)
		}
	}
}

func TestRepairLeavesAnotherPathToTheSameAccount(t *testing.T) {
	dir, _ := installed(t, "acme", Options{})
	alias := t.TempDir() + "/root"
	must(t, os.Symlink(filepath.Dir(dir), alias))
	if r, _ := apply(t, alias+"/acme", Repair); r.Outcome != plan.Unchanged {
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
		if r, reg := apply(t, dir, Repair); r.Outcome != plan.Unchanged || reg.State != want || len(r.Findings) != 1 || r.Findings[0].Kind != plan.GuardUnregistered {
			t.Errorf("%s: got %v, %v", content, r, reg)
		}
	}
}

func TestTrustIsSplicedIntoCodexsConfiguration(t *testing.T) {
	const key, table = "/h/hooks.json:pre_tool_use:0:0", `[hooks.state."/h/hooks.json:pre_tool_use:0:0"]`
	for before, want := range map[string]string{
		"":                    table + "\ntrusted_hash = \"new\"\n",
		"# mine\r\nmodel='x'": "# mine\r\nmodel='x'\r\n\r\n" + table + "\r\ntrusted_hash = \"new\"\r\n",

		table + "\ntrusted_hash = 'old' # mine\n": table + "\ntrusted_hash = 'new' # mine\n",
		table + "\nenabled = true\n[other]\n":     table + "\ntrusted_hash = \"new\"\nenabled = true\n[other]\n",

		"hooks = { state = {} }\n": "", "model = ": "",
	} {
		if got, err := withTrust(before, key, "new"); got != want || (err != nil) != (want == "") {
			t.Errorf("%q: got %q, %v", before, got, err)
		}
	}
}

func TestUserHooks(t *testing.T) {
	for _, h := range All() {
		t.Run(string(h), func(t *testing.T) {
			program := throwAwayHome(t) + `/it's "here"/sitedesk-account`
			put(t, program, "program")
			for _, want := range []plan.Outcome{plan.Changed, plan.Unchanged} {
				for _, r := range h.InstallForUser(t.Context(), program, Options{Trust: true}, fleet.Options{}) {
					if r.Outcome != want {
						t.Errorf("want %s, got %v", want, r)
					}
				}
			}
			if row := Overall(h.UserStatus()); row.State != Enforced || h.UserProgram(Options{}, "/copy") != program {
				t.Errorf("got %v", row)
			}
			must(t, os.Chmod(program, 0o644))
			if row := Overall(h.UserStatus()); row.State != NotInstalled || h.UserProgram(Options{}, "/copy") != "/copy" {
				t.Errorf("with a program that cannot start: got %v", row)
			}
		})
	}
}

func TestTheCopy(t *testing.T) {
	root, source := t.TempDir()+"/new/root", t.TempDir()+"/program"
	step := func(do func() (bool, error), changed bool, content string) {
		t.Helper()
		if got, err := do(); got != changed || err != nil || read(t, CopyIn(root)) != content {
			t.Errorf("got %v, %v, %q", got, err, read(t, CopyIn(root)))
		}
	}
	refresh := func() (bool, error) { return RefreshCopy(t.Context(), root, source, false) }
	restore := func() (bool, error) { return RestoreCopy(t.Context(), root, source, false) }
	if _, err := refresh(); err == nil {
		t.Error("a missing source was accepted")
	}
	put(t, source, "one")
	step(restore, true, "one")
	step(refresh, false, "one")
	put(t, source, "two")
	step(restore, false, "one")
	step(refresh, true, "two")
	must(t, os.Chmod(CopyIn(root), 0o644))
	step(restore, true, "two")
}

func FuzzCommand(f *testing.F) {
	f.Add("/a b/sitedesk-account", `/it's "x" \ $y`, true)
	f.Fuzz(func(t *testing.T, program, account string, after bool) {
		want := hookCall{program: "/" + program, account: "/" + account}
		if got, gotAfter, own := parseCommand(want.command(after)); got != want || gotAfter != after || !own {
			t.Fatalf("%s: got %q", want.command(after), got)
		}
	})
}
