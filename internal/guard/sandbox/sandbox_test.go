package sandbox

import (
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/sitedesk/sitedesk-account/internal/format/jsonedit"
)

func TestShellScriptKeepsAnyPath(t *testing.T) {
	awkward := rapid.StringOfN(rapid.RuneFrom([]rune("ab /'\"$`\\\n*~{},#é")), 1, 20, -1)
	rapid.Check(t, func(t *rapid.T) {
		want := Shell{Program: "/" + awkward.Draw(t, "program"), Account: "/" + awkward.Draw(t, "account")}
		if rapid.Bool().Draw(t, "replaces") {
			want.Replaces = jsonedit.Marshal(awkward.Draw(t, "setting"))
		}
		if got, intact := ParseShell(want.String()); !intact || got != want {
			t.Fatalf("got %+v, intact %v, from\n%s", got, intact, want)
		}
		if _, intact := ParseShell(want.String() + "bash\n"); intact {
			t.Fatal("a longer script counts as intact")
		}
	})
}

func TestComplaints(t *testing.T) {
	for line, want := range map[string][]string{
		`rsync: [receiver] mkstemp "/a/.x.Ab12" failed: Permission denied (13)`:                       {"/a/.x.Ab12"},
		`fatal: Unable to create '/a/Ann's shop/.git/index.lock': Permission denied`:                  {"/a/Ann's shop/.git/index.lock"},
		`go: could not create module cache: mkdir /home/a/go: permission denied`:                      {"/home/a/go"},
		`npm error Error: EACCES: permission denied, mkdir '/a/node_modules'`:                         {"/a/node_modules"},
		`mv: cannot move 'tmp/a' to 'b': Read-only file system`:                                       {"b", "tmp/a"},
		`./build.sh: line 3: build log: Permission denied`:                                            {"build log"},
		`sed: couldn't open temporary file ./sedAb12: Permission denied`:                              {"."},
		"failed to create directory `/a/db`\n\nCaused by:\n  Permission denied (os error 13)":         {"/a/db"},
		"Error: no\n\nCaused by:\n    0: failed to open /a/b\n    1: Permission denied (os error 13)": {"/a/b"},
		"wrote `/a/db`\nPermission denied (os error 13)":                                              nil,
		`Permission denied, please try again.`:                                                        nil,
		`Permission denied`:                                                                           nil,
		`ping: socket: Permission denied`:                                                             nil,
		`error: GET https://example.com/a: permission denied`:                                         nil,
		`ERROR:  permission denied for table "users"`:                                                 nil,
		`remote: Permission denied to user 'ann'`:                                                     nil,
	} {
		var got []string
		for _, c := range findComplaints(line+"\n", "make") {
			got = append(got, c.paths...)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: want %q, got %q", line, want, got)
		}
	}
}

func FuzzComplaints(f *testing.F) {
	f.Add("mv: cannot move ‘a’ to 'b': Permission denied", "cd a && git -C b add .")
	f.Fuzz(func(t *testing.T, output, command string) {
		for _, c := range findComplaints(output, command) {
			if i := slices.IndexFunc(c.paths, func(name string) bool { return !strings.Contains(output, name) }); i >= 0 {
				t.Fatalf("the output does not name %q", c.paths[i])
			}
		}
		workingDirs(command, "/nonexistent", "/home")
	})
}

func TestCodexGoesByItsLatestTurn(t *testing.T) {
	scope, transcript := Scope{Account: t.TempDir()}, t.TempDir()+"/rollout.jsonl"
	t.Setenv(codexVariable, scope.codexID())
	turn := func(profile, approval string) string {
		return `{"type":"turn_context","payload":{"approval_policy":"` + approval + `","active_permission_profile":{"id":"` + profile + `"}}}` + "\n"
	}
	good := turn(codexProfile, "never")
	// What a command prints is a string there, however much it looks like a turn.
	output := strings.Repeat(jsonedit.Marshal(good)+"\n", 20000)
	for i, tc := range []struct {
		text     string
		confined bool
	}{
		{turn(":workspace", "never") + good + output, true},
		{good + turn(":workspace", "never") + output, false},
		{turn(codexProfile, "on-request"), false},
	} {
		if err := os.WriteFile(transcript, []byte(tc.text), 0o600); err != nil {
			t.Fatal(err)
		}
		if fault := scope.codexFault(transcript); (fault == "") != tc.confined {
			t.Errorf("case %d: got %q", i, fault)
		}
	}
	if fault := (Scope{Account: t.TempDir()}).codexFault(""); fault == "" {
		t.Error("a profile that was made for another account passes")
	}
}

func TestClaudeThatOnceHadAnotherShellStaysBlocked(t *testing.T) {
	if _, _, ok := processStart(os.Getpid()); !ok {
		t.Skip("the sandbox is for Linux")
	}
	scope := Scope{Account: t.TempDir()}
	file, earlier := scope.Account+"/"+ShellFile, time.Now().Add(-24*time.Hour)
	for _, err := range []error{
		os.Mkdir(scope.Account+"/.claude", 0o755),
		os.WriteFile(file, []byte(Shell{Program: "/bin/true", Account: scope.Account}.String()), 0o755),
		os.Chtimes(file, earlier, earlier),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("TMPDIR", t.TempDir())
	t.Setenv("CLAUDE_PID", strconv.Itoa(os.Getpid()))
	for i, step := range [][2]string{{file, ""}, {"/bin/bash", "replaced"}, {file, "started again"}} {
		t.Setenv("CLAUDE_CODE_SHELL", step[0])
		if fault := scope.claudeFault(); !strings.Contains(fault, step[1]) || (fault == "") != (step[1] == "") {
			t.Errorf("step %d: want %q, got %q", i, step[1], fault)
		}
	}
}
