package e2e

import (
	"encoding/json"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/sitedesk/sitedesk-account/internal/access"
	"github.com/sitedesk/sitedesk-account/internal/testenv"
)

const sandboxSwitch = ".claude/sitedesk-sandbox"

// olderAccounts makes accounts as a release without the private defaults did, in a root without a record.
func (s *sandbox) olderAccounts(dirs ...string) {
	s.t.Helper()
	for _, dir := range dirs {
		s.ok(withTemplates("provision", dir, "--no-sandbox")...)
	}
	for _, dir := range dirs {
		s.discard(dir+"/"+access.ClaimFile, filepath.Dir(dir)+"/"+access.RecordDir)
		must(s.t, os.Chmod(s.path(dir), 0o755))
	}
}

// privacyOf is what status says of an account.
type privacyOf struct {
	Role, Guard string
	Private     bool
	Findings    []struct{ Kind, Message string }
}

func parsePrivacy(t testing.TB, got outcome) (p privacyOf) {
	t.Helper()
	if err := json.Unmarshal([]byte(got.stdout), &p); err != nil || got.code != 0 {
		t.Fatalf("%v: %v", err, got)
	}
	return p
}

func (p privacyOf) kinds() (kinds []string) {
	for _, f := range p.Findings {
		kinds = append(kinds, f.Kind)
	}
	return kinds
}

// wantStatus checks an account's role and the kinds of its findings, and returns their messages.
func (s *sandbox) wantStatus(dir, role string, kinds ...string) (messages string) {
	s.t.Helper()
	got := parsePrivacy(s.t, s.ok("status", dir, "--json"))
	if got.Role != role || !slices.Equal(got.kinds(), kinds) {
		s.t.Fatalf("%s: want a %s with the findings %q, got %+v", dir, role, kinds, got)
	}
	for _, f := range got.Findings {
		messages += f.Message + "\n"
	}
	return messages
}

func (s *sandbox) wantMode(name string, want fs.FileMode) {
	s.t.Helper()
	info, err := os.Stat(s.path(name))
	must(s.t, err)
	if got := info.Mode() &^ fs.ModeDir; got != want {
		s.t.Errorf("%s has the mode %v, want %v", name, got, want)
	}
}

// wantDefaults checks the three staged defaults of a client.
func (s *sandbox) wantDefaults(dir string, on bool) {
	s.t.Helper()
	holds, err := access.Read(s.path(dir))
	must(s.t, err)
	info, err := os.Stat(s.path(dir))
	must(s.t, err)
	_, noSwitch := os.Stat(s.path(dir, sandboxSwitch))
	hasShell := strings.Contains(s.read(dir+claudeSettings), "CLAUDE_CODE_SHELL")
	got := []bool{holds.NeedsPromptCheck(), noSwitch == nil, hasShell, info.Mode()&0o007 == 0}
	if slices.Contains(got, !on) {
		s.t.Fatalf("%s: the prompt check, the switch, the shell and the closed mode are %v, want all %t", dir, got, on)
	}
}

func wantSaid(t testing.TB, said string, words ...string) {
	t.Helper()
	for _, want := range words {
		if !strings.Contains(said, want) {
			t.Errorf("want %q in:\n%s", want, said)
		}
	}
}

// wantIdle runs a command that must find nothing to do in a root.
func (s *sandbox) wantIdle(root string, args ...string) {
	s.t.Helper()
	s.untouched(root, func() { s.ok(args...) })
}

func TestANewAccountIsPrivate(t *testing.T) {
	t.Parallel()
	needLandlock(t)
	s := newSandbox(t)
	must(t, os.MkdirAll(s.path("r/prepared"), 0o755))
	s.write("r/announced/account.json", `{"tier": "pro"}`)
	for _, dir := range []string{"r/new", "r/prepared", "r/announced"} {
		s.ok(withTemplates("provision", dir)...)
		s.wantDefaults(dir, true)
		s.wantMode(dir, 0o700)
		s.wantStatus(dir, "client")
	}
	s.ok(withTemplates("provision", "r/ours", "--role", "house")...)
	s.wantMode("r/ours", 0o700)
	if _, err := os.Stat(s.path("r/ours", sandboxSwitch)); err == nil {
		t.Error("a house has the sandbox")
	}
	if os.Geteuid() == 0 {
		for owner, mode := range map[string]fs.FileMode{"41001": 0o700, "41001:41002": 0o750} {
			s.ok(withTemplates("provision", "r/"+owner, "--owner", owner)...)
			s.wantMode("r/"+owner, mode)
		}
	}
	s.wantIdle("r", "reconcile", "--all", "r")
}

func TestOnlyTheOperatorMakesAHouse(t *testing.T) {
	t.Parallel()
	needLandlock(t)
	s := newSandbox(t)
	s.olderAccounts("r/ours", "r/acme")
	s.swap("r/ours/account.json", "client", "house")
	s.wantStatus("r/ours", "house", "not-private")

	// The first write adopts the house, and no later one adopts another.
	s.ok("hold", "r/acme")
	s.ok("unhold", "r/acme")
	s.swap("r/acme/account.json", "client", "house")
	s.ok(withTemplates("upgrade", "r")...)
	wantSaid(t, s.ok("reconcile", "--all", "r").stderr, "op=unrecorded-claim account=acme")
	s.wantStatus("r/ours", "house")
	wantSaid(t, s.wantStatus("r/acme", "client", "unrecorded-claim"), "--role house", "--role client")
	s.wantDefaults("r/acme", true)
	if got := s.ok("status", "--all", "r", "--where", "role=house").stdout; strings.Contains(got, "acme") {
		t.Errorf("the selector believes the claim:\n%s", got)
	}

	// A damaged account.json costs a house nothing once it is mended.
	profile := s.read("r/ours/account.json")
	s.write("r/ours/account.json", "{")
	s.expect(1, "reconcile", "--all", "r")
	s.write("r/ours/account.json", profile)
	s.wantStatus("r/ours", "house")

	// A renamed house is a client until the cure, and leaves nothing under its old name.
	must(t, os.Rename(s.path("r/ours"), s.path("r/renamed")))
	s.ok("reconcile", "--all", "r")
	s.wantStatus("r/renamed", "client", "unrecorded-claim")
	must(t, os.Rename(s.path("r/acme"), s.path("r/ours")))
	s.ok("reconcile", "--all", "r")
	s.wantStatus("r/ours", "client", "unrecorded-claim")
	s.ok(withTemplates("provision", "r/renamed", "--role", "house")...)
	s.wantStatus("r/renamed", "house")

	// A house that has become a client cannot go back by itself, or by undo.
	s.ok(withTemplates("provision", "r/renamed", "--role", "client")...)
	wantSaid(t, s.ok("undo", "r/renamed").stderr, "op=unrecorded-claim")
	s.wantStatus("r/renamed", "client", "unrecorded-claim")

	// A name that is made anew inherits nothing.
	s.ok(withTemplates("provision", "r/renamed", "--role", "house", "--no-isolation")...)
	s.discard("r/renamed")
	s.ok(withTemplates("provision", "r/renamed")...)
	s.swap("r/renamed/account.json", "client", "house")
	s.wantStatus("r/renamed", "client", "unrecorded-claim")
}

func TestNothingInsideLoosensAnAccount(t *testing.T) {
	t.Parallel()
	needLandlock(t)
	s := newSandbox(t)
	s.ok("provision", "r/acme")
	forged := access.Entry{NoSandbox: true, NoIsolation: true, Upgrade: access.Upgrade{Done: true}}.Encode()
	for _, claim := range []string{forged, "", "{"} {
		s.discard("r/acme/"+sandboxSwitch, "r/acme/.claude/sitedesk-bash", "r/acme"+claudeSettings, "r/acme/"+access.ClaimFile)
		if claim != "" {
			s.write("r/acme/"+access.ClaimFile, claim)
		}
		must(t, os.Chmod(s.path("r/acme"), 0o755))
		must(t, os.Chmod(s.path("r/acme/secrets"), 0o755))
		kinds := parsePrivacy(t, s.ok("status", "r/acme", "--json")).kinds()
		wantSaid(t, strings.Join(kinds, " "), "open-to-others open-to-others", "sandbox-missing")
		s.ok("reconcile", "--all", "r")
		s.wantDefaults("r/acme", true)
		s.wantMode("r/acme/secrets", 0o700)
		// Undo takes the job's repairs back, and still grants nothing.
		s.ok("undo", "r/acme")
		s.ok("reconcile", "--all", "r")
		s.wantDefaults("r/acme", true)
	}
}

func TestALinkedAccountKeepsItsEntryByItsRealPath(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	s.ok(withTemplates("provision", "r/acme")...)
	must(t, os.Mkdir(s.path("disk"), 0o755))
	must(t, os.Rename(s.path("r/acme"), s.path("disk/volume")))
	must(t, os.Symlink(s.path("disk/volume"), s.path("r/acme")))
	s.ok("reconcile", "--all", "r")
	s.wantIdle(".", "reconcile", "--all", "r")
	s.swap("disk/volume/account.json", "client", "house")
	s.ok("hold", "disk/volume")
	for _, dir := range []string{"r/acme", "disk/volume"} {
		if got := parsePrivacy(t, s.ok("status", dir, "--json")); got.Role != "client" {
			t.Errorf("%s: got %+v", dir, got)
		}
	}

	must(t, os.Mkdir(s.path("disk/keys"), 0o755))
	s.discard("r/acme/secrets")
	must(t, os.Symlink(s.path("disk/keys"), s.path("r/acme/secrets")))
	wantSaid(t, s.ok("reconcile", "r/acme").stderr, "op=open-to-others account=acme path=secrets")
	s.wantMode("disk/keys", 0o755)
}

func TestOptOutsAreRemembered(t *testing.T) {
	t.Parallel()
	needLandlock(t)
	s := newSandbox(t)
	optedOut := func(dir string, want bool) {
		t.Helper()
		holds, err := access.Read(s.path(dir))
		_, noSwitch := os.Stat(s.path(dir, sandboxSwitch))
		if err != nil || holds.NoIsolation != want || holds.NoSandbox != want || (noSwitch != nil) != want {
			t.Fatalf("%s: got %+v, %v, and for the switch %v", dir, holds.Entry, err, noSwitch)
		}
	}
	s.olderAccounts("r/upgraded")
	s.ok(withTemplates("upgrade", "r", "--no-sandbox", "--no-isolation")...)
	s.ok(withTemplates("provision", "r/made", "--no-sandbox", "--no-isolation")...)
	s.ok(withTemplates("provision", "r/installed")...)
	s.wantIdle("r", "hooks", "install", "r/installed", "--no-sandbox", "--no-isolation", "--dry-run")
	s.ok("hooks", "install", "r/installed", "--no-sandbox", "--no-isolation")
	s.discard("r/made/" + access.ClaimFile)
	s.ok("reconcile", "--all", "r")
	s.wantIdle("r", withTemplates("upgrade", "r")...)
	for _, dir := range []string{"r/upgraded", "r/made", "r/installed"} {
		optedOut(dir, true)
		s.wantStatus(dir, "client")
	}
	s.ok("undo", "r/installed")
	optedOut("r/installed", false)
	s.ok("hooks", "install", "r/made", "--sandbox", "--isolation")
	optedOut("r/made", false)
	s.expect(2, "hooks", "install", "--home", "--no-isolation")
	s.expect(2, "provision", "r/made", "--isolation", "--no-isolation")
}

func TestACanaryGetsTheDefaultsAndRollbackTakesThemBack(t *testing.T) {
	t.Parallel()
	needLandlock(t)
	for name, newRelease := range map[string]bool{"with a new release": true, "on the same release": false} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSandbox(t)
			s.olderAccounts("r/canary", "r/other", "r/sandboxed")
			s.ok("hooks", "install", "r/sandboxed", "--sandbox")
			s.ok("reconcile", "--all", "r")
			s.ok(withTemplates("provision", "r/canary", "--tier", "pro")...)
			s.wantDefaults("r/canary", false)
			wantSaid(t, s.ok("status", "--all", "r").stdout, "3 in need of attention", "3 not-private")
			if newRelease {
				s.swap(templateSpecialists+"bookkeeper.md", "Report back", "Answer")
			}
			before := s.contents("r/canary").withoutState()
			upgrade := withTemplates("upgrade", "r", "--only", "canary", "--only", "sandboxed")
			const mustRun = "(canary, sandboxed) must now start through run"
			s.untouched("r", func() { wantSaid(t, s.ok(append(upgrade, "--dry-run")...).stdout, mustRun) })
			s.untouched("r/other", func() {
				wantSaid(t, s.ok(upgrade...).stdout, mustRun)
				s.ok("reconcile", "--all", "r")
			})
			s.wantDefaults("r/canary", true)
			s.wantDefaults("r/other", false)
			s.wantStatus("r/canary", "client")
			s.wantIdle("r", upgrade...)

			s.untouched("r/other", func() { wantSaid(t, s.ok("rollback", "r").stdout, "No longer private: 2 accounts") })
			s.wantIdle("r", "rollback", "r")
			s.wantIdle("r", "reconcile", "--all", "r")
			s.wantDefaults("r/canary", false)
			s.wantStatus("r/canary", "client", "not-private")
			s.read("r/sandboxed", sandboxSwitch)
			after := s.contents("r/canary").withoutState()
			delete(after, access.ClaimFile)
			if left := before.differences(after); left != "" {
				t.Errorf("the rollback left:\n%s", left)
			}

			s.ok("undo", "r/canary")
			s.wantDefaults("r/canary", true)
		})
	}
}

func TestRollbackTakesTheDefaultsBackInARootWithoutReleases(t *testing.T) {
	t.Parallel()
	needLandlock(t)
	s := newSandbox(t)
	s.expect(1, "rollback", "accounts")
	s.ok("upgrade", "accounts", "--only", filepath.Base(staleLine), "--guard-bin", binary)
	s.wantDefaults(staleLine, true)
	s.ok("rollback", "accounts")
	s.wantDefaults(staleLine, false)
}

func TestUndoTakesTheDefaultsBack(t *testing.T) {
	t.Parallel()
	needLandlock(t)
	s := newSandbox(t)
	s.olderAccounts("r/acme")
	s.ok(withTemplates("upgrade", "r")...)
	s.wantDefaults("r/acme", true)
	s.ok("undo", "r/acme")
	s.wantIdle("r", "reconcile", "--all", "r")
	s.wantDefaults("r/acme", false)
	s.wantMode("r/acme", 0o755)
}

func TestALaterRollbackLeavesTheDefaults(t *testing.T) {
	t.Parallel()
	needLandlock(t)
	s := newSandbox(t)
	s.olderAccounts("r/acme")
	s.ok(withTemplates("upgrade", "r")...)
	s.ok(withTemplates("provision", "r/new")...)
	s.swap(templateSpecialists+"bookkeeper.md", "Report back", "Answer")
	s.ok(withTemplates("upgrade", "r")...)
	wantSaid(t, s.ok("rollback", "r").stdout, "is withdrawn")
	s.wantDefaults("r/acme", true)
	s.wantDefaults("r/new", true)
}

func TestUpgradeLeavesTheWayToASiteOpen(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	s.olderAccounts("r/site", "r/shared", "r/empty")
	for _, name := range []string{"r/site/public/index.html", "r/site/documents/contract.txt"} {
		s.write(name, "text")
	}
	must(t, os.Mkdir(s.path("r/empty/public"), 0o755))
	must(t, os.Chmod(s.path("r/shared"), 0o775|fs.ModeSetgid))
	s.swap(templateSpecialists+"bookkeeper.md", "Report back", "Answer")
	s.ok(withTemplates("upgrade", "r")...)
	for name, mode := range map[string]fs.FileMode{
		"r/site": 0o751, "r/site/public": 0o755, "r/site/documents": 0o750, "r/site/SCHEMA.md": 0o640, "r/site/.claude": 0o750,
		"r/shared": 0o770 | fs.ModeSetgid, "r/empty": 0o750,
	} {
		s.wantMode(name, mode)
	}

	// The job closes a new name, and keeps the way while the site is rebuilt.
	s.write("r/site/output/report.txt", "text")
	s.discard("r/site/public")
	s.wantStatus("r/site", "client", "open-to-others")
	s.ok("reconcile", "--all", "r")
	s.wantMode("r/site/output", 0o750)
	s.wantMode("r/site", 0o751)

	s.ok("rollback", "r")
	for name, mode := range map[string]fs.FileMode{"r/site": 0o755, "r/site/documents": 0o755, "r/shared": 0o775 | fs.ModeSetgid} {
		s.wantMode(name, mode)
	}
}

func TestATenantCannotLoosenItsOwnAccount(t *testing.T) {
	t.Parallel()
	needLandlock(t)
	if os.Geteuid() != 0 {
		t.Skip("not root")
	}
	s := memorySandbox(t)
	s.ok("provision", "r/acme", "--platform", "platform")
	s.giveToTenant("r/acme")
	asTenant := func(args ...string) outcome { return capture(t, s.as(tenantID, args...)) }
	for _, flag := range []string{"--role=house", "--no-isolation", "--no-sandbox"} {
		if got := asTenant("provision", "r/acme", "--platform", "platform", flag); got.code != 1 {
			t.Errorf("%s: %v", flag, got)
		}
	}
	if holds, _ := access.Read(s.path("r/acme")); !holds.NeedsPromptCheck() {
		t.Errorf("got %+v", holds)
	}
	s.wantDefaults("r/acme", true)

	// An entry that only root could write is no work for the tenant's job.
	s.ok("provision", "r/acme", "--role", "client", "--isolation", "--sandbox")
	s.discard("r/" + access.RecordDir + "/acme")
	wantSaid(t, asTenant("reconcile", "r/acme").stdout, "1 unchanged")
	s.wantDefaults("r/acme", true)
	wantSaid(t, s.ok("reconcile", "r/acme").stderr, "path=../.sitedesk/access/acme")
}

func TestTheGuardsCopyBelongsToWhoeverPlacedIt(t *testing.T) {
	t.Parallel()
	if os.Geteuid() != 0 {
		t.Skip("not root")
	}
	s := memorySandbox(t)
	const guardCopy = "r/.sitedesk/sitedesk-account"
	must(t, os.Mkdir(s.path("r"), 0o755))
	s.giveToTenant("r")
	s.ok("provision", "r/acme")
	for _, user := range []uint32{tenantID, 0} {
		s.write(guardCopy, "#!/bin/sh\n")
		got := capture(t, s.as(user, "reconcile", "--all", "r"))
		if owner := ownerOfFile(t, s.path(guardCopy)); got.code != 0 || owner != user || len(s.read(guardCopy)) < 1<<20 {
			t.Errorf("placed by %d, it belongs to %d: %v", user, owner, got)
		}
	}
}

func TestStatusCountsEveryHarnessThatTheUserHas(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	s.ok("provision", "r/acme")
	s.write("bin/pi", "#!/bin/sh\n")
	must(t, os.Chmod(s.path("bin/pi"), 0o755))
	status := func() privacyOf {
		cmd := s.command("status", "r/acme", "--json")
		cmd.Env = append(cmd.Env, "PATH="+s.path("bin"))
		return parsePrivacy(t, capture(t, cmd))
	}
	for _, harness := range []string{"pi", "codex"} {
		got := status()
		if got.Guard == "enforced" || len(got.Findings) != 1 {
			t.Fatalf("%s has no hooks: %+v", harness, got)
		}
		wantSaid(t, got.Findings[0].Message, "hooks install --home --harness "+harness)
		s.ok("hooks", "install", "--home", "--harness", "codex,"+harness, "--trust")
		if got := status(); got.Guard != "enforced" || len(got.Findings) != 0 {
			t.Fatalf("%s has its hooks: %+v", harness, got)
		}
		s.discard("home/.codex/hooks.json")
	}
}

func TestGitCleanSparesWhatTheSchemaCloses(t *testing.T) {
	t.Parallel()
	git := testenv.Program(t, "git")
	s := newSandbox(t)
	s.ok(withTemplates("provision", "r/acme", "--plugin", "")...)
	s.ok("plugin", "add", "r/acme", "billing")
	s.swap("r/acme/SCHEMA.md", "only git writes here\n", "only git writes here\nlogs[1]\tthe platform writes them\n")
	s.ok("reconcile", "r/acme")
	closed := []string{"r/acme/billing-profile.json", "r/acme/logs[1]/today"}
	for _, name := range append(closed, "r/acme/logs1") {
		s.write(name, "{}")
	}
	clean := exec.Command(git, "-C", s.path("r/acme"), "clean", "-fd")
	clean.Env = []string{"HOME=" + s.path("home")}
	wantSaid(t, capture(t, clean).stdout, "Removing logs1\n")
	for _, name := range closed {
		s.read(name)
	}
}

func TestIgnoresFollowAResolvedSchema(t *testing.T) {
	t.Parallel()
	const row, exclude = ".git\tonly git writes here\n", "r/acme/.git/info/exclude"
	s := newSandbox(t)
	s.ok(withTemplates("provision", "r/acme")...)
	s.swap("r/acme/SCHEMA.md", row, row+"ledger\tthe books\n")
	s.ok("reconcile", "r/acme")
	s.wantIn(s.read(exclude), "/ledger\n")
	s.swap("r/acme/SCHEMA.md", "# Account layout", "# Our layout")
	s.swap("platform/templates/account-schema/SCHEMA.md", "# Account layout", "# The layout")
	s.ok(withTemplates("upgrade", "r")...)
	s.swap("r/acme/SCHEMA.md", "ledger\t", "journal\t")
	s.ok("resolve", "r/acme", "SCHEMA.md", "--take")
	s.wantIn(s.read(exclude), "/journal\n")
}

func TestCommittedSettingsAreSeenInEveryIndex(t *testing.T) {
	t.Parallel()
	git := testenv.Program(t, "git")
	s := newSandbox(t)
	s.ok(withTemplates("provision", "r/acme")...)
	for _, args := range []string{"add -f .claude/settings-classes.md", "add -f .claude/settings.json", "update-index --index-version 4", "update-index --split-index"} {
		cmd := exec.Command(git, strings.Fields(args)...)
		cmd.Dir, cmd.Env = s.path("r/acme"), []string{"HOME=" + s.path("home")}
		must(t, cmd.Run())
		warns := strings.Contains(s.ok("hooks", "status", "r/acme", "--harness", "claude").stderr, "with -w")
		if warns == strings.HasSuffix(args, ".md") {
			t.Errorf("after git %s, the warning is there: %t", args, warns)
		}
	}
}

func ownerOfFile(t *testing.T, name string) uint32 {
	t.Helper()
	var st unix.Stat_t
	must(t, unix.Stat(name, &st))
	return st.Uid
}
