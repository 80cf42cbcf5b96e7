package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// asFormat1 gives an account that was provisioned from a platform the records that format 1 kept.
func (s *sandbox) asFormat1(dir, platform string) {
	files := map[string]string{"SCHEMA.md": s.read(platform, schemaTemplate)}
	specialists, err := filepath.Glob(s.path(platform, "templates/specialists/agents/*.md"))
	must(s.t, err)
	for _, path := range specialists {
		key := "specialists/agents/" + filepath.Base(path)
		files[key] = s.read(platform, "templates", key)
	}
	for _, key := range []string{".claude/settings-classes.md", ".claude/agent-settings.defaults.yml"} {
		files[key] = s.read(dir, key)
	}
	templates, err := json.Marshal(map[string]any{"format": 1, "files": files})
	must(s.t, err)
	s.discard(dir+"/"+stateFolder, filepath.Dir(dir)+"/.sitedesk")
	s.write(dir+"/"+stateFolder+"/state.json", `{"format":1}`)
	s.write(dir+"/"+stateFolder+"/source.json", `{"format":1,"source":"platform"}`)
	s.write(dir+"/"+stateFolder+"/templates.json", string(templates))
}

func TestFormat1AccountGoesBackToItsRecordedTemplates(t *testing.T) {
	t.Parallel()
	for _, jobFirst := range []bool{false, true} {
		s := memorySandbox(t)
		s.copyPlatform("platform", "v2")
		s.swap("v2/"+schemaTemplate, lastDenyRow, lastDenyRow+"public\tthe publisher writes here\n")
		s.swap("v2/templates/specialists/agents/planner.md", "few lines", "BAD ADVICE")
		s.write("v2/templates/specialists/agents/welder.md", "Weld.\n")
		s.write("v2/templates/specialists/agents/scribe.md", s.read("v2/templates/specialists/agents/copywriter.md"))
		s.discard("v2/templates/specialists/agents/copywriter.md")
		s.write("v2/templates/release.json", `{"renamed": {"copywriter": "scribe"}}`)
		s.swap("v2/plugins/billing/owned.json", `"dirs": [`, `"dirs": [{"name": "vouchers", "purpose": "paid"},`)
		s.ok(withTemplates("provision", "root/a", "--plugin", "billing")...)
		s.asFormat1("root/a", "platform")
		s.ok("disable", "root/a", "copywriter")
		s.swap("root/a/specialists/agents/planner.md", "name: planner\n", "name: planner\nmodel: large\n")
		files := func() image { return s.image("root/a").without(ownState) }
		before := files()

		if jobFirst {
			s.ok("reconcile", "--all", "root", "--platform", "v2")
		}
		s.ok("upgrade", "root", "--platform", "v2", "--guard-bin", binary)
		matches(t, s.read("root/a/specialists/agents/planner.md"), "(?s)model: large.*BAD ADVICE")
		if s.has("root/a/" + stateFolder + "/templates.json") {
			t.Error("the upgrade left format 1's record")
		}
		// Nothing recorded the old platform's id, but a job that still names it takes nothing back.
		matches(t, s.ok("reconcile", "--all", "root", "--platform", "platform").stderr, "op=stale-platform")
		matches(t, s.read("root/a/SCHEMA.md"), "^vouchers$")

		s.ok("rollback", "root")
		s.ok("reconcile", "--all", "root", "--platform", "v2")
		if changed := before.differences(files()); changed != "" {
			t.Errorf("with the job first: %v; the rollback left:\n%s", jobFirst, changed)
		}
		s.ok("upgrade", "root", "--platform", "v2", "--guard-bin", binary)
		matches(t, s.read("root/a/specialists/agents/planner.md"), "(?s)model: large.*BAD ADVICE")
	}
}

func TestRootDropsOnlyReleasesThatNothingNeeds(t *testing.T) {
	t.Parallel()
	s := memorySandbox(t)
	ids := map[int]string{}
	upgrade := func(n int) {
		s.write("platform/templates/release.json", fmt.Sprintf(`{"version": "%d"}`, n))
		ids[n] = matches(t, s.ok(withTemplates("upgrade", "root", "--json")...).stdout, `"rollout":\{"release":"(\w+)"`)[1]
	}
	stored := func(n int) bool { return s.has("root/.sitedesk/releases/" + ids[n] + ".texts") }
	s.ok(withTemplates("provision", "root/a")...)
	s.ok(withTemplates("provision", "root/held")...)
	upgrade(1)
	s.ok("hold", "root/held")
	for n := 2; n <= 5; n++ {
		upgrade(n)
	}
	if !stored(2) {
		t.Fatal("a release that a kept record needs was dropped")
	}
	records, err := os.ReadDir(s.path("root/a", historyFolder))
	must(t, err)
	for _, record := range records {
		s.discard("root/a/" + historyFolder + "/" + record.Name())
	}
	upgrade(6)
	var kept []string
	for n := 1; n <= 6; n++ {
		if stored(n) {
			kept = append(kept, fmt.Sprint(n))
		}
	}
	if got := strings.Join(kept, " "); got != "1 5 6" {
		t.Errorf("the root keeps %s, want the held account's, the way back and the present one", got)
	}
}
