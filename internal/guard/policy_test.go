package guard

import (
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/sitedesk/sitedesk-account/internal/fileio"
	"github.com/sitedesk/sitedesk-account/internal/guard/effect"
)

func TestAccountRulesInTheirOrder(t *testing.T) {
	w := newWorld(t)
	w.write("client/projects/a/deep/er/old.txt", "")
	w.write("client/output/old ${name}/x", "")
	w.files(w.in("client"), cases{
		"output/x.txt": allowed, "./output//x": allowed, "secrets/../output/x": allowed, w.path("client/output/x"): allowed,
		"notes.txt": TopLevel, "outputs/x": TopLevel, "Output/x": TopLevel, "unlisted": TopLevel, "~/x": TopLevel,

		"secrets/x.env": AccountMachinery, "SCHEMA.md": AccountMachinery, ".git/hooks/x": AccountMachinery,
		"output/../.claude/x": AccountMachinery, "both.json": AccountMachinery, `secrets/a\b`: AccountMachinery,
		"output/secrets/x": allowed, "projects/a/SCHEMA.md": allowed, "projects/a/.git": allowed,

		"board.json": DeclaredFile, "output/board.json": allowed,

		"projects/a/x": allowed, "projects/a/b/x": OverDeep, "projects/a/b/ x": OverDeep, "output/a/b/c/d": allowed,
		"projects/a/deep/er/new.txt": allowed, "projects/a/deep/er/est/x": OverDeep,

		"output/a\nb": BadName, "output/a\x00b": BadName, "output/\xff": BadName, `output/a\b`: BadName, "output/${X}/x": BadName,
		"output/ a": BadName, "output/a /x": BadName, "output/~/x": BadName, "output/old ${name}/ y": BadName,
		"output/old ${name}/y": allowed, "output/a b's $5 café 日本~": allowed, "output/~x": allowed, "output/\ufffd": allowed,
	})
}

func TestMessages(t *testing.T) {
	w := newWorld(t)
	for name, want := range map[string]string{
		"SCHEMA.md":      "path=SCHEMA.md reason=account-machinery\nBlocked: no agent may write SCHEMA.md: an agent widens its own fence. ",
		"board.json":     "path=board.json reason=declared-file\nBlocked: board.json belongs to the tasks plugin. ",
		"x":              "path=x reason=top-level\nBlocked: x is not a top-level entry of this account. Put the file under one of these: projects, output. ",
		"projects/a/b/c": "Write projects/a/c instead",
		"output/a\nb":    `path=output/a\nb reason=bad-name`,
		"../other/x":     "path=../other/x reason=other-account",
	} {
		got := w.file(w.in("client"), name).Message()
		if !strings.HasPrefix(got, "[fs-guard] blocked path=") || !strings.Contains(got, want) || strings.Count(got, "\n") != 2 {
			t.Errorf("%q: got %q, want %q in two lines", name, got, want)
		}
	}
}

func TestRulesComeOnlyFromTheSchema(t *testing.T) {
	w := newWorld(t)
	p := w.in("client")
	w.write("client/SCHEMA.md", allowedFence)
	w.files(p, cases{"secrets/x": allowed, "SCHEMA.md": allowed, "projects/a/b/c/d": allowed, "x": TopLevel})
	w.commands(p, cases{"rm -rf .git SCHEMA.md .": allowed})
	w.write("client/SCHEMA.md", fence("allowed-top-level")+fence("agent-denied-top-level", "output\tfrozen"))
	w.files(p, cases{"x": allowed, "secrets/x": allowed, "output/x": AccountMachinery})
	w.write("client/SCHEMA.md", "\ufeff"+strings.ReplaceAll(fullSchema, "\n", "\r\n"))
	w.files(p, cases{"output/x": allowed, "secrets/x": AccountMachinery})
	w.must(os.Remove(w.path("client/SCHEMA.md")))
	w.files(p, cases{"x": allowed, "secrets/x": allowed, "a\\b": allowed})
}

func TestASchemaThatCannotBeReadBlocks(t *testing.T) {
	for name, damage := range map[string]func(file string) error{
		"unclosed":  func(f string) error { return os.WriteFile(f, []byte("```allowed-top-level\noutput\n"), 0o644) },
		"too large": func(f string) error { return os.WriteFile(f, make([]byte, fileio.MaxFile+1), 0o644) },
		"folder":    func(f string) error { return os.Mkdir(f, 0o755) },
		"FIFO":      func(f string) error { return syscall.Mkfifo(f, 0o644) },
		"dangling":  func(f string) error { return os.Symlink("nowhere", f) },
		"loop":      func(f string) error { return os.Symlink("SCHEMA.md", f) },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.must(os.Remove(w.path("client/SCHEMA.md")))
			w.must(damage(w.path("client/SCHEMA.md")))
			w.files(w.in("client"), cases{"output/x": BadInput, "/elsewhere/x": allowed})
			w.commands(w.in("client"), cases{"touch output/x": BadInput, "ls": allowed})
		})
	}
}

func TestLinks(t *testing.T) {
	w := newWorld(t)
	w.write("outside/keep", "")
	w.link("client/output/vault", "../secrets")
	w.link("client/output/dangling", "../.claude/new.json")
	w.link("client/output/neighbour", w.path("other/output"))
	w.link("client/output/away", w.path("outside"))
	w.link("client/output/loop", "loop")
	w.link("client/secrets/out", "../output")
	w.link("outside/in", w.path("client"))
	w.link("alias", "client")
	for _, account := range []string{"client", "alias"} {
		w.files(w.in(account), cases{
			"output/vault/x": AccountMachinery, "output/dangling": AccountMachinery, "secrets/out/x": AccountMachinery,
			"output/vault/../SCHEMA.md": AccountMachinery, "output/away/in/SCHEMA.md": AccountMachinery,
			w.path("client/secrets/x"): AccountMachinery, w.path("alias/secrets/x"): AccountMachinery,
			"output/neighbour/x": OtherAccount, "output/away/x": allowed, "output/loop": allowed,
			w.path("client/output/x"): allowed, w.path("alias/output/x"): allowed,
		})
	}
	w.commands(w.in("client"), cases{"echo > output/dangling": AccountMachinery, "rm output/dangling": allowed})
	if got := w.file(w.in("client"), "output/vault/x").Why(); !strings.Contains(got, "output/vault/x leads to secrets/x") {
		t.Errorf("the link is not explained: %s", got)
	}
}

func TestOtherAccounts(t *testing.T) {
	w := newWorld(t)
	w.write("plain/x", "")
	w.write("other/SCHEMA.md", fence("allowed-top-level", "inbox", "secrets")+fence("agent-denied-top-level", "secrets\tno"))
	w.files(w.in("client"), cases{
		"../other/inbox/x": OtherAccount, "../house/output/x": OtherAccount, "../.sitedesk/x": OtherAccount,
		"../plain/x": allowed, "../client-notes": allowed, "/elsewhere/secrets/x": allowed, "../client/output/x": allowed,
	})
	w.files(w.in("house"), cases{
		"../other/inbox/x": allowed, "../other/output/x": TopLevel, "../other/secrets/x": AccountMachinery, "../.sitedesk/x": OtherAccount,
	})
	w.write("client/account.json", "{")
	w.files(w.in("client"), cases{"../other/inbox/x": OtherAccount, "output/x": allowed})
}

func TestFindingTheAccount(t *testing.T) {
	w := newWorld(t)
	w.write("client/projects/db/SCHEMA.md", "# Tables\n")
	w.link("shortcut", "client/projects/db")
	inProject := cases{"x": allowed, "a/b": OverDeep, w.path("client/secrets/x"): AccountMachinery}
	w.files(Place{Dir: w.path("client/projects/db")}, inProject)
	w.files(Place{Dir: w.path("shortcut")}, inProject)
	w.files(Place{Account: w.path("renamed"), Dir: w.path("client/projects/db")}, inProject)
	w.files(Place{Session: w.path("client"), Dir: w.path("other")}, cases{"output/x": OtherAccount})
	w.files(Place{Dir: w.root}, cases{"x": allowed})
	t.Chdir(w.path("client/projects/db"))
	w.files(Place{}, cases{"secrets/x": AccountMachinery, "output/x": allowed})
}

func TestAPatchMayClearAStrayButNotMachinery(t *testing.T) {
	w := newWorld(t)
	for name, want := range (cases{"stray.txt": allowed, "SCHEMA.md": AccountMachinery, "board.json": DeclaredFile}) {
		if v := w.guard(w.in("client")).Files([]effect.Write{{Path: name, Op: effect.Remove}, {Path: "output/x"}}); v.Reason != want {
			t.Errorf("%s: got %q", name, v.Reason)
		}
	}
}

func TestAnAccountWithoutASchemaIsFoundFromInside(t *testing.T) {
	w := newWorld(t)
	w.must(os.Remove(w.path("other/SCHEMA.md")))
	if got := AccountAt(w.path("other/output")); got != w.path("other") {
		t.Errorf("got %q", got)
	}
	w.write("account.json", "{}")
	if got := AccountAt(w.path("client/output")); got != w.path("client") {
		t.Errorf("below a stray account.json: got %q", got)
	}
}

func TestAdvice(t *testing.T) {
	w := newWorld(t)
	w.write("client/SCHEMA.md", fence("allowed-top-level", "agents", "output", "specialists", ".claude")+deniedFence)
	w.write("client/.git/HEAD", "")
	g := w.guard(w.in("client"))
	for want, d := range map[string]Decision{
		"under one of these: output. If":    w.file(w.in("client"), "x"),
		`sitedesk-account settings set KEY`: w.file(w.in("client"), ".claude/agent-settings.yml"),
		`settings list" shows`:              g.Command("yq -i .a=1 .claude/agent-settings.yml"),
		"Put && after the cd":               g.Command("cd none; rm SCHEMA.md"),
		"Leave out -x":                      g.Command("git clean -fdx"),
	} {
		if !strings.Contains(d.Cure, want) {
			t.Errorf("want %q in %q", want, d.Message())
		}
	}
}
