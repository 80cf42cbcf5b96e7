package account

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/state"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// sample makes an account of files, and of links where the content starts with "->".
func sample(t *testing.T, files map[string]string) *Dir {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	check(t, err)
	dir = filepath.Join(dir, "account")
	check(t, os.Mkdir(dir, 0o755))
	for name, data := range files {
		path := filepath.Join(dir, name)
		check(t, os.MkdirAll(filepath.Dir(path), 0o755))
		if to, isLink := strings.CutPrefix(data, "->"); isLink {
			check(t, os.Symlink(to, path))
		} else {
			check(t, os.WriteFile(path, []byte(data), 0o644))
		}
	}
	a, err := Open(dir, Options{Closed: strings.Fields})
	check(t, err)
	t.Cleanup(a.Close)
	return a
}

func (a *Dir) run(run Run, planner func(d *plan.Draft) error) plan.Plan {
	return a.Apply(run, func() plan.Plan {
		d := plan.NewDraft(a.path, a)
		d.Fail(planner(d))
		return d.Finish()
	})
}

func TestWhereLinksMayLead(t *testing.T) {
	a := sample(t, map[string]string{
		"SCHEMA.md": "vault", "open/file": "x", "secrets/key": "x", "vault/key": "x", "../outside": "x",
		"open/near": "->file", "open/round": "->../../account/open/file", "open/out": "->../../outside", "open/up": "->..",
		"open/key": "->../secrets/key", "open/vault": "->../vault/key", "open/chain": "->../secrets/link", "open/loop": "->loop",
		"secrets/link": "->key", ".claude/out": "->../../outside",
	})
	for name, want := range map[string]string{
		"open/near": "rw", "open/round": "rw", "open/up/open/file": "rw", "secrets/link": "rw", ".claude/out": "r-",
		"open/out": "--", "open/key": "--", "open/vault": "--", "open/chain": "--", "open/up/secrets/key": "--", "open/loop": "--", "../outside": "--",
	} {
		got := []byte("--")
		if _, err := a.Read(name); err == nil {
			got[0] = 'r'
		}
		if a.Writable(name) == nil {
			got[1] = 'w'
		}
		if string(got) != want {
			t.Errorf("%s: %s, want %s", name, got, want)
		}
	}
}

func TestOnlyTransientFailuresAreKept(t *testing.T) {
	for errno, want := range map[unix.Errno]bool{unix.EIO: true, unix.EMFILE: true, unix.ESTALE: true, unix.EACCES: false, unix.ENOENT: false, unix.ELOOP: false} {
		a := Absent("/x")
		_ = a.readFault("f", errno)
		if got := a.TransientErr() != nil; got != want || a.TransientErr() != nil {
			t.Errorf("%v: %v, want %v once", errno, got, want)
		}
	}
}

func TestFailedWriteLeavesNoFolderBehind(t *testing.T) {
	a := sample(t, map[string]string{"SCHEMA.md": ""})
	p := a.run(Run{ID: "r", Command: "test"}, func(d *plan.Draft) error {
		return d.Write(plan.Put{Path: "new/" + strings.Repeat("x", 300)})
	})
	if entries, _ := a.List("."); len(p.Errors) != 1 || len(p.Steps) > 0 || len(entries) != 1 {
		t.Errorf("errors %v, steps %v, entries %v", p.Errors, p.Steps, entries)
	}
}

func TestFileThatAppearsMeanwhileIsNotReplaced(t *testing.T) {
	a := sample(t, nil)
	p := a.run(Run{ID: "r", Command: "test"}, func(d *plan.Draft) error {
		old, exists, _ := d.Read("f")
		if !exists {
			check(t, os.WriteFile(filepath.Join(a.path, "f"), []byte("theirs "), 0o644))
		}
		return d.Write(plan.Put{Path: "f", Data: old + "ours"})
	})
	if file, _ := a.Read("f"); file.Data != "theirs ours" || len(p.Errors) > 0 || len(p.Steps) != 1 {
		t.Errorf("%q, %+v", file.Data, p)
	}
}

func TestHistoryKeepsTwentyRunsAndTheLastUpgrade(t *testing.T) {
	a := sample(t, nil)
	for i := range 25 {
		run := Run{ID: fmt.Sprint(i), Command: "hooks install"}
		if i < 2 {
			run.Command = "upgrade"
		}
		p := a.run(run, func(d *plan.Draft) error { return d.Write(plan.Put{Path: "caf\xe9", Data: "\xff" + run.ID}) })
		if len(p.Errors) > 0 && errors.Is(p.Errors[0], unix.EILSEQ) {
			t.Skip("this file system takes only UTF-8 names")
		}
	}
	d := plan.NewDraft(a.path, a)
	names, err := state.History(d)
	check(t, err)
	if want := []state.RecordName{{Number: 2, Run: "1", Command: "upgrade"}, {Number: 6, Run: "5", Command: "hooks install"}}; len(names) != 21 || !slices.Equal(names[:2], want) {
		t.Fatal(names)
	}
	record, err := state.ReadRecord(d, names[20])
	steps := record.Steps
	check(t, err)
	if len(steps) != 1 || steps[0].Path != "caf\xe9" || steps[0].Before.Data != "\xff23" || steps[0].After.Data != "\xff24" {
		t.Errorf("%+v", steps)
	}
}

func TestRunTooLargeToRecordLeavesItsLargestFilesForTheNext(t *testing.T) {
	a := sample(t, nil)
	a.opts.Limit = 10_000
	sizes := map[string]int{layout.SchemaFile: 5000, layout.StoreFile: 4500, "large": 4000, "medium": 3000, "small": 10}
	write := func(d *plan.Draft) error {
		for _, name := range slices.Sorted(maps.Keys(sizes)) {
			d.Fail(d.Write(plan.Put{Path: name, Data: strings.Repeat(name[:1], sizes[name])}))
		}
		return nil
	}
	p := a.run(Run{ID: "1", Command: "test"}, write)
	if got := fmt.Sprint(plan.Changes(p.Steps)); len(p.Steps) != 3 || strings.Contains(got, "large") || strings.Contains(got, "medium") {
		t.Errorf("written: %s", got)
	}
	if len(p.Errors) != 2 || !strings.HasPrefix(p.Errors[0].Error(), "large: ") || !strings.HasPrefix(p.Errors[1].Error(), "medium: ") {
		t.Errorf("failed: %v", p.Errors)
	}
	if p := a.run(Run{ID: "2", Command: "test"}, write); len(p.Steps) != 2 || len(p.Errors) > 0 {
		t.Errorf("the next run: %v, %v", plan.Changes(p.Steps), p.Errors)
	}
}

func TestRunsOfOneStreamPushOutNoOthers(t *testing.T) {
	a := sample(t, nil)
	commands := slices.Concat([]string{"disable"}, slices.Repeat([]string{"settings set", "reconcile"}, keptRuns+5))
	for i, command := range commands {
		a.run(Run{ID: fmt.Sprint(i), Command: command}, func(d *plan.Draft) error { return d.Write(plan.Put{Path: "f", Data: fmt.Sprint(i)}) })
	}
	names, err := state.History(plan.NewDraft(a.path, a))
	if len(names) != 1+2*keptRuns || names[0].Command != "disable" || names[1].Run != "11" {
		t.Error(names, err)
	}
}

func TestFileThatStaysOpenForWritingIsKept(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux tells that a file is open")
	}
	t.Parallel()
	a := sample(t, map[string]string{"f": "old\n"})
	held, err := os.OpenFile(a.path+"/f", os.O_WRONLY|os.O_APPEND, 0)
	check(t, err)
	defer held.Close()
	p := a.run(Run{ID: "r", Command: "test"}, func(d *plan.Draft) error { return d.Write(plan.Put{Path: "f", Data: "new\n"}) })
	_, err = held.WriteString("late\n")
	check(t, err)
	now, _ := a.Read("f")
	kept, _ := a.Read("f.displaced-1")
	if now.Data != "new\n" || kept.Data != "old\nlate\n" || len(p.Findings) != 1 || p.Findings[0].Path != "f.displaced-1" {
		t.Errorf("%q, %q, %v", now.Data, kept.Data, p.Findings)
	}
}

func TestLocateFollowsLinksThatDangle(t *testing.T) {
	a := sample(t, map[string]string{"dotfiles/file": "x", "link": "->dotfiles/file", "dangling": "->dotfiles/new", "loop": "->loop"})
	for name, want := range map[string]string{"link": "file", "dangling": "new", "dangling/a/b": "new/a/b"} {
		if dir, rest, err := Locate(filepath.Join(a.path, name)); dir != filepath.Join(a.path, "dotfiles") || rest != want || err != nil {
			t.Errorf("%s: %s, %s, %v", name, dir, rest, err)
		}
	}
	if _, _, err := Locate(filepath.Join(a.path, "loop")); err == nil {
		t.Error("a loop was located")
	}
}

func TestHistoryKeepsTheLastRunThatChangedTemplates(t *testing.T) {
	a := sample(t, map[string]string{"SCHEMA.md": ""})
	commands := append([]string{"upgrade", "provision", "upgrade", "provision"}, slices.Repeat([]string{"disable"}, keptRuns)...)
	for i, command := range commands {
		path := "file"
		if i < 2 {
			path = state.ReleaseFile
		}
		a.run(Run{ID: fmt.Sprint(i), Command: command}, func(d *plan.Draft) error { return d.Write(plan.Put{Path: path, Data: fmt.Sprint(i)}) })
	}
	names, err := state.History(plan.NewDraft(a.path, a))
	if len(names) != keptRuns+2 || names[0].Run != "1" || names[1].Run != "2" {
		t.Error(names, err)
	}
}

func TestUnwritableTrailIsWarnedOfAndFailsNothing(t *testing.T) {
	a := sample(t, map[string]string{".claude/sitedesk/audit-operator.jsonl/x": ""})
	p := a.run(Run{ID: "r", Command: "test"}, func(d *plan.Draft) error { return d.Write(plan.Put{Path: "f"}) })
	if len(p.Errors) > 0 || len(p.Steps) != 1 || len(p.Findings) != 1 || p.Findings[0].Kind != plan.TrailFailed {
		t.Errorf("%+v", p)
	}
}

func TestReadOnlyFolderCostsOnePlanMoreHoweverManyFiles(t *testing.T) {
	if os.Geteuid() == 0 {
		t.Skip("root may write anywhere")
	}
	a, plans := sample(t, map[string]string{"closed/x": ""}), 0
	check(t, os.Chmod(a.path+"/closed", 0o555))
	defer func() { check(t, os.Chmod(a.path+"/closed", 0o755)) }()
	p := a.run(Run{ID: "r", Command: "test"}, func(d *plan.Draft) error {
		plans++
		for i := range 10 {
			d.Fail(d.Write(plan.Put{Path: fmt.Sprint("closed/", i)}))
		}
		return d.Write(plan.Put{Path: "open"})
	})
	if plans != 2 || len(p.Errors) != 10 || len(p.Steps) != 1 {
		t.Errorf("%d plans: %+v", plans, p)
	}
}
