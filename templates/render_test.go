package templates

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"golang.org/x/sys/unix"
)

func TestRenderGivesAgentsFilesAsTheyAre(t *testing.T) {
	const script, specialist = "agents/kit/run.sh", "specialists/agents/a.md"
	want := map[string]string{
		script: "#!/bin/sh\n", "agents/kit/__init__.py": "", "agents/kit/.prettierrc": "{}\n",
		"agents/kit/.config/blank": "\n", "agents/kit/logo.png": "\x00\x01\xff", specialist: "Work.\n",
	}
	files := Files{}
	for file, data := range want {
		files["templates/"+file] = data
	}
	dir := writeTree(t, files)
	render := func(executable string) (*Platform, map[string]Entry) {
		t.Helper()
		if err := os.Chmod(filepath.Join(dir, "templates", executable), 0o755); err != nil {
			t.Fatal(err)
		}
		p, err := Load(dir)
		if err != nil {
			t.Fatal(err)
		}
		if p, err = FromFiles(p.Files()); err != nil {
			t.Fatal(err)
		}
		entries, err := p.Render(Profile{})
		if err != nil {
			t.Fatal(err)
		}
		return p, entries
	}
	plain, _ := render(specialist)
	if plain.ID() != mustLoad(t, files).ID() {
		t.Error("the mode of a specialist's template changed the id")
	}
	p, entries := render(script)
	if p.ID() == plain.ID() || Diff(plain, p) == "" {
		t.Error("the executable bit alone is no change")
	}
	for file, data := range want {
		if e, ok := entries[file]; !ok || e.Data != data || e.Executable != (file == script) || e.BuiltIn {
			t.Errorf("%s: got %+v", file, e)
		}
	}
	if len(entries) != len(want)+len(RequiredFiles()) || !entries["SCHEMA.md"].BuiltIn {
		t.Errorf("got %d files, and the schema is %+v", len(entries), entries["SCHEMA.md"].BuiltIn)
	}
}

func TestLintNamesEachLeftover(t *testing.T) {
	leftovers := []string{
		"templates/.gitignore", "templates/agents/kit/.DS_Store", "templates/agents/kit/.a.md.swp",
		"templates/agents/kit/Thumbs.db", "templates/agents/kit/a.md~", "templates/specialists/agents/.a.md",
	}
	files := Files{schemaSource: minimalSchema}
	clean := mustLoad(t, files).ID()
	for _, name := range leftovers {
		files[name] = "x"
	}
	dir := writeTree(t, files)
	for i, name := range leftovers {
		leftovers[i] = filepath.Join(dir, name)
	}
	report, err := Lint(dir)
	if err != nil || len(report.Defects) > 0 || report.Release != clean || !slices.Equal(report.Leftovers, leftovers) {
		t.Errorf("got %+v, %v", report, err)
	}
}

// The id is that of the same files under the release that wrote state format 2.
func TestAPlatformOfTheSameFilesKeepsItsID(t *testing.T) {
	files := Files{
		schemaSource: minimalSchema, adminSource: "# Admin\n", agentsDir + "/kit/a.md": "A.\n", agentsDir + "/kit/.DS_Store": "x",
		specialistsDir + "/a.md": "Work.\n", releaseFile: `{"version": "1"}`,
		contractSource: Defaults().texts.Settings.Contract, defaultsSource: Defaults().texts.Settings.Defaults,
	}
	p := mustLoad(t, files)
	delete(files, agentsDir+"/kit/.DS_Store")
	if p.ID() != files.ID() {
		t.Errorf("the id covers more than the files: %v", p.Files())
	}
	if got := (Files{schemaSource: "a", adminSource: "b"}).ID(); got != "30536dbf2bf4" {
		t.Errorf("the digest has changed: %s", got)
	}
}

// failingFS gives an I/O error for one file, from its nth use on.
type failingFS struct {
	fs.FS
	name string
	uses *int
}

func (f failingFS) Open(name string) (fs.File, error) {
	if name == f.name {
		*f.uses--
		if *f.uses < 0 {
			return nil, &fs.PathError{Op: "open", Path: name, Err: unix.EIO}
		}
	}
	return f.FS.Open(name)
}

func TestAFileThatCannotBeReadMakesNoOtherRelease(t *testing.T) {
	const name = agentsDir + "/kit/run.sh"
	tree := os.DirFS(writeTree(t, Files{name: "#!/bin/sh\n"}))
	for uses := range 2 { // its mode, and then its bytes
		var l loader
		l.scan(failingFS{tree, name, &uses})
		if l.err() == nil {
			t.Error("the platform was taken")
		}
	}
}
