package guard

import (
	"os"
	"strings"
	"testing"

	"github.com/sitedesk/sitedesk-account/internal/access"
	"github.com/sitedesk/sitedesk-account/internal/guard/effect"
)

// giveRecords makes a directory one that this tool has written.
func (w world) giveRecords(dir string) { w.write(dir+"/.claude/sitedesk/state.json", "{}") }

func (w world) claim(account string, entry access.Entry) {
	w.write(account+"/"+access.ClaimFile, entry.Encode())
}

func (w world) reads(p Place, search bool, all cases) {
	w.Helper()
	for name, want := range all {
		if d := w.guard(p).Reads([]effect.Read{{Path: name, Tree: search}}); d.Reason != want {
			w.Errorf("%q: got %q (%s), want %q", name, d.Reason, d.Why(), want)
		}
	}
}

// withDistantAccounts adds an archived account, and a sibling that lies in the returned world.
func (w world) withDistantAccounts() world {
	volume := world{w.T, new(Disk).Real(w.TempDir())}
	volume.giveRecords("accounts/linked")
	volume.write("project/SCHEMA.md", "# Tables\n")
	w.link("linked", volume.path("accounts/linked"))
	w.write(".archive/former/account.json", "{}")
	return volume
}

func TestAClientReadsNoOtherAccount(t *testing.T) {
	w := newWorld(t)
	volume := w.withDistantAccounts()
	w.write("shared/prices.csv", "")
	w.write(".sitedesk/plugins/x/SKILL.md", "")
	w.link("client/output/neighbour", "../../other")
	w.link("alias", "client")
	either := cases{
		"secrets/old.env": allowed, ".": allowed, "../client/output": allowed, "../alias/output": allowed, "/etc": allowed,
		"../shared/prices.csv": allowed, "../.sitedesk/plugins/x": allowed, volume.path("project"): allowed,

		"../other/secrets/old.env": OtherAccount, "../house": OtherAccount, "..": OtherAccount, "../nobody/x": OtherAccount,
		"output/neighbour/SCHEMA.md": OtherAccount, "output/neighbour/../house": OtherAccount, "../.sitedesk/access": OtherAccount,
		"../.archive": OtherAccount, "../.archive/former/x": OtherAccount, "../linked/x": OtherAccount,
		volume.path("accounts/linked/x"): OtherAccount,
	}
	w.reads(w.in("client"), false, either)
	w.reads(w.in("client"), true, either)
	w.reads(w.in("client"), false, cases{"../..": allowed, volume.root: allowed})
	w.reads(w.in("client"), true, cases{"../..": OtherAccount, "/": OtherAccount, volume.root: OtherAccount})
	w.reads(w.in("house"), true, cases{"..": allowed, "../other/secrets": allowed})
}

func TestAClientReadsNoLogin(t *testing.T) {
	w := newWorld(t)
	w.write("client/.home/harness/.claude/.credentials.json", "")
	w.link("client/output/key", "../.home/harness/.claude/.credentials.json")
	w.link("client/.home/harness/plugin", "../../output")
	w.reads(w.in("client"), false, cases{
		".home/harness/.codex/auth.json": AccountMachinery, "output/key": AccountMachinery,
		".home/harness/.claude/projects/p/s/tool-results/1.txt": allowed, ".home/harness/plugin/old.txt": allowed,
		".home/shell/.gitconfig": allowed,
	})
	w.files(w.in("client"), cases{".home/harness/.claude/settings.json": AccountMachinery, ".home/shell/.gitconfig": allowed})
	w.commands(w.in("client"), cases{"rm -r .home": AccountMachinery, "touch .home/shell/$X": allowed})
}

func TestAClientWritesNothingThatOthersLoad(t *testing.T) {
	w := newWorld(t)
	volume := w.withDistantAccounts()
	blocked := []string{
		"../CLAUDE.md", "../../AGENTS.md", "../.claude/rules/x.md", "../SCHEMA.md", "../.mcp.json", "../.opencode/plugins/x.js",
		"../.archive/former/x", volume.path("accounts/linked/x"),
	}
	for _, name := range blocked {
		w.files(w.in("client"), cases{name: OtherAccount})
		w.commands(w.in("client"), cases{"echo > " + name: OtherAccount})
	}
	w.files(w.in("client"), cases{"../shared/CLAUDE.md": allowed, volume.path("project/x"): allowed})
	w.files(w.in("house"), cases{"../CLAUDE.md": allowed})
}

func TestOnlyARecordedHouseIsAHouse(t *testing.T) {
	w := newWorld(t)
	w.must(access.MakeRecord(t.Context(), w.root))
	for _, profile := range []string{`{}`, `{"role":"clinet"}`, `{"Role":"house"}`, `{"role":"house"}`, ``} {
		w.write("client/account.json", profile)
		w.files(w.in("client"), cases{"../other/output/x": OtherAccount})
		w.commands(w.in("client"), cases{Program + " upgrade ..": AccountMachinery})
	}
	w.must(os.Remove(w.path("client/account.json")))
	w.files(Place{Dir: w.path("client")}, cases{"../other/output/x": OtherAccount})
	w.files(w.in("house"), cases{"../other/output/x": allowed})
}

func TestAProjectWithASchemaOfItsOwnIsNoClient(t *testing.T) {
	w := newWorld(t)
	w.write("database/SCHEMA.md", "# Tables\n")
	w.reads(Place{Dir: w.path("database")}, true, cases{"..": allowed})
	w.files(Place{Dir: w.path("database")}, cases{"../CLAUDE.md": allowed})
}

func TestMarksAboveOrBelowAnAccountDoNotReplaceIt(t *testing.T) {
	w := newWorld(t)
	inside := Place{Dir: w.path("client/projects/copy")}
	closed := cases{w.path("client/account.json"): AccountMachinery}
	w.write("SCHEMA.md", "# Notes\n")
	w.write(".claude/sitedesk/guard-ran-pi", "")
	w.write("client/projects/copy/SCHEMA.md", "")
	w.files(inside, closed)
	w.giveRecords("client")
	w.giveRecords("client/projects/copy")
	w.must(os.RemoveAll(w.path(".claude")))
	w.write("account.json", "{}")
	w.files(inside, closed)
}

func TestAnAccountThatLostItsSchemaBlocksWrites(t *testing.T) {
	w := newWorld(t)
	w.giveRecords("client")
	w.must(os.Remove(w.path("client/SCHEMA.md")))
	w.must(os.Remove(w.path("client/account.json")))
	for _, p := range []Place{w.in("client"), {Dir: w.path("client")}} {
		w.files(p, cases{"output/x": BadInput, "SCHEMA.md": BadInput, "../other/output/x": OtherAccount})
		w.commands(p, cases{"touch output/x": BadInput, "ls": allowed})
	}
	w.files(w.in("house"), cases{"../client/output/x": BadInput})
	if got := w.file(w.in("client"), "output/x").Message(); !strings.Contains(got, Program+" provision") {
		t.Errorf("no cure in %q", got)
	}
}

func TestPromptBesideAnotherAccount(t *testing.T) {
	w := newWorld(t)
	expect := func(account string, want Reason) {
		t.Helper()
		d := w.guard(w.in(account)).Prompt("pi")
		if d.Reason != want || d.Blocked() && !strings.HasSuffix(d.Cure, " run --account "+w.path(account)+" -- pi") {
			t.Errorf("%s: got %q, want %q", account, d.Message(), want)
		}
	}
	expect("client", allowed) // no upgrade has reached it
	w.claim("client", access.Entry{Private: true})
	w.claim("house", access.Entry{Private: true})
	expect("client", NotIsolated)
	expect("house", allowed)

	w.must(access.MakeRecord(t.Context(), w.root))
	w.claim("client", access.Entry{Private: true, NoIsolation: true})
	expect("client", NotIsolated)
	w.must(access.Locate(w.path("client")).Update(t.Context(), func(e *access.Entry) { e.NoIsolation = true }))
	expect("client", allowed)

	w.claim("client", access.Entry{Private: true})
	w.must(os.RemoveAll(w.path("house")))
	w.must(os.Rename(w.path("other"), w.path(".elsewhere")))
	w.write("plain/x", "")
	w.link("alias", "client")
	expect("client", allowed)
	w.must(os.Mkdir(w.path(".archive"), 0o755))
	w.must(os.Rename(w.path(".elsewhere"), w.path(".archive/other")))
	expect("client", NotIsolated)
}

func TestLinksIntoWhatAHarnessRuns(t *testing.T) {
	w := newWorld(t)
	w.write("client/.claude/skills/own/SKILL.md", "")
	w.write("client/projects/agents/a.md", "")
	w.link("client/.claude/agents", "../projects/agents")
	w.link("client/projects/agents/b.md", "../../output/b.md")
	w.link("client/projects/agents/loop", ".")
	w.link("client/.claude/skills/site", "../../projects/skill")
	g := w.guard(w.in("client"))
	g.Confine(Confinement{Sandboxed: true})
	for name, want := range (cases{
		"projects/agents/a.md": AccountMachinery, "output/b.md": AccountMachinery, "projects/skill/SKILL.md": AccountMachinery,
		"projects/roof/a.md": allowed, "output/c.md": allowed,
	}) {
		if d := g.Files([]effect.Write{{Path: name}}); d.Reason != want {
			t.Errorf("%s: got %q, want %q", name, d.Reason, want)
		}
	}
}
