package upgrade

import (
	"cmp"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sitedesk/sitedesk-account/internal/fleet"
	"github.com/sitedesk/sitedesk-account/internal/format/merge"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/plan/plantest"
	"github.com/sitedesk/sitedesk-account/internal/release"
	"github.com/sitedesk/sitedesk-account/internal/specialist"
	"github.com/sitedesk/sitedesk-account/registry"
	"github.com/sitedesk/sitedesk-account/templates"
)

const (
	planner = "specialists/agents/planner.md"
	roofer  = "specialists/agents/roofer.md"
	tiler   = "specialists/agents/tiler.md"
	slater  = "specialists/agents/slater.md"
	notes   = "agents/kit/notes"

	parkedRoofer = "specialists/agents-disabled/roofer.md"
	parkedTiler  = "specialists/agents-disabled/tiler.md"

	// What a path may hold besides a text. executable goes before one.
	absent     = "<absent>"
	folder     = "<folder>"
	executable = "<executable>"

	prose = "one\n\ntwo\n\nthree\n"
)

// files maps paths to what they hold.
type files map[string]string

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (f files) writeTo(t *testing.T, dir string) {
	t.Helper()
	for _, name := range slices.Sorted(maps.Keys(f)) {
		path := filepath.Join(dir, name)
		must(t, os.RemoveAll(path))
		data, isExecutable := strings.CutPrefix(f[name], executable)
		mode := map[bool]fs.FileMode{false: 0o644, true: 0o755}[isExecutable]
		switch data {
		case absent:
		case folder:
			must(t, os.MkdirAll(path, 0o755))
		default:
			must(t, os.MkdirAll(filepath.Dir(path), 0o755))
			must(t, os.WriteFile(path, []byte(data), mode))
		}
	}
}

// load makes a platform of templates, each by its path below templates/.
func load(t *testing.T, f files) *templates.Platform {
	t.Helper()
	dir := t.TempDir()
	f.writeTo(t, filepath.Join(dir, "templates"))
	files{"release.json": cmp.Or(f["release.json"], "{}")}.writeTo(t, filepath.Join(dir, "templates"))
	p, err := templates.Load(dir)
	must(t, err)
	return p
}

// finishing adds to a merge what reconcile does for it: the routing lines and the records.
func finishing(merge func(*plan.Draft) release.Result) func(*plan.Draft) {
	return func(d *plan.Draft) {
		result := merge(d)
		for _, err := range (registry.Routing{Pruned: result.Unrouted}).Plan(d) {
			d.Fail(err)
		}
		result.Finish(d)
	}
}

// testAccount is a real directory.
type testAccount struct {
	*testing.T
	dir string
}

func newAccount(t *testing.T, from *templates.Platform) testAccount {
	a := testAccount{t, t.TempDir()}
	must(t, a.merge(Options{Platform: from, Provision: true}).Err)
	return a
}

func (a testAccount) run(planner func(*plan.Draft)) plan.Result {
	opts := fleet.Write{}.As("upgrade")
	opts.AnyDir = true
	result, _ := fleet.One(a.Context(), a.dir, opts, fleet.Plain(planner))
	return result
}

func (a testAccount) merge(opts Options) plan.Result { return a.run(finishing(opts.Plan)) }

func (a testAccount) disable(name string) {
	must(a.T, a.run(func(d *plan.Draft) { registry.SwitchPlanner{Name: name, Disable: true}.Plan(d) }).Err)
}

func (a testAccount) rollBack(from, to *templates.Platform) plan.Result {
	back := Rollback{
		Withdrawn: []string{from.ID()}, Index: release.Index{Releases: []string{to.ID(), from.ID()}, Named: from.ID()},
		Load: func(id string) (*templates.Platform, error) {
			return map[string]*templates.Platform{from.ID(): from, to.ID(): to}[id], nil
		},
	}
	return a.run(finishing(func(d *plan.Draft) release.Result {
		result, _ := back.Plan(d)
		return result
	}))
}

func (a testAccount) holds(name string) string {
	info, err := os.Stat(filepath.Join(a.dir, name))
	if err != nil {
		return absent
	}
	data, _ := os.ReadFile(filepath.Join(a.dir, name))
	switch {
	case info.IsDir():
		return folder
	case info.Mode()&0o100 != 0:
		return executable + string(data)
	}
	return string(data)
}

func (a testAccount) want(when string, want files) {
	a.Helper()
	for name, data := range want {
		if got := a.holds(name); got != data {
			a.Errorf("%s, %s is %q, want %q", when, name, got, data)
		}
	}
}

// routed lists the names in the routing lines.
func (a testAccount) routed() (names []string) {
	for _, line := range strings.Split(a.holds(specialist.RoutingFile), "- **specialists:")[1:] {
		name, _, _ := strings.Cut(line, "*")
		names = append(names, name)
	}
	return names
}

func kindsOf(findings []plan.Finding) (kinds []plan.Kind) {
	for _, f := range findings {
		if f.Kind != plan.Misread && !slices.Contains(kinds, f.Kind) {
			kinds = append(kinds, f.Kind)
		}
	}
	return kinds
}

// rule is one upgrade of an account from old to new, and its rollback.
type rule struct {
	old, new files
	edits    files  // the operator's, in between
	disabled string // likewise
	opts     Options

	want    files
	finding plan.Kind
	routed  string // if set, the names in the routing lines
	failed  string // the file that fails, and keeps the account on its old release
	back    files  // after a rollback; nil is the old templates, with the edits
}

func (r rule) check(t *testing.T) {
	t.Parallel()
	older, newer := load(t, r.old), load(t, r.new)
	a := newAccount(t, older)
	a.want("when provisioned", withoutReleaseFile(r.old))
	r.edits.writeTo(t, a.dir)
	if r.disabled != "" {
		a.disable(r.disabled)
	}
	r.opts.Platform = newer
	got := a.merge(r.opts)
	a.want("after the upgrade", r.want)
	if kinds := kindsOf(got.Findings); len(kinds) > 1 || append(kinds, "")[0] != r.finding {
		t.Errorf("the findings are %v", got.Findings)
	}
	if routed := strings.Join(a.routed(), " "); r.routed != "" && routed != r.routed {
		t.Errorf("the routing lines are for %q", routed)
	}
	if r.failed != "" {
		if got.Err == nil || !strings.Contains(got.Error, r.failed+":") || got.Release != older.ID() {
			t.Errorf("the account is on %s, with the error %q", got.Release, got.Error)
		}
		return
	}
	if got.Err != nil || got.Release != newer.ID() {
		t.Fatalf("the account is on %s, with the error %v", got.Release, got.Err)
	}
	if again := a.merge(r.opts); again.Outcome != plan.Unchanged {
		t.Errorf("a second run changes %v: %v", again.Changes, again.Err)
	}
	if older.ID() == newer.ID() {
		return
	}
	if r.back == nil {
		r.back = withoutReleaseFile(r.old)
		maps.Copy(r.back, r.edits)
	}
	if got := a.rollBack(newer, older); got.Err != nil || got.Release != older.ID() {
		t.Errorf("the rollback leads to %s: %v", got.Release, got.Err)
	}
	a.want("after the rollback", r.back)
}

func withoutReleaseFile(f files) files {
	f = maps.Clone(f)
	delete(f, "release.json")
	return f
}

func checkRules(t *testing.T, rules map[string]rule) {
	for name, r := range rules {
		t.Run(name, r.check)
	}
}

func TestMergeRules(t *testing.T) {
	const changed, elsewhere, samePlace = "one\n\ntwo\n\nTHREE\n", "mine\n\ntwo\n\nthree\n", "one\n\ntwo\n\nmine\n"
	older, newer := files{planner: prose}, files{planner: changed}
	checkRules(t, map[string]rule{
		"unedited": {old: older, new: newer, want: newer},
		"edited elsewhere": {
			old: older, new: newer, edits: files{planner: elsewhere}, want: files{planner: "mine\n\ntwo\n\nTHREE\n"},
		},
		"edited in the same place": {
			old: older, new: newer, edits: files{planner: samePlace}, want: files{planner: samePlace}, finding: plan.Conflict,
		},
		"overwrite": {
			old: older, new: newer, edits: files{planner: samePlace}, opts: Options{Side: merge.Theirs},
			want: newer, back: older,
		},
		"keep edits": {
			old: older, new: newer, edits: files{planner: samePlace}, opts: Options{Side: merge.Ours},
			want: files{planner: samePlace},
		},
		"a disabled specialist is merged where it is parked": {
			old: files{roofer: prose}, new: files{roofer: changed}, disabled: "roofer",
			want: files{roofer: absent, parkedRoofer: changed}, back: files{roofer: absent, parkedRoofer: prose},
		},
		"a new file leaves the operator's of that name": {
			old: older, new: files{planner: prose, notes: "Theirs.\n"}, edits: files{notes: "Ours.\n"}, want: files{notes: "Ours.\n"},
		},
		"a file that cannot be read keeps the account off the release": {
			old: older, new: newer, edits: files{specialist.RoutingFile: folder}, want: newer, failed: specialist.RoutingFile,
		},
	})
}

func TestVerbatimFileRules(t *testing.T) {
	const png, otherPNG, markers = "\x89PNG\x00a\nb\nc\n", "\x89PNG\x00a\nb\nd\n", "<<<<<<< a\n=======\n>>>>>>> b\n"
	change := func(from, to string) rule {
		return rule{old: files{notes: from}, new: files{notes: to}, want: files{notes: to}}
	}
	edited := func(from, to, edit, want string, finding plan.Kind) rule {
		r := change(from, to)
		r.edits, r.want, r.finding = files{notes: edit}, files{notes: want}, finding
		return r
	}
	checkRules(t, map[string]rule{
		"an empty file is filled":               change("", "text\n"),
		"a file is emptied":                     change("text\n", ""),
		"a binary file":                         change(png, otherPNG),
		"a template with conflict markers":      change(markers, markers+"more\n"),
		"the executable bit alone":              change(prose, executable+prose),
		"the executable bit is taken away":      change(executable+prose, prose),
		"an empty file that both fill":          edited("", "theirs\n", "ours\n", "ours\n", plan.Conflict),
		"an empty file that the operator fills": edited("", executable, "ours\n", executable+"ours\n", ""),
		"an edited binary file is not merged":   edited(png, otherPNG, "x"+png, "x"+png, plan.Conflict),
		"the operator's executable bit stays":   edited(prose, "new\n", executable+prose, executable+"new\n", ""),
		"dot-files and empty files arrive": {
			old: files{}, new: files{"agents/kit/.rc": "{}\n", "agents/kit/lib/__init__.py": ""},
			want: files{"agents/kit/.rc": "{}\n", "agents/kit/lib/__init__.py": ""}, back: files{"agents/kit": absent},
		},
	})
}

func TestDeletionRules(t *testing.T) {
	older, newer := files{roofer: prose, notes: prose}, files{roofer: "New.\n", notes: "New.\n"}
	deleted := files{roofer: absent, notes: absent}
	checkRules(t, map[string]rule{
		"a deleted file stays deleted":  {old: older, new: older, edits: deleted, want: deleted},
		"also if its template changes":  {old: older, new: newer, edits: deleted, want: deleted},
		"also if the platform drops it": {old: older, new: files{planner: "Plan.\n"}, edits: deleted, want: deleted},
		"provision brings it back":      {old: older, new: older, edits: deleted, opts: Options{Provision: true}, want: older, finding: plan.Restored},
		"the files of every account come back": {
			old: files{specialist.RoutingFile: "# Admin\n"}, new: files{specialist.RoutingFile: "# Admin\n"},
			edits: files{specialist.RoutingFile: absent, layout.SchemaFile: "\n\n"},
			want:  files{specialist.RoutingFile: "# Admin\n", layout.SchemaFile: templates.Defaults().Schema().Text},
		},
	})
}

func TestDropRules(t *testing.T) {
	const inner = notes + "/deep/a.md"
	older, newer, prune := files{planner: "Plan.\n", roofer: "Roof.\n"}, files{planner: "Plan.\n"}, Options{Prune: true}
	checkRules(t, map[string]rule{
		"a dropped file stays": {old: older, new: newer, want: older, finding: plan.Dropped, routed: "planner roofer"},
		"prune removes it":     {old: older, new: newer, opts: prune, want: files{roofer: absent}, routed: "planner"},
		"but not if it is edited": {
			old: older, new: newer, opts: prune, edits: files{roofer: "Mine.\n"}, want: files{roofer: "Mine.\n"}, finding: plan.Dropped,
		},
		"a platform with no specialists drops none": {old: older, new: files{}, opts: prune, want: older},
		"emptied folders go":                        {old: files{inner: ""}, new: files{}, opts: prune, want: files{"agents/kit": absent, "agents": folder}},
		"a folder with the operator's file stays": {
			old: files{inner: ""}, new: files{}, opts: prune, edits: files{notes + "/mine": "Mine.\n"},
			want: files{notes + "/deep": absent, notes + "/mine": "Mine.\n"},
		},
		"a folder that is filled again stays": {
			old: files{inner: "A.\n"}, new: files{inner + "2": "B.\n"}, opts: prune, want: files{inner: absent, inner + "2": "B.\n"},
		},
		"a file becomes a folder": {old: files{notes: prose}, new: files{inner: prose}, want: files{inner: prose}},
		"a folder becomes a file": {old: files{inner: prose}, new: files{notes: prose}, want: files{notes: prose}},
		"an edited file does not give way": {
			old: files{notes: prose}, new: files{inner: prose}, edits: files{notes: "Mine.\n"}, want: files{notes: "Mine.\n"}, failed: notes,
		},
		"nor does a folder with the operator's file": {
			old: files{inner: prose}, new: files{notes: prose}, edits: files{notes + "/mine": "Mine.\n"},
			want: files{notes + "/mine": "Mine.\n"}, failed: notes,
		},
	})
}

func described(name, description string) string {
	return "---\nname: " + name + "\ndescription: " + description + "\n---\nYou are the " + name + ".\n\nWork.\n"
}

func TestRenameRules(t *testing.T) {
	const renamed, ours = `{"renamed": {"roofer": "tiler"}}`, "\nOurs.\n"
	roofs, tiles, slates := described("roofer", "Roofs."), described("tiler", "Tiles."), described("slater", "Slates.")
	other := strings.Replace(tiles, "You are", "Be", 1)
	older := files{roofer: roofs}
	checkRules(t, map[string]rule{
		"a declared rename keeps the edits": {
			old: older, new: files{tiler: other, "release.json": renamed}, edits: files{roofer: roofs + ours},
			want: files{roofer: absent, tiler: other + ours}, routed: "tiler",
		},
		"the same prompt is a rename": {
			old: older, new: files{tiler: tiles}, edits: files{roofer: roofs + ours},
			want: files{roofer: absent, tiler: tiles + ours}, routed: "tiler",
		},
		"which stays disabled": {
			old: older, new: files{tiler: tiles}, disabled: "roofer",
			want: files{tiler: absent, parkedTiler: tiles, parkedRoofer: absent}, back: files{roofer: absent, parkedRoofer: roofs},
		},
		"or deleted": {old: older, new: files{tiler: tiles}, edits: files{roofer: absent}, want: files{tiler: absent}, routed: "tiler"},
		"another prompt is another specialist": {
			old: older, new: files{tiler: other}, want: files{roofer: roofs, tiler: other}, finding: plan.Dropped,
		},
		"the description tells two of one prompt apart": {
			old: older, new: files{tiler: described("tiler", "Roofs."), slater: slates}, disabled: "roofer",
			want: files{tiler: absent, slater: slates}, routed: "slater", back: files{slater: absent, parkedRoofer: roofs},
		},
		"if nothing does, a disabled one is reported": {
			old: older, new: files{tiler: tiles, slater: slates}, disabled: "roofer", opts: Options{Prune: true},
			want: files{tiler: tiles, slater: slates}, finding: plan.Renamed, back: files{roofer: absent, tiler: absent},
		},
		"a rename that cannot be done holds back only that specialist": {
			old: older, new: files{tiler: other, planner: prose, "release.json": renamed}, disabled: "roofer",
			edits: files{parkedTiler: folder}, want: files{tiler: absent, parkedRoofer: roofs, planner: prose}, failed: parkedTiler,
		},
	})
}

func TestRollbackReversesARenameInAnAccountThatWasMadeAfterIt(t *testing.T) {
	roofs := described("roofer", "Roofs.")
	for name, newer := range map[string]files{
		"declared": {tiler: "Another prompt.\n", "release.json": `{"renamed": {"gone": "tiler", "roofer": "tiler"}}`},
		"inferred": {tiler: described("tiler", "Tiles.")},
	} {
		t.Run(name, func(t *testing.T) {
			from := load(t, newer)
			a := newAccount(t, from)
			a.disable("tiler")
			must(t, a.rollBack(from, load(t, files{roofer: roofs})).Err)
			a.want("after the rollback", files{roofer: absent, parkedRoofer: roofs, parkedTiler: absent})
		})
	}
}

// mergeChanged merges a platform whose rendering of the roofer is changed, as a profile would change it.
func (a testAccount) mergeChanged(p *templates.Platform, change func(*templates.Entry)) plan.Result {
	return a.run(finishing(func(d *plan.Draft) release.Result {
		record, err := release.OpenRecord(d, release.Cache{})
		must(a.T, err)
		m, err := Options{Platform: p}.start(d, record, false)
		must(a.T, err)
		entry := m.wanted[roofer]
		change(&entry)
		m.wanted = maps.Clone(m.wanted)
		m.wanted[roofer] = entry
		return m.mergeAll()
	}))
}

func TestAWithheldSpecialistComesBackWithItsEdits(t *testing.T) {
	older, newer := load(t, files{roofer: prose, planner: prose}), load(t, files{roofer: "ONE" + prose[3:], planner: prose})
	withhold := func(e *templates.Entry) { e.Withheld = true }
	for _, returnsTo := range []string{roofer, parkedRoofer} {
		a := newAccount(t, older)
		files{roofer: prose + "\nOurs.\n"}.writeTo(t, a.dir)
		must(t, a.mergeChanged(older, withhold).Err)
		must(t, a.mergeChanged(newer, withhold).Err)
		a.want("while it is withheld", files{roofer: absent, parkedRoofer: absent})
		if again := a.mergeChanged(newer, withhold); again.Outcome != plan.Unchanged || len(a.routed()) != 1 {
			t.Errorf("a second run changes %v, and %v are routed", again.Changes, a.routed())
		}
		if returnsTo == parkedRoofer {
			files{specialist.StoreFile: `{"disabled": ["roofer.md"]}`}.writeTo(t, a.dir)
		}
		must(t, a.merge(Options{Platform: newer}).Err)
		a.want("when it is wanted again", files{returnsTo: "ONE" + prose[3:] + "\nOurs.\n"})
	}
}

func TestAFileThatCannotBeRenderedFailsAlone(t *testing.T) {
	older, newer := load(t, files{roofer: prose, planner: prose}), load(t, files{roofer: "New.\n", planner: "New.\n"})
	a := newAccount(t, older)
	got := a.mergeChanged(newer, func(e *templates.Entry) { e.Err = &text.Error{File: roofer, Cause: "no value"} })
	a.want("after the upgrade", files{roofer: prose, planner: "New.\n"})
	if got.Err == nil || got.Release != older.ID() {
		t.Errorf("the account is on %s, with the error %v", got.Release, got.Err)
	}
}

func TestBuiltInTemplatesReachNoOtherAccount(t *testing.T) {
	account := plantest.Files{layout.SchemaFile: "# Ours\n"}
	got := account.Run(func(d *plan.Draft) { Options{Platform: templates.Defaults()}.Plan(d).Finish(d) })
	if len(got.Steps) > 0 || !strings.Contains(strings.Join(got.Notes, ""), "--platform") {
		t.Errorf("got %v with the notes %q", plan.Changes(got.Steps), got.Notes)
	}
}
