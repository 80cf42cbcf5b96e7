package templates

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

const minimalSchema = "```allowed-top-level\nwork\n```\n\n```agent-denied-top-level\nsecrets\twhy\n```\n"

func builtInPlatform(t *testing.T) *Platform {
	t.Helper()
	p, err := loadBuiltIn(os.DirFS("defaults"))
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func writeTree(t *testing.T, files Files) string {
	t.Helper()
	tree := fstest.MapFS{}
	for name, data := range files {
		tree[name] = &fstest.MapFile{Data: []byte(data)}
	}
	dir := t.TempDir()
	if err := os.CopyFS(dir, tree); err != nil {
		t.Fatal(err)
	}
	return dir
}

func mustLoad(t *testing.T, files Files) *Platform {
	t.Helper()
	p, err := Load(writeTree(t, files))
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestIDCoversWhatIsTakenAndNothingElse(t *testing.T) {
	base := mustLoad(t, Files{schemaSource: minimalSchema}).ID()
	for name, counts := range map[string]bool{
		"README.md": false, "templates/.DS_Store": false, "templates/notes.txt": false, specialistsDir + "/a.md~": false, agentsDir + "/notes.md.orig": false,
		agentsDir + "/kit/__pycache__/a.pyc": false,

		specialistsDir + "/a.md": true, agentsDir + "/sales/notes.md": true, releaseFile: true, "plugins/a/owned.json": true, "plugins/a/index.js": true,
	} {
		if id := mustLoad(t, Files{schemaSource: minimalSchema, name: "{}\n"}).ID(); (id != base) != counts {
			t.Errorf("%s: id %s beside %s", name, id, base)
		}
	}
}

func TestAPlatformIsMadeAgainFromItsFiles(t *testing.T) {
	p := mustLoad(t, Files{
		schemaSource: minimalSchema, specialistsDir + "/c.md": "Work.\n", "plugins/a-b/owned.json": `{"files": ["x"]}`, "plugins/a/index.js": "x",
		releaseFile: "\ufeff{\"version\": \"1.4\",\r\n\"renamed\": {\"a\": \"b.md\", \"b\": \"c\"}}",
	})
	again, err := FromFiles(p.Files())
	if err != nil {
		t.Fatal(err)
	}
	if again.ID() != p.ID() || !reflect.DeepEqual(again.entries, p.entries) || !reflect.DeepEqual(again.Plugins(), p.Plugins()) || again.Plugin("a") == nil {
		t.Errorf("got %+v, want %+v", again, p)
	}
	if again.Version() != "1.4" || !maps.Equal(again.Renamed(), map[string]string{"a": "c", "b": "c"}) {
		t.Errorf("version %q, renamed %v", again.Version(), again.Renamed())
	}
	if again.IsBuiltIn() || again.lacks(schemaSource) || !again.lacks(contractSource) || !builtInPlatform(t).IsBuiltIn() {
		t.Error("it does not know which parts are built in")
	}
}

func TestReleaseFileDefects(t *testing.T) {
	for raw, want := range map[string]Defect{
		`{"version": 1.4}`:                  {Line: 1, Message: "not one line of text", Refused: true},
		"{\n\"versin\": \"1\"}":             {Line: 2, Message: `the nearest is "version"`},
		`{"renamed": ["a"]}`:                {Line: 1, Message: "not an object", Refused: true},
		`{"renamed": {"a": "../c"}}`:        {Line: 1, Message: "not both names", Refused: true},
		`{"renamed": {"c": "d"}}`:           {Line: 1, Message: "still has it", Refused: true},
		`{"renamed": {"a": "x", "a": "c"}}`: {Line: 1, Message: "renamed twice", Refused: true},
		`{"renamed": {"a": "cc"}}`:          {Line: 1, Message: `the nearest name is "c"`},
		`{"renamed": {"a": "b", "b": "a"}}`: {Line: 1, Message: "nothing is renamed to it"},
	} {
		report, err := Lint(writeTree(t, Files{releaseFile: raw, specialistsDir + "/c.md": "---\nname: c\ndescription: C.\n---\n"}))
		got := report.Defects
		if err != nil || len(got) == 0 || got[0].Line != want.Line || got[0].Refused != want.Refused || !strings.Contains(got[0].Message, want.Message) {
			t.Errorf("%s: got %+v, %v", raw, got, err)
		}
	}
}

func TestSwappingTheLinkMixesNoTwoPlatforms(t *testing.T) {
	link := filepath.Join(t.TempDir(), "current")
	older := writeTree(t, Files{schemaSource: "old"})
	if err := os.Symlink(older, link); err != nil {
		t.Fatal(err)
	}
	tree, err := openDir(link)
	if err != nil {
		t.Fatal(err)
	}
	defer tree.Close()
	if err := errors.Join(os.Rename(older, older+".old"), os.Rename(writeTree(t, Files{schemaSource: "new"}), older)); err != nil {
		t.Fatal(err)
	}
	if got := new(loader).scan(tree)[schemaSource]; got != "old" {
		t.Errorf("read %q from the directory that took its place", got)
	}
}

func TestWiderToolsLoosen(t *testing.T) {
	with := func(tools string) *Platform {
		return mustLoad(t, Files{specialistsDir + "/a.md": "---\nname: a\n" + tools + "---\n"})
	}
	for tools, loosens := range map[string]bool{"tools: Read\n": false, "tools:\n  - Read\n  - Bash\n": true, "": true} {
		got := Compare(with("tools: Read, Grep\n"), with(tools))
		if i := slices.IndexFunc(got, func(d Difference) bool { return d.Subject == "tools" }); i < 0 || got[i].Loosens != loosens {
			t.Errorf("%q: got %+v", tools, got)
		}
	}
}
