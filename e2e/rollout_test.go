package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/sitedesk/sitedesk-account/internal/testenv"
)

const (
	schemaTemplate = "templates/account-schema/SCHEMA.md"
	lastDenyRow    = ".git\tonly git writes here\n"
)

// drift is an account in the document of status.
type drift struct {
	Account, Release, Version, ReleaseState string
	Edited, Plugins                         []string
	Findings                                []struct{ Kind string }
}

func (s *sandbox) drift(root string) (accounts []drift) {
	s.t.Helper()
	var status struct{ Accounts []drift }
	must(s.t, json.Unmarshal([]byte(s.ok("status", "--all", root, "--json").stdout), &status))
	return status.Accounts
}

// onVersion lists the accounts that status puts on a version.
func (s *sandbox) onVersion(root, version string) (names []string) {
	s.t.Helper()
	for _, a := range s.drift(root) {
		if a.Version == version {
			names = append(names, a.Account)
		}
	}
	return names
}

// copyPlatform makes another platform, with a version of that name.
func (s *sandbox) copyPlatform(from, to string) {
	s.t.Helper()
	must(s.t, os.CopyFS(s.path(to), os.DirFS(s.path(from))))
	s.write(to+"/templates/release.json", `{"version": "`+to+`"}`)
}

func (s *sandbox) has(name string) bool {
	_, err := os.Lstat(s.path(name))
	return err == nil
}

func matches(t *testing.T, got, pattern string) []string {
	t.Helper()
	found := regexp.MustCompile("(?m)" + pattern).FindStringSubmatch(got)
	if found == nil {
		t.Fatalf("no match for %q in:\n%s", pattern, got)
	}
	return found
}

// fortyAccounts differ in role, tier, plugins, edits, line ends and disabled specialists.
func fortyAccounts(s *sandbox) (names []string) {
	for i := range 40 {
		name := fmt.Sprintf("c%02d", i)
		dir := "root/" + name
		args := []string{"provision", dir, "--platform", "v1", "--guard-bin", binary, "--tier", []string{"free", "pro", "gold"}[i%3]}
		if plugins := []string{"", "billing", "billing,calendar", "whatsapp"}[i%4]; plugins != "" {
			args = append(args, "--plugin", plugins)
		}
		if i == 39 {
			args = append(args, "--role", "house")
		}
		s.ok(args...)
		switch i % 10 {
		case 1:
			s.swap(dir+"/SCHEMA.md", "# Account layout\n", "# Account layout\n\nNotes of "+name+".\n")
		case 2:
			s.swap(dir+"/specialists/agents/planner.md", "name: planner\n", "name: planner\nmodel: large\n")
		case 3:
			s.ok("disable", dir, "planner")
		case 4:
			s.write(dir+"/SCHEMA.md", strings.ReplaceAll(s.read(dir, "SCHEMA.md"), "\n", "\r\n"))
		}
		names = append(names, name)
	}
	return names
}

func TestRolloutOverFortyAccounts(t *testing.T) {
	testenv.Long(t)
	t.Parallel()
	s := memorySandbox(t)
	s.copyPlatform("platform", "v1")
	s.copyPlatform("v1", "v2")
	s.swap("v2/"+schemaTemplate, lastDenyRow, lastDenyRow+"public\tthe publisher writes here\n")
	s.swap("v2/templates/specialists/agents/planner.md", "few lines", "BAD ADVICE")
	s.write("v2/templates/specialists/agents/welder.md", "---\nname: welder\ndescription: Joins metal.\n---\n\nWeld.\n")
	s.swap("v2/plugins/billing/owned.json", `"dirs": [`, `"dirs": [{"name": "vouchers", "purpose": "paid"},`)
	names := fortyAccounts(s)
	upgrade := func(code int, more ...string) outcome {
		t.Helper()
		return s.expect(code, append([]string{"upgrade", "root", "--guard-bin", binary, "--quiet"}, more...)...)
	}
	wantOn := func(version string, want []string) {
		t.Helper()
		if got := s.onVersion("root", version); !slices.Equal(got, want) {
			t.Fatalf("on %s are %v, want %v", version, got, want)
		}
	}
	jobMovesNobody := func(platforms ...string) {
		t.Helper()
		before := s.image("root")
		for _, platform := range platforms {
			args := []string{"reconcile", "--all", "root", "--quiet"}
			if platform != "" {
				args = append(args, "--platform", platform)
			}
			s.ok(args...)
			if changed := before.differences(s.image("root")); changed != "" {
				t.Fatalf("the job with the platform %q wrote:\n%s", platform, changed)
			}
		}
	}
	original := s.image("root")

	// The preview fits a screen, and gives the id to expect.
	preview := upgrade(0, "--platform", "v2", "--diff", "--fold")
	if lines := strings.Count(preview.stdout, "\n"); lines > 50 {
		t.Errorf("the folded preview has %d lines:\n%s", lines, preview.stdout)
	}
	v2 := matches(t, preview.stderr, `--expect (\w{12})`)[1]
	upgrade(3, "--platform", "v2", "--check")
	if changed := original.differences(s.image("root")); changed != "" {
		t.Fatalf("a preview wrote:\n%s", changed)
	}

	// A canary, which the job neither takes back nor spreads.
	matches(t, upgrade(0, "--platform", "v2", "--expect", v2, "--only", "c01").stdout, `^The rollout of release \w+ \(v2\) is open`)
	wantOn("v2", names[1:2])
	jobMovesNobody("v1", "v2", "")
	matches(t, s.ok("status", "--all", "root").stdout, `^rollout: `+v2+` \(v2\), open for `)

	// Batches of 1, 10, 10, ... stop at the one that holds c15.
	s.ok("hold", "root/c39")
	batches := []string{"--release", v2, "--batch", "1,25%", "--verify", "tee -a verified | { ! grep c15; }"}
	stopped := upgrade(1, batches...)
	matches(t, stopped.stderr, `batch 3 \(10 accounts\) did not pass`)
	matches(t, stopped.stdout, `^On `+v2+` \(v2\): 22 accounts(?s:.*)^On \w+ \(v1\): 17 accounts(?s:.*)^To go on: (?s:.*)^To go back: sitedesk-account rollback root$`)
	wantOn("v2", names[:22])
	s.discard("verified")
	upgrade(1, batches...)
	if got := strings.Fields(s.read("verified")); len(got) != 10 || got[0] != s.path("root/c12") {
		t.Errorf("the same call verified %v first", got)
	}
	wantOn("v2", names[:22])
	jobMovesNobody("v1", "v2", "")

	// Operators go on working.
	s.swap("root/c00/specialists/agents/planner.md", "name: planner\n", "name: planner\ncolor: red\n")
	s.swap("root/c05/SCHEMA.md", "```agent-denied-top-level\n", "```agent-denied-top-level\narchive\tfrozen\n")
	s.ok("disable", "root/c06", "surveyor")
	s.ok("disable", "root/c07", "welder")
	s.swap("root/c08/specialists/agents/welder.md", "Weld.", "Weld our way.")
	s.swap("root/c09/account.json", `"billing"`, `"calendar"`)
	s.ok("settings", "set", "--account", "root/c10", "replies.tone", "formal")
	s.ok("reconcile", "--all", "root", "--quiet")

	// The rollback keeps all of that, and removes the release's changes.
	matches(t, s.ok("rollback", "root", "--quiet").stdout, `^Release `+v2+` \(v2\) is withdrawn`)
	wantOn("v1", names)
	for name, e := range s.image("root").without(ownState) {
		account, _, _ := strings.Cut(name, "/")
		if strings.HasPrefix(name, ".sitedesk") {
			continue
		}
		if left := regexp.MustCompile(`BAD ADVICE|publisher|vouchers|specialists:welder`).FindString(e.data); left != "" && name != "c08/"+routingPath {
			t.Errorf("%s still has %q", name, left)
		}
		if touched := account == "c00" || account >= "c05" && account <= "c10"; !touched && e != original[name] {
			t.Errorf("%s is not as it was:\n%s", name, e.data)
		}
	}
	matches(t, s.read("root/c00/specialists/agents/planner.md"), "color: red")
	matches(t, s.read("root/c05/SCHEMA.md"), "^archive\tfrozen$")
	matches(t, s.read("root/c08/specialists/agents/welder.md"), "our way")
	matches(t, s.read("root/c09/SCHEMA.md"), "^calendar-links.json$")
	matches(t, s.ok("settings", "get", "--account", "root/c10", "replies.tone").stdout, "formal")
	if s.has("root/c06/specialists/agents/surveyor.md") || s.has("root/c07/specialists/agents-disabled/welder.md") || strings.Contains(s.read("root/c09/SCHEMA.md"), "invoices") {
		t.Error("a disabled specialist or plugin came back, or the release's specialist stayed")
	}

	// Neither the job with the withdrawn platform nor a second rollback does anything.
	jobMovesNobody("v2", "v1", "")
	s.expect(3, "reconcile", "--all", "root", "--platform", "v2", "--fail-on", "stale-platform")
	before := s.image("root")
	s.ok("rollback", "root")
	if changed := before.differences(s.image("root")); changed != "" {
		t.Errorf("a second rollback wrote:\n%s", changed)
	}

	// A fixed release finishes, and the held account does not keep it open.
	s.copyPlatform("v2", "v3")
	s.swap("v3/templates/specialists/agents/planner.md", "BAD ADVICE", "good advice")
	upgrade(0, "--platform", "v3", "--batch", "1,25%", "--verify", "true")
	wantOn("v3", names[:39])
	if status := s.ok("status", "--all", "root").stdout; strings.Contains(status, "rollout:") || !strings.Contains(status, "0 behind, 1 held") {
		t.Errorf("after the rollout, status says:\n%s", status)
	}
	if s.has("root/c07/specialists/agents/welder.md") {
		t.Error("the disabled welder is live")
	}
	s.ok("provision", "root/late", "--release", "current", "--guard-bin", binary)
	matches(t, s.read("root/late/specialists/agents/planner.md"), "good advice")
}
