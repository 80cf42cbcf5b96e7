package plan_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/testenv"
)

func file(data string) *plan.File { return &plan.File{Data: data, Mode: plan.FileMode} }

func step(op plan.Op, from, path string, before, after *plan.File) plan.Step {
	return plan.Step{Change: plan.Change{Op: op, From: from, Path: path}, Before: before, After: after}
}

func TestEachFileIsShownOnce(t *testing.T) {
	const renamed = "diff --git a/x/a b/x/b\nrename from x/a\nrename to x/b\n"
	const rewritten = renamed + "--- a/x/a\n+++ b/x/b\n@@ -1 +1 @@\n-old\n+new\n"
	older, newer := file("old\n"), file("new\n")
	for want, plans := range map[string][][]plan.Step{
		renamed: {{step(plan.Move, "a", "b", nil, nil)}, {step(plan.Move, "a", "c", nil, older), step(plan.Move, "c", "b", nil, older)}},
		rewritten: {
			{step(plan.Move, "a", "b", nil, older), step(plan.Update, "", "b", older, newer)},
			{step(plan.Update, "", "a", older, newer), step(plan.Move, "a", "b", nil, newer)},
		},
		"diff --git a/x/a b/x/a\nold mode 100644\nnew mode 100600\n": {{step(plan.Update, "", "a", older, &plan.File{Data: "old\n", Mode: 0o600})}},
		"": {
			{step(plan.Mkdir, "", "a", nil, file("")), step(plan.Create, "", layout.StateDir+"/a", nil, newer)},
			{step(plan.Create, "", "a", nil, newer), step(plan.Remove, "", "a", newer, nil)},
		},
	} {
		for _, steps := range plans {
			if got := plan.Diff("x", steps); got != want {
				t.Errorf("got\n%s\nwant\n%s", got, want)
			}
		}
	}
}

// Many texts of few distinct lines, which is where diffs go wrong.
func TestGitAndPatchMakeTheNewTexts(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	lines := []string{"a\n", "b\n", "a\r\n", "\n", "caf\xe9\n", "é\n", "-- a\n", "@@\n", "no end"}
	var steps []plan.Step
	for i := range 300 {
		var before, after strings.Builder
		for range random.IntN(1 + i*i/100) {
			line, fate := lines[random.IntN(len(lines))], random.IntN(2+i%20)
			if fate != 0 {
				before.WriteString(line)
			}
			if fate != 1 {
				after.WriteString(line)
			}
		}
		name := fmt.Sprint(i, []string{"", " a", `"\`, "é $\t"}[i%4])
		if before.String() != after.String() {
			steps = append(steps, step(plan.Update, "", name, file(before.String()), file(after.String())))
		}
	}
	for _, program := range [][]string{{"git", "apply"}, {"patch", "-p1", "--binary", "--batch", "--fuzz=0"}} {
		t.Run(program[0], func(t *testing.T) {
			testenv.Program(t, program[0])
			dir := t.TempDir()
			for _, s := range steps {
				if err := os.WriteFile(filepath.Join(dir, s.Path), []byte(s.Before.Data), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			cmd := exec.Command(program[0], program[1:]...)
			cmd.Dir, cmd.Stdin = filepath.Dir(dir), strings.NewReader(plan.Diff(filepath.Base(dir), steps))
			cmd.Env = []string{"GIT_CEILING_DIRECTORIES=" + filepath.Dir(cmd.Dir), "GIT_CONFIG_NOSYSTEM=1"}
			if out, err := cmd.CombinedOutput(); err != nil {
				t.Fatalf("%v: %.2000s", err, out[max(len(out)-1000, 0):])
			}
			for _, s := range steps {
				if got, _ := os.ReadFile(filepath.Join(dir, s.Path)); string(got) != s.After.Data {
					t.Fatalf("%q is %q, want %q", s.Path, got, s.After.Data)
				}
			}
		})
	}
}
