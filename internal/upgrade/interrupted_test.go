package upgrade

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/sitedesk/sitedesk-account/internal/format/merge"
	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/plan/plantest"
	"github.com/sitedesk/sitedesk-account/internal/specialist"
	"github.com/sitedesk/sitedesk-account/internal/state"
	"github.com/sitedesk/sitedesk-account/registry"
	"github.com/sitedesk/sitedesk-account/templates"
)

// upgradeAccount merges and prunes in memory, where a run can be cut short at each of its steps.
func upgradeAccount(t *testing.T, account plantest.Files, opts Options) plan.Plan {
	t.Helper()
	opts.Prune = true
	p := account.Run(finishing(opts.Plan))
	if len(p.Errors) > 0 {
		t.Fatal(p.Errors)
	}
	return p
}

func withLines(t *testing.T, account plantest.Files, to *templates.Platform) plan.Plan {
	t.Helper()
	return upgradeAccount(t, account, Options{Platform: to})
}

// cutShort returns the account as a run leaves it that makes only its first n steps, besides its texts and its record.
func cutShort(account plantest.Files, steps []plan.Step, n int) plantest.Files {
	account = maps.Clone(account)
	account.Run(func(d *plan.Draft) {
		names, _ := state.History(d)
		name := state.RecordName{Number: state.NextNumber(names), Run: fmt.Sprint("r", len(names)), Command: "upgrade"}
		account[name.Path()], _ = state.Encoder{}.Marshal(state.Record{Header: state.Header{Run: name.Run}, Steps: steps})
		for i, s := range steps {
			if i < n || s.Path == state.TextStoreFile {
				d.Steps = append(d.Steps, s)
			}
		}
	})
	return account
}

// killedBefore is cutShort for an upgrade that comes up to the write of a path.
func killedBefore(t *testing.T, account plantest.Files, to *templates.Platform, path string) plantest.Files {
	steps := withLines(t, maps.Clone(account), to).Steps
	return cutShort(account, steps, slices.IndexFunc(steps, func(s plan.Step) bool { return s.Path == path }))
}

func TestAFileIsJudgedByTheChangesOfAKilledRun(t *testing.T) {
	text := func(words string) string { return strings.ReplaceAll(words, " ", "\n\n") + "\n" }
	v1 := load(t, files{planner: "Old.\n", roofer: text("a b c d")})
	v2 := load(t, files{planner: "New.\n", roofer: text("A b C d")})
	for name, c := range map[string]struct {
		edited, onward, back string
		conflict             bool
	}{
		"all of them":          {"A b C d", "A b C d", "a b c d", false},
		"all, and an edit":     {"A b C d mine", "A b C d mine", "a b c d mine", false},
		"none of them":         {"a b c d", "A b C d", "a b c d", false},
		"none, and an edit":    {"a b c d mine", "A b C d mine", "a b c d mine", false},
		"none, and many edits": {"a b c d b b d d", "A b C d b b d d", "a b c d b b d d", false},
		"a mixture":            {"A b c d", "A b c d", "A b c d", true},
	} {
		for to, want := range map[*templates.Platform]string{v2: c.onward, v1: c.back} {
			account := plantest.Files{}
			withLines(t, account, v1)
			account = killedBefore(t, account, v2, roofer)
			account[roofer] = text(c.edited)
			for run := range 2 {
				got := withLines(t, account, to)
				if account[roofer] != text(want) || slices.Contains(kindsOf(got.Findings), plan.Conflict) != c.conflict {
					t.Errorf("%s, run %d (back: %v): got %q with %v", name, run, to == v1, account[roofer], got.Findings)
				}
			}
			if !c.conflict {
				continue
			}
			account.Run(func(d *plan.Draft) { Resolve{Path: roofer, Side: merge.Theirs}.Plan(d) })
			if got := withLines(t, account, to); account[roofer] != to.Specialists()["roofer"] || len(got.Steps) > 0 {
				t.Errorf("%s (back: %v): resolve gives %q, and then %v", name, to == v1, account[roofer], got.Steps)
			}
		}
	}
}

// Two upgrades in a row are killed, each at any step. A third, to any release, leaves what it would have left anyway.
func TestKilledUpgradesLeaveNoTrace(t *testing.T) {
	releases := []*templates.Platform{
		load(t, files{planner: described("planner", "Plans."), roofer: described("roofer", "Roofs."), notes: "One.\n"}),
		load(t, files{planner: described("planner", "Plans more."), tiler: described("tiler", "Tiles."), notes + "2": ""}),
		load(t, files{planner: described("planner", "Plans most."), slater: described("slater", "Slates."), notes: "Three.\n"}),
	}
	start := plantest.Files{}
	withLines(t, start, releases[0])
	start[planner] += "\nOurs.\n"
	start.Run(func(d *plan.Draft) { registry.SwitchPlanner{Name: "roofer", Disable: true}.Plan(d) })
	var want []plantest.Files
	for _, to := range releases {
		account := maps.Clone(start)
		withLines(t, account, to)
		want = append(want, withoutState(account))
	}
	first := withLines(t, maps.Clone(start), releases[1]).Steps
	for m := range first {
		once := cutShort(start, first, m)
		second := withLines(t, maps.Clone(once), releases[2]).Steps
		for n := range second {
			last := (m + n) % len(releases)
			account := cutShort(once, second, n)
			got := withLines(t, account, releases[last])
			if !maps.Equal(withoutState(account), want[last]) || len(got.Findings) > 0 {
				t.Errorf("after %d and %d steps, release %d finds %v", m, n, last, got.Findings)
				for name, data := range withoutState(account) {
					if data != want[last][name] {
						t.Errorf("%s is %q", name, data[max(0, len(data)-100):])
					}
				}
			}
		}
	}
}

func withoutState(account plantest.Files) plantest.Files {
	account = maps.Clone(account)
	maps.DeleteFunc(account, func(name, _ string) bool { return layout.IsState(name) })
	return account
}

func TestARenameThatIsCutShortIsFinishedOrTakenBack(t *testing.T) {
	v1 := load(t, files{planner: described("planner", "Plans."), roofer: described("roofer", "Roofs.")})
	v2 := load(t, files{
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
			account := cutShort(start, steps, n)
			withLines(t, account, to)
			got, want := withoutState(account), withoutState(want)
			for name, data := range account {
				if strings.Contains(name, "/withheld/") && !strings.Contains(name, "welder") && !strings.Contains(data, map[bool]string{true: "roofer**: Roofs.", false: "tiler**: Tiles."}[to == v1]) {
					t.Errorf("after %d steps, %s holds %s", n, name, data)
				}
			}
			if !maps.Equal(got, want) {
				t.Errorf("after %d steps (back: %v), the files are %q", n, to == v1, slices.Sorted(maps.Keys(got)))
			}
		}
	}
}

func TestALineThatAFormat1UpgradeLeftBehindFollowsItsDescription(t *testing.T) {
	const older, newer = `---\nname: roofer\ndescription: Roofs.\n---\nYou are the roofer.\n\nWork.\n`, `---\nname: roofer\ndescription: Tiles.\n---\nYou are the roofer.\n\nWork.\n`
	account := plantest.Files{
		roofer: described("roofer", "Tiles."), specialist.RoutingFile: "- **specialists:roofer**: Roofs.\n",
		layout.StateDir + "/templates.json": `{"format":1,"files":{"` + roofer + `":"` + newer + `"}}`,
		layout.StateDir + "/history/000001_20260105-093000-4be1c7_upgrade.json": `{"format":1,"run":"20260105-093000-4be1c7","time":"2026-01-05T09:30:00Z","command":"upgrade",` +
			`"steps":[{"path":"` + roofer + `","op":"update","before":{"mode":"0644","data":"` + older + `"},"after":{"mode":"0644","data":"` + newer + `"}}]}`,
	}
	withLines(t, account, load(t, files{roofer: account[roofer]}))
	if got := account[specialist.RoutingFile]; got != "- **specialists:roofer**: Tiles.\n" {
		t.Errorf("the line is %q", got)
	}
}

func TestASecondRenameThatIsCutShortIsTakenBackToTheFirstName(t *testing.T) {
	release := func(name, renamed string) *templates.Platform {
		return load(t, files{"specialists/agents/" + name + ".md": described(name, "Roofs."), "release.json": `{"renamed": {` + renamed + `}}`})
	}
	v1, v2, v3 := release("roofer", ""), release("tiler", `"roofer": "tiler"`), release("slater", `"tiler": "slater"`)
	start := plantest.Files{}
	withLines(t, start, v1)
	start.Run(func(d *plan.Draft) { registry.SwitchPlanner{Name: "roofer", Disable: true}.Plan(d) })
	want := withoutState(start)
	withLines(t, start, v2)
	steps := withLines(t, maps.Clone(start), v3).Steps
	for n := range len(steps) + 1 {
		account := cutShort(start, steps, n)
		withLines(t, account, v1)
		if !maps.Equal(withoutState(account), want) {
			t.Errorf("after %d steps, the store is %q, in %d files for %d", n, account[specialist.StoreFile], len(withoutState(account)), len(want))
		}
	}
}
