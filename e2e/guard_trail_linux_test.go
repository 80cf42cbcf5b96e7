package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/sitedesk/sitedesk-account/internal/guard/hook"
	"github.com/sitedesk/sitedesk-account/internal/testenv"
	"github.com/sitedesk/sitedesk-account/internal/trail"
)

const (
	guardedAccount = "root/acme"
	guardedState   = guardedAccount + "/.claude/sitedesk"
)

func newGuarded(t *testing.T) *sandbox {
	s := newSandbox(t)
	s.ok("provision", guardedAccount, "--no-sandbox")
	must(t, os.Mkdir(s.path("root/.tmp"), 0o755))
	return s
}

func identifiedCall(id, tool, key, value string) string {
	return fmt.Sprintf(`{"session_id": "talk", "tool_use_id": %q, %s`, id, toolCall(tool, key, value)[1:])
}

// hook runs the guard of the guarded account.
func (s *sandbox) hook(envelope string, args ...string) outcome {
	cmd := s.command(append([]string{"guard", "--account", guardedAccount}, args...)...)
	cmd.Stdin, cmd.Env = strings.NewReader(envelope), append(cmd.Env, "TMPDIR="+s.path("root/.tmp"))
	return capture(s.t, cmd)
}

// audited returns the guarded account's events, and insists that none is damaged.
func (s *sandbox) audited(args ...string) []trail.Event {
	s.t.Helper()
	var document struct {
		Events   []trail.Event
		Warnings []string
	}
	must(s.t, json.Unmarshal([]byte(s.ok(append([]string{"audit", guardedAccount, "--json"}, args...)...).stdout), &document))
	if len(document.Warnings) > 0 {
		s.t.Errorf("the trail is damaged: %q", document.Warnings)
	}
	return document.Events
}

func TestGuardRecordsBlocksStraysAndFailures(t *testing.T) {
	t.Parallel()
	s := newGuarded(t)
	s.hook(identifiedCall("1", "Write", "file_path", "output/x"))
	s.hook(identifiedCall("2", "write", "path", "SCHEMA.md"), "--harness", "pi")
	s.hook(identifiedCall("3", "Bash", "command", "./build.sh"))
	s.write(guardedAccount+"/junk", "")
	s.hook(identifiedCall("3", "Bash", "command", "./build.sh"), "bash-post")
	s.hook(identifiedCall("4", "Write", "content", "no path"))
	s.hook("not JSON")
	lines := strings.Split(s.read(guardedAccount, "SCHEMA.md"), "\n")
	var got []string
	for _, e := range s.audited()[1:] { // the first is the provision
		rule, _, _ := strings.Cut(append([]string{""}, lines...)[e.Line], "\t")
		got = append(got, strings.Join([]string{string(e.Kind), e.Path, e.Reason, rule, e.Harness, e.Tool, e.Session, e.Call}, "|"))
	}
	want := []string{
		"blocked|SCHEMA.md|account-machinery|SCHEMA.md|pi|write|talk|2",
		"stray|junk|top-level|```allowed-top-level|claude|Bash|talk|3",
		"error|-|bad-input||claude|Write|talk|4",
		"error|-|bad-input||claude|||",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
	if ran, _ := filepath.Glob(s.path(guardedState, "guard-ran-*")); len(ran) != 2 {
		t.Errorf("want a note for claude and one for pi, got %q", ran)
	}
}

func TestGuardLeavesNothingInAProjectThatMerelyHasASchemaFile(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	s.write("project/SCHEMA.md", "# Tables\n")
	cmd := s.command("guard")
	cmd.Dir, cmd.Stdin = s.path("project"), strings.NewReader(toolCall("Write", "file_path", "x"))
	if got := capture(t, cmd); got != (outcome{}) {
		t.Error(got)
	}
	if entries, _ := os.ReadDir(s.path("project")); len(entries) != 1 {
		t.Errorf("the project now holds %v", entries)
	}
}

func TestAFloodOfBlocksPushesNoOperatorsEventOut(t *testing.T) {
	testenv.Long(t)
	t.Parallel()
	s := newGuarded(t)
	s.ok("disable", guardedAccount, "writer", "--actor", "ann", "--why", "ticket 42")
	const blocks = 10_000
	for i := range blocks {
		call := identifiedCall(fmt.Sprint(i), "Write", "file_path", "secrets/x.env")
		var code int
		if i%100 == 99 {
			code = s.hook(call).code
			s.ok("settings", "set", "--account", guardedAccount, "replies.language", []string{"de", "fr"}[i/100%2])
		} else { // the same code, without the time to start a process
			code = hook.Hook{Harness: hook.Claude, Account: s.path(guardedAccount)}.Run(strings.NewReader(call), io.Discard, io.Discard)
		}
		if code != hook.Blocked {
			t.Fatalf("call %d: exit %d", i, code)
		}
	}
	files, _ := filepath.Glob(s.path(guardedState, "audit-agent*"))
	for _, file := range files {
		if info, err := os.Stat(file); err != nil || info.Size() > trail.MaxFileSize || len(files) != 2 {
			t.Errorf("%s is past its bound, or one of too many: %q, %v", file, files, err)
		}
	}
	if kept := s.audited("--kind", "blocked"); len(kept) >= blocks || kept[len(kept)-1].Call != fmt.Sprint(blocks-1) {
		t.Errorf("want only the newest blocks, got %d", len(kept))
	}
	shown := s.ok("audit", guardedAccount, "--kind", "change").stdout
	if !slices.ContainsFunc(strings.Split(shown, "\n"), func(row string) bool {
		return strings.Contains(row, "disable") && strings.Contains(row, "writer") && strings.Contains(row, "ann") && strings.Contains(row, "ticket 42")
	}) {
		t.Errorf("audit does not say who disabled writer, and why:\n%.1000s", shown)
	}
}

func TestGuardsAtOnceLoseAndTearNoEvent(t *testing.T) {
	t.Parallel()
	s := newGuarded(t)
	// Without a state directory, the first calls also race to make it.
	must(t, os.RemoveAll(s.path(guardedState)))
	const guards, each = 24, 8
	name := func(id string) string { return "secrets/" + strings.Repeat(id+"/", 100) + "x" }
	var all sync.WaitGroup
	for g := range guards {
		all.Go(func() {
			for i := range each {
				id := fmt.Sprint(g, "-", i)
				if got := s.hook(identifiedCall(id, "Write", "file_path", name(id))); got.code != 2 || strings.Contains(got.stderr, "Warning") {
					t.Error(got)
				}
			}
		})
	}
	all.Wait()
	seen := map[string]bool{}
	for _, e := range s.audited() {
		if seen[e.Call] || e.Path != name(e.Call) {
			t.Errorf("doubled or torn: %+v", e)
		}
		seen[e.Call] = true
	}
	if len(seen) != guards*each {
		t.Errorf("got %d events, want %d", len(seen), guards*each)
	}
}

func TestAHostilePathStaysOneValueInTheTrail(t *testing.T) {
	t.Parallel()
	s := newGuarded(t)
	const name = "output/a\n{\"time\":\"x\"}\t\x1b[2J\u009bb"
	s.hook(toolCall("Write", "file_path", name))
	if events := s.audited("--kind", "blocked"); len(events) != 1 || events[0].Path != name {
		t.Errorf("got %+v", events)
	}
	if file := s.read(guardedState, "audit-agent.jsonl"); strings.Count(file, "\n") != 1 || strings.Contains(file, "\x1b") {
		t.Errorf("the file holds %q", file)
	}
	for _, args := range [][]string{{"--kind", "blocked"}, {"--summary"}} {
		args = append([]string{"audit", guardedAccount}, args...)
		for _, shown := range []string{s.ok(args...).stdout, s.onTerminal("NO_COLOR=1", args...)} {
			if !strings.Contains(shown, `output/a\n{`) || strings.Contains(shown, "\x1b[2J") || strings.Contains(shown, "\u009b") {
				t.Errorf("%s shows %q", args, shown)
			}
		}
	}
}

func TestACredentialInABlockedCallIsNowhereOnDisk(t *testing.T) {
	t.Parallel()
	s := newGuarded(t)
	const credential = "sk-live-4f9a"
	for _, command := range []string{
		"echo KEY > account.json", "cat > .claude/x <<E\nKEY\nE", "sed -i s/a/KEY/ SCHEMA.md", `cd .claude && yq -i '.token = "KEY"' settings.json`,
		"cd .claude && curl -u me:KEY --oauth2-bearer KEY -O https://me:KEY@example.org/f?t=KEY",
		"cd .claude && wget --password KEY --ftp-password x/KEY https://example.org/f", "cd .claude && curl -O --pass a/KEY https://example.org/f",
		"sitedesk-account KEY", "sitedesk-account settings apply --why KEY f", "echo KEY " + strings.Repeat("$(", 50_000),
	} {
		if got := s.hook(toolCall("Bash", "command", strings.ReplaceAll(command, "KEY", credential))); got.code != 2 {
			t.Errorf("%.50s: %v", command, got)
		}
	}
	s.hook(`{"tool_name": "Write", "tool_input": {"file_path": "secrets/x", "content": "` + credential + `"}}`)
	s.hook(`{"tool_name": "Bash", "tool_input": ` + credential)
	s.hook(toolCall("Bash", "command", "echo "+credential+" > secrets/x")) // allowed, and never run
	if n := len(s.audited()); n != 13 {
		t.Errorf("got %d events", n)
	}
	must(t, filepath.WalkDir(s.dir, func(path string, _ fs.DirEntry, err error) error {
		if data, _ := os.ReadFile(path); strings.Contains(path+string(data), credential) {
			t.Errorf("%s holds the credential:\n%s", path, data)
		}
		return err
	}))
}

// keepsItsVerdicts expects an allowed write, an allowed command, and a block with a warning.
func (s *sandbox) keepsItsVerdicts() {
	s.t.Helper()
	for _, call := range []string{toolCall("Write", "file_path", "output/x"), toolCall("Bash", "command", "rm tmp/big")} {
		if got := s.hook(call); got.code != 0 {
			s.t.Errorf("%s: %v", call, got)
		}
	}
	got := s.hook(toolCall("Write", "file_path", "secrets/x"))
	if got.code != 2 || !strings.HasPrefix(got.stderr, "[fs-guard] blocked path=secrets/x reason=account-machinery\nBlocked: ") || !strings.Contains(got.stderr, "\nWarning: ") {
		s.t.Error(got)
	}
}

func TestADamagedTrailChangesNoVerdict(t *testing.T) {
	t.Parallel()
	for name, damage := range map[string]func(file string) error{
		"folder": func(f string) error { return os.Mkdir(f, 0o755) },
		"FIFO":   func(f string) error { return unix.Mkfifo(f, 0o644) },
		"link":   func(f string) error { return os.Symlink("../../account.json", f) },
	} {
		t.Run(name, func(t *testing.T) {
			s := newGuarded(t)
			before := s.read(guardedAccount, "account.json")
			must(t, damage(s.path(guardedState, "audit-agent.jsonl")))
			must(t, damage(s.path(guardedState, "guard-ran-claude")))
			s.keepsItsVerdicts()
			if s.read(guardedAccount, "account.json") != before {
				t.Error("the guard wrote through the link")
			}
		})
	}
}

func TestAFullDiskChangesNoVerdict(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	ownMounts(t)
	must(t, os.Mkdir(s.path("root"), 0o755))
	must(t, unix.Mount("tmpfs", s.path("root"), "tmpfs", 0, "size=64m"))
	defer func() { must(t, unix.Unmount(s.path("root"), unix.MNT_DETACH)) }()
	s.ok("provision", guardedAccount, "--no-sandbox")
	// Every place for a snapshot is on the full disk too.
	must(t, os.Mkdir(s.path("root/.tmp"), 0o755))
	for _, tmp := range []string{"/tmp", "/var/tmp"} {
		private := fmt.Sprint(tmp, "/sitedesk-guard-", os.Geteuid())
		must(t, os.MkdirAll(private, 0o700))
		must(t, os.MkdirAll(s.path("root/.private"), 0o700))
		must(t, unix.Mount(s.path("root/.private"), private, "", unix.MS_BIND, ""))
	}
	if os.WriteFile(s.path("root/.filler"), make([]byte, 64<<20), 0o600) == nil {
		t.Fatal("the disk is not full")
	}
	s.keepsItsVerdicts()
}
