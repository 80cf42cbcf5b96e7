package access

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, path, data string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.WriteFile(path, []byte(data), 0o644))
}

func newAccount(t *testing.T, root, name, profile string) string {
	t.Helper()
	write(t, filepath.Join(root, name, "account.json"), profile)
	return filepath.Join(root, name)
}

func expect(t *testing.T, dir string, want Entry, ungranted ...string) {
	t.Helper()
	got, err := Read(dir)
	must(t, err)
	if got.Entry != want || !slices.Equal(got.Ungranted(), ungranted) {
		t.Errorf("%s: got %+v and ungranted %q, want %+v and %q", dir, got.Entry, got.Ungranted(), want, ungranted)
	}
}

const house = `{"role":"house"}`

func TestOnlyHouseIsAHouse(t *testing.T) {
	root := t.TempDir()
	for _, profile := range []string{``, `{}`, `{"role":"huose"}`, `{"Role":"house"}`, `{"role":"house"`, `{"role":true}`} {
		expect(t, newAccount(t, root, "acme", profile), Entry{})
	}
	expect(t, newAccount(t, root, "acme", house), Entry{House: true})
}

func TestRecordAdoptsHousesOnce(t *testing.T) {
	root := t.TempDir()
	ours, acme := newAccount(t, root, "ours", house), newAccount(t, root, "acme", `{}`)
	must(t, MakeRecord(t.Context(), root))
	newAccount(t, root, "acme", house)
	write(t, filepath.Join(acme, ClaimFile), Entry{NoIsolation: true}.Encode())
	must(t, MakeRecord(t.Context(), root))
	expect(t, ours, Entry{House: true})
	expect(t, acme, Entry{}, "--role house", "--no-isolation")
}

func TestRenameLosesWhatLoosensAndKeepsWhatTightens(t *testing.T) {
	root := t.TempDir()
	dir := newAccount(t, root, "ours", house)
	write(t, filepath.Join(dir, ClaimFile), Entry{Private: true, Suspended: true}.Encode())
	must(t, MakeRecord(t.Context(), root))
	must(t, os.Rename(dir, dir+"2"))
	expect(t, dir+"2", Entry{Private: true, Suspended: true}, "--role house")
	must(t, Prune(root, nil))
	expect(t, newAccount(t, root, "ours", house), Entry{}, "--role house")
}

func TestEntryChangesInsideAFolderThatStays(t *testing.T) {
	dir := newAccount(t, t.TempDir(), "acme", `{}`)
	at := Locate(dir)
	must(t, at.Prepare(t.Context()))
	shown, err := os.OpenRoot(at.EntryDir())
	must(t, err)
	defer shown.Close()
	must(t, at.Update(t.Context(), func(e *Entry) { e.Suspended = true }))
	data, err := shown.ReadFile(entryFile)
	if want := `{"format":3,"suspended":true}` + "\n"; string(data) != want {
		t.Errorf("got %q (%v), want %q", data, err, want)
	}
	expect(t, dir, Entry{Suspended: true})
}

func TestEveryPathToAnAccountFindsItsEntry(t *testing.T) {
	root := t.TempDir()
	realDir := newAccount(t, t.TempDir(), "volume", `{}`)
	linked, plain := filepath.Join(root, "acme"), newAccount(t, root, "bolt", `{}`)
	alias, shortcut := filepath.Join(root, "alias"), filepath.Join(t.TempDir(), "shortcut")
	must(t, os.Symlink(realDir, linked))
	must(t, os.Symlink("bolt", alias))
	must(t, os.Symlink(plain, shortcut))
	for _, dir := range []string{linked, plain} {
		must(t, Locate(dir).Update(t.Context(), func(e *Entry) { e.Suspended = true }))
		write(t, filepath.Join(dir, "account.json"), house)
	}
	for _, dir := range []string{linked, realDir, plain, alias, shortcut} {
		expect(t, dir, Entry{Suspended: true}, "--role house")
	}
}

func TestUnreadableEntryIsAnErrorAndAClient(t *testing.T) {
	dir := newAccount(t, t.TempDir(), "ours", house)
	for _, raw := range []string{``, `{"house":true}`, `{"format":4,"house":true}`, `{"format":3,"house":1}`} {
		write(t, filepath.Join(Locate(dir).EntryDir(), entryFile), raw)
		if got, err := Read(dir); err == nil || got.House {
			t.Errorf("%q: got %+v, %v", raw, got, err)
		}
	}
}

func TestWriterFollowsNoLink(t *testing.T) {
	root, elsewhere := t.TempDir(), t.TempDir()
	dir := newAccount(t, root, "acme", `{}`)
	must(t, MakeRecord(t.Context(), root))
	must(t, os.Symlink(elsewhere, Locate(dir).EntryDir()))
	err := Locate(dir).Update(t.Context(), func(e *Entry) { e.Private = true })
	if written, _ := os.ReadDir(elsewhere); err == nil || len(written) > 0 {
		t.Errorf("got %v, and wrote %v", err, written)
	}
}
