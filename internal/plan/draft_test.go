package plan_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/plan/plantest"
)

func describe(p plan.Plan) string {
	var steps []string
	for _, s := range p.Steps {
		steps = append(steps, strings.Join(strings.Fields(fmt.Sprint(s.Op, " ", s.From, " ", s.Path, " ", s.Why)), " "))
	}
	return strings.Join(steps, "; ")
}

func TestSteps(t *testing.T) {
	put := func(path, data, why string, phase plan.Phase) plan.Put {
		return plan.Put{Path: path, Data: data, Why: why, Phase: phase}
	}
	for name, c := range map[string]struct {
		planner func(d *plan.Draft) error
		want    string
	}{
		"the same bytes": {func(d *plan.Draft) error { return d.Write(put("a/f", "old", "x", 0)) }, ""},
		"there and back": {func(d *plan.Draft) error {
			return errors.Join(d.Write(put("a/f", "new", "x", 0)), d.Write(put("a/f", "old", "y", 0)))
		}, ""},
		"two writes fold": {func(d *plan.Draft) error {
			return errors.Join(d.Write(put("a/f", "new", "x", 0)), d.Write(put("a/f", "newer", "y", 0)))
		}, "update a/f [x y]"},
		"folders first": {func(d *plan.Draft) error {
			return errors.Join(d.Remove("a/f", "x", plan.Late), d.Write(put("b/c/f", "", "y", 0)), d.Write(put(layout.StateDir+"/r", "", "z", plan.Early)))
		}, "mkdir b [y]; mkdir b/c [y]; create .claude/sitedesk/r [z]; create b/c/f [y]; remove a/f [x]"},
		"a folder that is not empty stays": {func(d *plan.Draft) error { return d.Rmdir("a", 0o755, "x") }, ""},
		"one that the plan empties goes": {func(d *plan.Draft) error {
			return errors.Join(d.Move("a/f", "f", "x"), d.Rmdir("a", 0o755, "y"))
		}, "move a/f f [x]; rmdir a [y]"},
		"no move onto a file": {func(d *plan.Draft) error {
			if d.Move("a/f", "g", "x") == nil {
				return errors.New("it was not refused")
			}
			return nil
		}, ""},
	} {
		p := plantest.Files{"a/f": "old", "g": ""}.Run(func(d *plan.Draft) { d.Fail(c.planner(d)) })
		if got := describe(p); got != c.want || len(p.Errors) > 0 {
			t.Errorf("%s: %q, %v; want %q", name, got, p.Errors, c.want)
		}
	}
}

func TestPlannersSeeEarlierStepsAndNoLeftovers(t *testing.T) {
	d := plan.NewDraft("/x", plantest.Files{"a/f": "old", "a/" + layout.TempPrefix + "12": "", "a/" + layout.TempPrefix + "mine": ""})
	if err := d.Move("a/f", "a/g", "x"); err != nil {
		t.Fatal(err)
	}
	entries, _ := d.List("a")
	_, stayed, _ := d.Read("a/f")
	moved, _, _ := d.Read("a/g")
	if want := []plan.Entry{{Name: layout.TempPrefix + "mine"}, {Name: "g"}}; !slices.Equal(entries, want) || stayed || moved != "old" || !d.HasTempFiles {
		t.Errorf("entries %v, stayed %v, moved %q, litter %v", entries, stayed, moved, d.HasTempFiles)
	}
}

type failingDisk struct{ plantest.Files }

var errDisk = errors.New("input/output error")

func (failingDisk) TransientErr() error { return errDisk }

func TestPlanMadeOnAFailingDiskIsDropped(t *testing.T) {
	d := plan.NewDraft("/x", failingDisk{})
	d.Fail(errors.Join(d.Write(plan.Put{Path: "f"}), errDisk, errors.New("another")))
	if p := d.Finish(); len(p.Steps) > 0 || len(p.Errors) != 2 {
		t.Errorf("%s, %q", describe(p), p.Errors)
	}
}
