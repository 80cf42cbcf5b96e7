package e2e

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/sitedesk/sitedesk-account/internal/launch"
	"github.com/sitedesk/sitedesk-account/internal/layout"
)

// runSkill runs the skill's script from the last plugin that Claude Code would be given.
const runSkill = `"${CLAUDE_CODE_PLUGIN_DIRS##*:}/skills/vat/total.sh"`

// writeTaxPlatform makes a platform whose one skill prints the version, and the sizes of a binary and an empty file.
func (s *isolated) writeTaxPlatform(version string) {
	s.t.Helper()
	skill := version + "/plugins/tax/skills/vat/"
	s.write(skill+"SKILL.md", "---\nname: vat\ndescription: Works out VAT.\n---\nRun total.sh.\n")
	s.write(skill+"logo.png", "\x89PNG\x00\xff")
	s.write(skill+"empty", "")
	s.write(skill+"total.sh", "#!/bin/sh\ncd \"${0%/*}\"\necho "+version+" $(wc -c <logo.png) $(wc -c <empty)\n")
	must(s.t, os.Chmod(s.path(skill+"total.sh"), 0o755))
}

// newTaxRoot puts the accounts on version v1 of that platform, with the plugin on.
func newTaxRoot(t *testing.T, owner uint32) *isolated {
	t.Helper()
	s := newIsolated(t, "/var/tmp", "root", 0, owner)
	s.writeTaxPlatform("v1")
	s.writeTaxPlatform("v2")
	for _, name := range []string{"acme", "bolt", "house"} {
		s.write("root/"+name+"/account.json", strings.Replace(s.read("root", name, "account.json"), "{", `{"enabledPlugins": ["tax"],`, 1))
	}
	s.ok("upgrade", "root", "--platform", "v1")
	s.handOver()
	return s
}

func (s *isolated) wantSkill(account, version string) {
	s.t.Helper()
	got := capture(s.t, s.tool("run", "--account", s.path("root", account), "--", "sh", "-c", runSkill))
	if got.code != 0 || got.stdout != version+" 6 0\n" {
		s.t.Errorf("%s: want %s, got %v", account, version, got)
	}
}

func (s *isolated) storedPlugins() []string {
	stored, _ := filepath.Glob(s.path("root", layout.PluginsDir, "*", "tax"))
	return stored
}

func TestPluginsFollowTheAccountsRelease(t *testing.T) {
	t.Parallel()
	s := newTaxRoot(t, tenantID)
	s.ok("upgrade", "root", "--platform", "v2", "--only", "acme")
	s.wantSkill("acme", "v2")
	s.wantSkill("bolt", "v1")
	s.works(`.claude/sitedesk-bash -c '` + runSkill + `'`)
	s.ok("rollback", "root")
	s.wantSkill("acme", "v1")

	// The job takes rows, and no content.
	s.writeTaxPlatform("v3")
	s.ok("reconcile", "--all", "root", "--platform", "v3")
	s.wantSkill("acme", "v1")

	// Its owner can change nothing in the store from inside.
	s.fails(`echo x >> `+runSkill, `chmod u+w `+runSkill, `rm -f `+runSkill, `touch "${CLAUDE_CODE_PLUGIN_DIRS##*:}/.mcp.json"`)
	s.ok("plugin", "remove", "root/acme", "tax")
	if got := s.works(`echo "${CLAUDE_CODE_PLUGIN_DIRS-}"; cat "$OPENCODE_CONFIG"`); strings.Contains(got, "tax") {
		t.Errorf("a plugin that is off is handed over:\n%s", got)
	}
}

// In a house run becomes the command, so there the command itself must hold the plugin.
func TestARunningAgentKeepsItsPlugin(t *testing.T) {
	t.Parallel()
	for _, account := range []string{"acme", "house"} {
		t.Run(account, func(t *testing.T) {
			t.Parallel()
			s := newTaxRoot(t, 0)
			old := s.storedPlugins()[0]
			script := `echo up; cat; ` + runSkill + `; grep -c '"instructions"' "$OPENCODE_CONFIG"`
			agent := begin(t, s.tool("run", "--account", s.path("root", account), "--", "sh", "-c", script))

			// The old release goes as it would after many more runs.
			releases, _ := filepath.Glob(s.path("root/.sitedesk/releases/*"))
			s.ok("upgrade", "root", "--platform", "v2")
			for _, release := range releases {
				must(t, os.Remove(release))
			}
			s.ok("upgrade", "root", "--platform", "v2")
			s.wantSkill(account, "v2") // This start overlaps the first, and ends before it.

			if got := agent.end(t); got != "v1 6 0\n1\n" {
				t.Errorf("the running agent printed %q", got)
			}
			s.ok("upgrade", "root", "--platform", "v2")
			if stored := s.storedPlugins(); len(stored) != 1 || stored[0] == old {
				t.Errorf("after the agent's end the store holds %q", stored)
			}
		})
	}
}

func TestRunRefusesWithoutItsPlugins(t *testing.T) {
	t.Parallel()
	s := newTaxRoot(t, 0)
	refused := func(account, want string) {
		t.Helper()
		got := capture(t, s.tool("run", "--account", s.path(account), "--", "echo", "started"))
		if got.code != 1 || got.stdout != "" || !strings.Contains(got.stderr, want) || !strings.Contains(got.stderr, "upgrade") {
			t.Errorf("want %q and the cure, got %v", want, got)
		}
		if plain := capture(t, s.tool("run", "--plain", "--account", s.path(account), "--", "env")); plain.code != 0 ||
			strings.Contains(plain.stdout, "CLAUDE_CODE_PLUGIN_DIRS") || strings.Contains(plain.stdout, "OPENCODE_CONFIG") {
			t.Errorf("--plain: %v", plain)
		}
	}
	must(t, os.Remove(s.storedPlugins()[0]+"/skills/vat/empty"))
	refused("root/acme", `skills/vat/empty: the stored plugin "tax" is not whole`)

	must(t, os.Mkdir(s.path("moved"), 0o755))
	must(t, os.Rename(s.path("root/bolt"), s.path("moved/bolt")))
	s.ok("hooks", "install", "moved/bolt")
	refused("moved/bolt", "is not stored")
	s.ok("upgrade", "moved", "--platform", "v1")
	if got := capture(t, s.tool("run", "--account", s.path("moved/bolt"), "--", "sh", "-c", runSkill)); got.stdout != "v1 6 0\n" {
		t.Errorf("after the cure: %v", got)
	}

	// The built-in platform has no directory to name.
	s.ok("provision", "first/acme")
	must(t, os.Mkdir(s.path("second"), 0o755))
	must(t, os.Rename(s.path("first/acme"), s.path("second/acme")))
	s.ok("hooks", "install", "second/acme")
	refused("second/acme", `the stored plugin "admin" is not whole`)
	s.ok("upgrade", "second")
	must(t, os.RemoveAll(s.path("second", layout.PluginsDir)))
	refused("second/acme", `the stored plugin "admin" is not whole`)
	s.ok("upgrade", "second")
	if got := capture(t, s.tool("run", "--account", s.path("second/acme"), "--", "true")); got.code != 0 {
		t.Errorf("after the cure: %v", got)
	}
}

func TestTheHandOverFollowsNoLinkOut(t *testing.T) {
	t.Parallel()
	s := newTaxRoot(t, tenantID)
	must(t, os.RemoveAll(s.path("root/house/specialists/agents")))
	s.write("root/house/secrets/key", foreignText)
	s.write("root/house/specialists/agents/scout.md", "---\nname: other\ndescription: Looks.\n---\nLook.\n")
	s.write("root/house/specialists/agents/README.md", "These are ours.\n")
	s.write("root/house/specialists/agents/idle.md", "---\nname: idle\ndescription: Rests.\n---\nRest.\n")
	s.write("root/house/agents-disabled.json", `{"disabled": ["idle.md"]}`)
	s.write("root/house/output/notes.md", "Notes.\n")
	for link, target := range map[string]string{
		"agents/admin/INSIDE.md": "../../output/notes.md", "agents/admin/KEY.md": "../../secrets/key",
		"agents/admin/OUT.md":       s.path("root/bolt/secrets", foreignName),
		"specialists/agents/spy.md": "../../../bolt/secrets/" + foreignName,
	} {
		must(t, os.Symlink(target, s.path("root/house", link)))
	}
	must(t, syscall.Mkfifo(s.path("root/house/agents/admin/PIPE.md"), 0o644))
	s.handOver()

	var plan launch.Plan
	s.untouched("root/house/.claude", func() {
		got := capture(t, s.tool("run", "--account", s.path("root/house"), "--dry-run", "--json", "--", "true"))
		must(t, json.Unmarshal([]byte(got.stdout), &plan))
	})
	if want := []string{"SCHEMA.md", "agents/admin/AGENTS.md", "agents/admin/INSIDE.md"}; !slices.Equal(plan.Given.Instructions, want) ||
		!slices.Equal(plan.Given.Specialists, []string{"specialists:scout"}) || len(plan.Warnings) != 4 || s.has("root/house/.home") {
		t.Errorf("the preview: %+v\n%q", plan.Given, plan.Warnings)
	}

	// Root starts a house as itself. What it makes there is the owner's.
	got := capture(t, s.tool("run", "--account", s.path("root/house"), "--", "sh", "-c", "cat $(find .home -type f)"))
	if !strings.Contains(got.stdout, "Notes.") || strings.Contains(got.stdout, foreignText) {
		t.Errorf("the files that were handed over: %v", got)
	}
	must(t, filepath.Walk(s.path("root/house/.home"), func(name string, info fs.FileInfo, err error) error {
		if err == nil && info.Sys().(*syscall.Stat_t).Uid != tenantID {
			t.Errorf("%s is not the owner's", name)
		}
		return err
	}))
}

func TestTheLastStartLeavesNoCopy(t *testing.T) {
	t.Parallel()
	s := newTaxRoot(t, 0)
	s.write("root/acme/.home/harness/.codex/AGENTS.md", "The operator's own.\n")
	s.works(`grep -q "Admin agent" ~/.claude/rules/sitedesk-account.md`)
	s.waitUntil("the hand-over is taken back", func() bool {
		left, _ := filepath.Glob(s.account(layout.HandoverDir, "[0-9a-f]*"))
		_, err := os.Lstat(s.account(layout.HarnessHome, ".claude/rules/sitedesk-account.md"))
		return len(left) == 0 && err != nil
	})
	if got := s.read("root/acme/.home/harness/.codex/AGENTS.md"); got != "The operator's own.\n" {
		t.Errorf("the operator's file holds %q", got)
	}
}

func TestStartsThatOverlapKeepWhatEachWasGiven(t *testing.T) {
	t.Parallel()
	s := newTaxRoot(t, tenantID)
	const rules = "~/.claude/rules/sitedesk-account.md"
	s.write("root/acme/agents/admin/NOTES.md", "FIRST\n")
	first := begin(t, s.start("echo up; cat; grep -o -e FIRST -e SECOND "+rules+"; grep -o -m1 'Read(' ~/.claude/settings.json"))
	s.write("root/acme/agents/admin/NOTES.md", "SECOND\n")
	s.works("grep -q SECOND " + rules)
	if got := capture(t, s.tool("run", "--plain", "--account", s.account(), "--", "bash", "-c", "test ! -e "+rules)); got.code != 0 {
		t.Errorf("the plain start has the rules: %v", got)
	}
	if onDisk, _ := filepath.Glob(s.account(layout.HandoverDir, "*")); len(onDisk) > 0 {
		t.Errorf("an isolated start has written %q", onDisk)
	}
	if got := first.end(t); !strings.HasPrefix(got, "FIRST\nRead(\n") {
		t.Errorf("the first start read %q", got)
	}
}
