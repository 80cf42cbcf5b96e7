package provision

import (
	"maps"
	"strings"
	"testing"

	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/plan/plantest"
	"github.com/sitedesk/sitedesk-account/internal/specialist"
	"github.com/sitedesk/sitedesk-account/registry"
	"github.com/sitedesk/sitedesk-account/templates"
)

func described(name, description string) string {
	return "---\nname: " + name + "\ndescription: " + description + "\n---\nWork.\n"
}

// withLines upgrades and prunes, and reconciles the routing lines.
func withLines(t *testing.T, account plantest.Files, to *templates.Platform) plan.Plan {
	t.Helper()
	p := account.Run(func(d *plan.Draft) {
		result := mergeOptions{Platform: to, Prune: true}.Plan(d)
		registry.Routing{Pruned: result.Pruned}.Plan(d)
		result.Finish(d)
	})
	if len(p.Errors) > 0 {
		t.Fatal(p.Errors)
	}
	return p
}

func withoutState(account plantest.Files) plantest.Files {
	files := maps.Clone(account)
	maps.DeleteFunc(files, func(name, _ string) bool { return layout.IsState(name) })
	return files
}

func TestARenameThatIsCutShortIsFinishedOrTakenBack(t *testing.T) {
	v1 := load(t, map[string]string{planner: described("planner", "Plans."), roofer: described("roofer", "Roofs.")})
	v2 := load(t, map[string]string{
		"specialists/agents/scheduler.md": described("scheduler", "Schedules."), "specialists/agents/tiler.md": described("tiler", "Tiles."),
		"release.json": `{"renamed": {"planner": "scheduler", "roofer": "tiler"}}`, "specialists/agents/welder.md": described("welder", "Welds."),
	})
	start := plantest.Files{}
	withLines(t, start, v1)
	start[planner] += "Ours.\n"
	start.Run(func(d *plan.Draft) { registry.SwitchPlanner{Name: "roofer", Disable: true}.Plan(d) })
	finished := maps.Clone(start)
	steps := withLines(t, finished, v2).Steps
	for n := range len(steps) + 1 {
		for to, want := range map[*templates.Platform]plantest.Files{v1: start, v2: finished} {
			account := maps.Clone(start)
			account.Run(func(d *plan.Draft) { d.Steps = append(d.Steps, steps[:n]...) })
			withLines(t, account, to)
			got, want := withoutState(account), withoutState(want)
			for name, data := range account {
				if strings.Contains(name, "/withheld/") && !strings.Contains(name, "welder") && !strings.Contains(data, map[bool]string{true: "roofer**: Roofs.", false: "tiler**: Tiles."}[to == v1]) {
					t.Errorf("after %d steps, %s holds %s", n, name, data)
				}
			}
			for name := range got {
				if got[name] != want[name] || len(got) != len(want) {
					t.Errorf("after %d steps (back: %v), %s is %q, want %q", n, to == v1, name, got[name], want[name])
				}
			}
		}
	}
}

func TestALineThatAFormat1UpgradeLeftBehindFollowsItsDescription(t *testing.T) {
	const older, newer = `---\nname: roofer\ndescription: Roofs.\n---\nWork.\n`, `---\nname: roofer\ndescription: Tiles.\n---\nWork.\n`
	account := plantest.Files{
		roofer: described("roofer", "Tiles."), specialist.RoutingFile: "- **specialists:roofer**: Roofs.\n",
		layout.StateDir + "/templates.json": `{"format":1,"files":{"` + roofer + `":"` + newer + `"}}`,
		layout.StateDir + "/history/000001_20260105-093000-4be1c7_upgrade.json": `{"format":1,"run":"20260105-093000-4be1c7","time":"2026-01-05T09:30:00Z","command":"upgrade",` +
			`"steps":[{"path":"` + roofer + `","op":"update","before":{"mode":"0644","data":"` + older + `"},"after":{"mode":"0644","data":"` + newer + `"}}]}`,
	}
	withLines(t, account, load(t, map[string]string{roofer: account[roofer]}))
	if got := account[specialist.RoutingFile]; got != "- **specialists:roofer**: Tiles.\n" {
		t.Errorf("the line is %q", got)
	}
}

func TestASecondRenameThatIsCutShortIsTakenBackToTheFirstName(t *testing.T) {
	release := func(name, renamed string) *templates.Platform {
		return load(t, map[string]string{"specialists/agents/" + name + ".md": described(name, "Roofs."), "release.json": `{"renamed": {` + renamed + `}}`})
	}
	v1, v2, v3 := release("roofer", ""), release("tiler", `"roofer": "tiler"`), release("slater", `"tiler": "slater"`)
	start := plantest.Files{}
	withLines(t, start, v1)
	start.Run(func(d *plan.Draft) { registry.SwitchPlanner{Name: "roofer", Disable: true}.Plan(d) })
	want := withoutState(start)
	withLines(t, start, v2)
	steps := withLines(t, maps.Clone(start), v3).Steps
	for n := range len(steps) + 1 {
		account := maps.Clone(start)
		account.Run(func(d *plan.Draft) { d.Steps = append(d.Steps, steps[:n]...) })
		withLines(t, account, v1)
		if !maps.Equal(withoutState(account), want) {
			t.Errorf("after %d steps, the store is %q, in %d files for %d", n, account[specialist.StoreFile], len(withoutState(account)), len(want))
		}
	}
}
