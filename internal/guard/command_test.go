package guard

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestCommands(t *testing.T) {
	w := newWorld(t)
	w.write("client/.git/HEAD", "")
	w.commands(w.in("client"), cases{
		"echo x >> SCHEMA.md": AccountMachinery, "cd output && sed -i s/a/b/ ../account.json": AccountMachinery,
		"mv .git output/": AccountMachinery, "cp /x/SCHEMA.md .": AccountMachinery, `touch ".claude/$X"`: AccountMachinery,
		"rm -rf .": AccountMachinery, "rm -rf ..": AccountMachinery, "rm -f *.md": AccountMachinery, "chmod -R 777 .": AccountMachinery,
		"echo > secrets/../SCHEMA.md": AccountMachinery,

		"echo token > secrets/x.env": allowed, "chmod 600 secrets/*": allowed, "cp SCHEMA.md output/": allowed, "cat SCHEMA.md > output/x": allowed,
		"git add SCHEMA.md && git commit": allowed, "mkdir -p .git": allowed, "cd output && rm -rf * .git SCHEMA.md": allowed,
		"touch stray projects/a/b/c": allowed, `rm -rf "./$X"`: allowed, "cp -r /x/y .": allowed,

		"echo {} > board.json": DeclaredFile, "sed -i s/a/b/ board.json": DeclaredFile, "rm board.json": DeclaredFile, "cat board.json": allowed,
		"rm agents-disabled.json": TopLevel, "rm .worktreeinclude": AccountMachinery, "touch unlisted": AccountMachinery,

		"git clean -fdx specialists": AccountMachinery, "git -C agents/admin clean -fX": AccountMachinery, "git clean -fdx agents/mine": allowed,
		"git clean -fdx secrets": AccountMachinery,

		"rm -f .git/index.lock": allowed, "rm .git/refs/heads/main.lock .git/*.lock": allowed, "find .git -name index.lock -delete": allowed,
		"touch .git/index.lock": AccountMachinery, "rm .git/index": AccountMachinery, "rm .git/x.lock/../HEAD": AccountMachinery,
		"rm .claude/x.lock": AccountMachinery,

		"echo > ../other/secrets/x": OtherAccount, "rm -rf ../other": OtherAccount, "rm ../.sitedesk/" + Program: OtherAccount,
		"cp ../other/output/old.txt output/": allowed,

		"apply_patch <<'E'\n*** Add File: secrets/x\nE": AccountMachinery, "apply_patch <<'E'\n*** Add File: output/x\nE": allowed,
		strings.Repeat("( ", 50_000): BadInput,
	})
	w.commands(w.in("house"), cases{"touch ../other/output/x": allowed, "touch ../other/SCHEMA.md": AccountMachinery, "rm -r ../other": AccountMachinery})
}

func TestThisToolsOwnCommands(t *testing.T) {
	w := newWorld(t)
	for _, args := range []string{
		"provision .", "reconcile --all ..", "upgrade ..", "agents-md .", "disable . x", "enable . status", "undo .", "hooks install .",
		"profile set . --tier pro", "suspend ../other", "resume .", "quarantine . x",
		"reconcile --dry-run=false .", "disable . -- --help",
		"disable . x --dry-run --dry-run=false", "reconcile --all .. --exclude --check", "--platform status reconcile .", "newer", "hooks newer",
		"reconcile --help=false .", "--json status reconcile .", "reconcile . --dry-run -qq --dry-run=false",
	} {
		w.commands(w.in("client"), cases{Program + " " + args: AccountMachinery, "npx " + Program + " " + args: AccountMachinery})
		w.commands(w.in("client"), cases{
			Program + " run --home -- " + Program + " " + args:                AccountMachinery,
			"bash +e -o pipefail +o noglob -c '" + Program + " " + args + "'": AccountMachinery,
		})
		w.commands(w.in("house"), cases{Program + " " + args: allowed})
	}
	for _, args := range []string{
		"", "status .", "settings set . mode enable", "history .", "hooks status .", "guard check undo", "help undo",
		"reconcile --check .", "upgrade .. --diff", "undo --dry-run .", "undo -h", "--version", "--account . settings get k",
		"reconcile . --check --metrics-file output/m.prom", "disable . x --dry-run=false --dry-run",
	} {
		w.commands(w.in("client"), cases{Program + " " + args: allowed})
	}
	for _, role := range []string{"client", "house"} {
		for args, want := range (cases{
			"reconcile . --check --metrics-file SCHEMA.md": AccountMachinery,
			"upgrade .. --verify 'rm SCHEMA.md'":           AccountMachinery, "upgrade .. --verify 'rm SCHEMA.md' --dry-run": allowed,
			"sandbox run --account . -- rm SCHEMA.md": AccountMachinery, "sandbox run -- ls": allowed,
			"settings apply output/s.yml": AccountMachinery, "settings apply output/s.yml --dry-run": allowed, "settings unset k": allowed,
			"settings --json output/s.yml apply": AccountMachinery,
		}) {
			w.commands(w.in(role), cases{Program + " " + args: want})
		}
	}
}

func (w world) strays(id string) string {
	w.Helper()
	s, err := w.guard(w.in("client")).StraysSince(id)
	w.must(err)
	return s.Message()
}

func TestStrays(t *testing.T) {
	w := newWorld(t)
	w.write("client/older", "")
	w.must(w.guard(w.in("client")).Snapshot("first"))
	w.write("client/a.txt", "")
	w.must(w.guard(w.in("client")).Snapshot("second"))
	for _, name := range []string{"b\nc", "projects/x", "board.json", "unlisted", ".claude/x", ".worktreeinclude"} {
		w.write("client/"+name, "")
	}
	const a, b = "[fs-guard-bash] stray path=a.txt reason=top-level\n", `[fs-guard-bash] stray path=b\nc reason=bad-name` + "\n"
	for id, want := range map[string]string{"first": a + b, "second": b} {
		if got := w.strays(id); !strings.HasPrefix(got, want+"The command ran") {
			t.Errorf("%s: got %q, want %q", id, got, want)
		}
		if got := w.strays(id); got != "" {
			t.Errorf("with no snapshot: got %q", got)
		}
	}
	w.must(w.guard(w.in("client")).Snapshot("third"))
	w.write("client/SCHEMA.md", deniedFence)
	w.write("client/d", "")
	if got := w.strays("third"); got != "" {
		t.Errorf("with no allowed fence: got %q", got)
	}
}

func TestASandboxsPlaceholdersAreNoStrays(t *testing.T) {
	w := newWorld(t)
	w.must(w.guard(w.in("client")).Snapshot("id"))
	w.must(os.Mkdir(w.path("client/.codex"), 0o755))
	for name, content := range map[string]string{".bashrc": "", ".mcp.json": "{}", ".vscode/x": "", ".other": ""} {
		w.write("client/"+name, content)
	}
	got := w.strays("id")
	for name, stray := range map[string]bool{".codex": false, ".bashrc": false, ".mcp.json": true, ".vscode": true, ".other": true} {
		if strings.Contains(got, "path="+name+" ") != stray {
			t.Errorf("%s: want a stray %v, got %s", name, stray, got)
		}
	}
}

func TestSnapshotsStayPrivateAndOutsideTheAccount(t *testing.T) {
	w := newWorld(t)
	g := w.guard(w.in("client"))
	var dirs []string
	for dir := range g.snapshotDirs {
		dirs = append(dirs, dir)
	}
	w.must(os.Symlink(w.path("client/output"), dirs[0]))
	w.must(g.Snapshot("planted"))
	t.Setenv("TMPDIR", w.path("client/output"))
	w.must(g.Snapshot("inside"))
	if names, _ := listNames(w.path("client/output")); len(names) != 1 {
		t.Errorf("output holds %q", names)
	}
	w.write("client/stray", "")
	if w.strays("planted") == "" || w.strays("inside") == "" {
		t.Error("a snapshot was lost")
	}
}

func TestSweepTakesOnlyOldSnapshots(t *testing.T) {
	w := newWorld(t)
	w.write("snapshots/old", "")
	w.write("snapshots/new", "")
	w.must(os.Chtimes(w.path("snapshots/old"), time.Time{}, time.Now().Add(-48*time.Hour)))
	sweep(w.path("snapshots"))
	if left, _ := filepath.Glob(w.path("snapshots/*")); len(left) != 1 || filepath.Base(left[0]) != "new" {
		t.Errorf("left %q", left)
	}
}
