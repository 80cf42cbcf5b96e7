package provision

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sitedesk/sitedesk-account/internal/format/merge"
	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/plan/plantest"
	"github.com/sitedesk/sitedesk-account/templates"
)

const (
	planner = "specialists/agents/planner.md"
	roofer  = "specialists/agents/roofer.md"
)

// load makes a platform of templates, each by its path below templates/.
func load(t *testing.T, files map[string]string) *templates.Platform {
	t.Helper()
	dir := t.TempDir()
	for name, data := range files {
		path := filepath.Join(dir, "templates", name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(data), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	p, err := templates.Load(dir)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func mergeInto(account plantest.Files, opts mergeOptions) plan.Plan {
	return account.Run(func(d *plan.Draft) { opts.Plan(d).Finish(d) })
}

func hasFinding(p plan.Plan, kind plan.Kind) bool {
	return slices.ContainsFunc(p.Findings, func(f plan.Finding) bool { return f.Kind == kind })
}

func TestMergesAgainstTheRecordedBase(t *testing.T) {
	v1 := load(t, map[string]string{planner: "one\n\ntwo\n\nthree\n"})
	v2 := load(t, map[string]string{planner: "one\n\ntwo\n\nTHREE\n"})
	for name, c := range map[string]struct {
		edited, want string
		side         merge.Side
		conflict     bool
	}{
		"unedited":         {edited: "one\n\ntwo\n\nthree\n", want: "one\n\ntwo\n\nTHREE\n"},
		"edited elsewhere": {edited: "mine\n\ntwo\n\nthree\n", want: "mine\n\ntwo\n\nTHREE\n"},
		"same place":       {edited: "one\n\ntwo\n\nmine\n", want: "one\n\ntwo\n\nmine\n", conflict: true},
		"overwrite":        {edited: "one\n\ntwo\n\nmine\n", want: "one\n\ntwo\n\nTHREE\n", side: merge.Theirs},
		"keep edits":       {edited: "one\n\ntwo\n\nmine\n", want: "one\n\ntwo\n\nmine\n", side: merge.Ours},
	} {
		t.Run(name, func(t *testing.T) {
			account := plantest.Files{}
			mergeInto(account, mergeOptions{Platform: v1})
			account[planner] = c.edited
			got := mergeInto(account, mergeOptions{Platform: v2, Side: c.side})
			if account[planner] != c.want || hasFinding(got, plan.Conflict) != c.conflict || len(got.Errors) > 0 {
				t.Errorf("got %q with %v and %v", account[planner], got.Findings, got.Errors)
			}
			if again := mergeInto(account, mergeOptions{Platform: v2}); len(again.Steps) > 0 || hasFinding(again, plan.Conflict) != c.conflict {
				t.Errorf("a second run plans %v and finds %v", plan.Changes(again.Steps), again.Findings)
			}
		})
	}
}

func TestPrunesOnlyUneditedSpecialists(t *testing.T) {
	v1 := load(t, map[string]string{planner: "Plan.\n", roofer: "Roof.\n"})
	v2 := load(t, map[string]string{planner: "Plan.\n"})
	for _, c := range []struct {
		text         string
		prune, stays bool
	}{{"Roof.\n", false, true}, {"Roof.\n", true, false}, {"Mine.\n", true, true}} {
		account := plantest.Files{}
		mergeInto(account, mergeOptions{Platform: v1})
		account[roofer] = c.text
		got := mergeInto(account, mergeOptions{Platform: v2, Prune: c.prune})
		if _, stays := account[roofer]; stays != c.stays || hasFinding(got, plan.Dropped) != c.stays {
			t.Errorf("%+v: the file stays: %v, with %v", c, stays, got.Findings)
		}
	}
}

func TestBuiltInTemplatesReachNoOtherAccount(t *testing.T) {
	account := plantest.Files{layout.SchemaFile: "# Ours\n"}
	before := maps.Clone(account)
	got := mergeInto(account, mergeOptions{Platform: templates.Defaults()})
	if !maps.Equal(account, before) || !strings.Contains(strings.Join(got.Notes, ""), "--platform") {
		t.Errorf("got %v with the notes %q", plan.Changes(got.Steps), got.Notes)
	}
}

// killed makes only the steps of an upgrade that come before the write of a path.
func killed(account plantest.Files, opts mergeOptions, before string) {
	for _, s := range mergeInto(maps.Clone(account), opts).Steps {
		if s.Path == before {
			return
		}
		if s.After != nil && s.Op != plan.Mkdir {
			account[s.Path] = s.After.Data
		}
	}
}

func TestTakesBackAnUpgradeThatWasCutShort(t *testing.T) {
	const old, changed = "one\n\ntwo\n\nthree\n", "one\n\ntwo\n\nTHREE\n"
	v1 := load(t, map[string]string{planner: old, roofer: old})
	v2 := load(t, map[string]string{planner: changed, roofer: changed})
	for name, c := range map[string]struct{ killedBefore, edit, want string }{
		"written":                     {layout.StateDir + "/release.json", "", old},
		"written, then edited":        {layout.StateDir + "/release.json", "mine\n\ntwo\n\nTHREE\n", "mine\n\ntwo\n\nthree\n"},
		"not written, then edited":    {roofer, "mine\n\ntwo\n\nthree\n", "mine\n\ntwo\n\nthree\n"},
		"edited to what it was to be": {planner, changed, changed},
	} {
		t.Run(name, func(t *testing.T) {
			account := plantest.Files{}
			mergeInto(account, mergeOptions{Platform: v1})
			killed(account, mergeOptions{Platform: v2}, c.killedBefore)
			account[roofer] = cmp.Or(c.edit, account[roofer])
			got := mergeInto(account, mergeOptions{Platform: v1})
			if account[planner] != old || account[roofer] != c.want || len(got.Findings)+len(got.Errors) > 0 {
				t.Errorf("got %q and %q, with %v and %v", account[planner], account[roofer], got.Findings, got.Errors)
			}
		})
	}
}
