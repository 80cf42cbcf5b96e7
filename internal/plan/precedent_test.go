package plan_test

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/plan/plantest"
)

// odd is an account in which one path has another mode, cannot be written, or takes no large file.
type odd struct {
	plantest.Files
	executable, readOnly, small string
}

func (o odd) Peek(name string, buf []byte, withMode bool) (int, fs.FileMode, error) {
	n, mode, err := o.Files.Peek(name, buf, withMode)
	if name == o.executable {
		mode = 0o755
	}
	return n, mode, err
}

func (o odd) Writable(name string) error { return refuseIf(name == o.readOnly) }

func (o odd) Fits(name string, _ int) error { return refuseIf(name == o.small) }

func refuseIf(refused bool) error {
	if refused {
		return fs.ErrPermission
	}
	return nil
}

func sample() plantest.Files { return plantest.Files{"f": "one", "g": "two", "dir/a": ""} }

func sampleWith(name, data string) plantest.Files {
	files := sample()
	maps.Copy(files, plantest.Files{name: data})
	return files
}

func add(p *plan.Precedents[string], src plan.Source, planner func(*plan.Draft)) {
	d := plan.NewDraft("/root/first", src)
	p.Track(d)
	planner(d)
	d.Finish()
	p.Add(d, "first")
}

func finds(p *plan.Precedents[string], src plan.Peeker) bool {
	_, value, ok := p.Find("/root/second", src)
	return ok && value == "first"
}

func readF(d *plan.Draft) { _, _, _ = d.Read("f") }

func writeF(d *plan.Draft) { d.Fail(d.Write(plan.Put{Path: "f", Data: "new", Why: "test"})) }

func TestAPlanIsSharedAsFarAsItsPlannerLooked(t *testing.T) {
	length := &plan.Question[int]{Path: "f", Answer: func(data []byte, _ string) int { return len(data) }}
	known := plan.NewNameSet("a", "b")
	for name, c := range map[string]struct {
		planner      func(*plan.Draft)
		alike, other plan.Peeker
	}{
		"bytes":          {readF, odd{Files: sampleWith("g", ""), executable: "f"}, sampleWith("f", "One")},
		"an absent file": {func(d *plan.Draft) { _, _, _ = d.Read("h") }, sampleWith("i", ""), sampleWith("h", "")},
		"an answer":      {func(d *plan.Draft) { length.Ask(d) }, sampleWith("f", "One"), sampleWith("f", "once")},
		"bytes, too":     {func(d *plan.Draft) { length.Ask(d); readF(d) }, sample(), sampleWith("f", "One")},
		"a name":         {func(d *plan.Draft) { d.Has("h") }, sampleWith("i", ""), sampleWith("h/i", "")},
		"a type":         {func(d *plan.Draft) { _, _, _ = d.Type("dir") }, sampleWith("dir/b", ""), sampleWith("dir", "")},
		"a mode":         {func(d *plan.Draft) { readF(d); d.Perm("f") }, sample(), odd{Files: sample(), executable: "f"}},
		"a listing":      {func(d *plan.Draft) { _, _ = d.List("dir") }, sampleWith("dir/a", "x"), sampleWith("dir/b", "")},
		"other names":    {func(d *plan.Draft) { _, _ = d.Others("dir", known) }, sampleWith("dir/b", ""), sampleWith("dir/c", "")},
		"a kept mode":    {writeF, odd{Files: sample(), executable: "g"}, odd{Files: sample(), executable: "f"}},
		"a refused path": {writeF, odd{Files: sample(), readOnly: "g"}, odd{Files: sample(), readOnly: "f"}},
		"a refused size": {writeF, odd{Files: sample(), small: "g"}, odd{Files: sample(), small: "f"}},
	} {
		var p plan.Precedents[string]
		add(&p, sample(), c.planner)
		if alike, other := finds(&p, c.alike), finds(&p, c.other); !alike || other {
			t.Errorf("%s: shared with an account that is alike: %v; with one that is not: %v", name, alike, other)
		}
	}
}

func TestAPlanThatNoCheckCoversIsNotShared(t *testing.T) {
	files := sampleWith("dir/"+layout.TempPrefix+"1", "")
	files["large"] = strings.Repeat("x", 1<<20)
	for name, planner := range map[string]func(*plan.Draft){
		"its directory":  func(d *plan.Draft) { d.Dir() },
		"its name":       func(d *plan.Draft) { d.Name() },
		"an error":       func(d *plan.Draft) { d.Fail(errors.New("no")) },
		"a refusal":      func(d *plan.Draft) { _ = d.Writable("g") },
		"ReadOnce":       func(d *plan.Draft) { _, _, _ = d.ReadOnce("g") },
		"ReadStart":      func(d *plan.Draft) { _, _ = d.ReadStart("g", 1) },
		"leftover files": func(d *plan.Draft) { _, _ = d.List("dir") },
		"a large write":  func(d *plan.Draft) { d.Fail(d.Write(plan.Put{Path: "h", Data: files["large"]})) },
	} {
		var p plan.Precedents[string]
		add(&p, odd{Files: files, readOnly: "g"}, func(d *plan.Draft) { readF(d); planner(d) })
		if finds(&p, files) {
			t.Errorf("%s: the plan is shared", name)
		}
	}
}

func TestAnAccountCannotChangeAnothersPlan(t *testing.T) {
	var p plan.Precedents[string]
	add(&p, sample(), func(d *plan.Draft) {
		writeF(d)
		d.Report(plan.Stray, "g", 0, "")
		d.Note("note")
		d.Routing = &plan.Routing{Withheld: []string{"off"}}
	})
	show := func(p plan.Plan) string { return fmt.Sprint(describe(p), p.Findings, p.Notes, *p.Routing) }
	second, _, _ := p.Find("/root/second", sample())
	want := show(second)
	second.Steps[0].Why[0], second.Findings[0].Path, second.Notes[0], second.Routing.Kept, second.Routing.Withheld[0] = "x", "x", "x", 1, "x"
	if third, _, _ := p.Find("/root/third", sample()); show(third) != want {
		t.Errorf("got %s, want %s", show(third), want)
	}
}

func TestSharingResumesAfterManyAccountsThatAreUnlike(t *testing.T) {
	var p plan.Precedents[string]
	visit := func(files plantest.Files) bool {
		found := finds(&p, files)
		if !found {
			add(&p, files, readF)
		}
		return found
	}
	for i := range 20_000 {
		visit(sampleWith("f", fmt.Sprint(i)))
	}
	shared := 0
	for range 100 {
		if visit(sample()) {
			shared++
		}
	}
	if kept := finds(&p, sampleWith("f", "0")); shared < 50 || kept {
		t.Errorf("%d of 100 like accounts shared a plan; the very first is still kept: %v", shared, kept)
	}
}

func TestRawListingKeepsNamesAndTypes(t *testing.T) {
	var entries []plan.Entry
	for _, typ := range []fs.FileMode{0, fs.ModeDir, fs.ModeSymlink, fs.ModeNamedPipe, fs.ModeSocket, fs.ModeDevice} {
		entries = append(entries, plan.Entry{Name: "a b\n\xff" + typ.String(), Type: typ})
	}
	if got := plan.RawListingOf(entries).Entries(); !slices.Equal(got, entries) {
		t.Errorf("got %v", got)
	}
}
