package plugin

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

var everyKind = map[string]string{
	"skills/vat/SKILL.md": skill, "skills/vat/run.sh": "#!/bin/sh\n", "skills/vat/logo.png": "\x89PNG\x00\xff",
	"skills/vat/empty": "", "skills/vat/.dot": "x", "skills/vat/link": "-> run.sh", "hollow/": "",
}

func newStore(t *testing.T) Store {
	t.Helper()
	s := Store{Root: t.TempDir()}
	must(t, os.MkdirAll(s.Dir(), 0o755))
	must(t, os.WriteFile(filepath.Join(s.Root, LockFile), nil, 0o644))
	return s
}

func (s Store) names(t *testing.T) string {
	t.Helper()
	found, err := fs.Glob(os.DirFS(s.Dir()), "[0-9a-f]*")
	must(t, err)
	return strings.Join(found, " ")
}

func TestRunsThatStoreTogetherLeaveOneWholeCopy(t *testing.T) {
	s, c := newStore(t), sound(t, everyKind)
	var runs sync.WaitGroup
	for range 4 {
		runs.Go(func() {
			if err := s.Put(t.Context(), []*Content{c}); err != nil {
				t.Error(err)
			}
		})
	}
	runs.Wait()
	stored, err := s.Open(c.Name, c.Digest, Thorough)
	must(t, err)
	again, _, _ := read(t, os.DirFS(stored.Dir))
	if again.Digest != c.Digest || s.names(t) != c.Digest {
		t.Errorf("the store holds %s, with the digest %s; want %s", s.names(t), again.Digest, c.Digest)
	}
	for name, want := range map[string]fs.FileMode{"skills/vat/run.sh": 0o555, "skills/vat/empty": 0o444} {
		if info, err := os.Stat(stored.Path(name)); err != nil || info.Mode() != want {
			t.Errorf("%s: %v, %v", name, info, err)
		}
	}
}

func TestDamageIsFoundAndMended(t *testing.T) {
	overwrite := func(name, data string) error {
		_ = os.Remove(name)
		return os.WriteFile(name, []byte(data), 0o444)
	}
	for want, damage := range map[string]func(dir string) error{
		"vat/.dot: the stored plugin":   func(dir string) error { return overwrite(dir+"/skills/vat/.dot", "y") },
		"vat/empty: the stored plugin":  func(dir string) error { return os.Remove(dir + "/skills/vat/empty") },
		"vat/run.sh: the stored plugin": func(dir string) error { return os.Chmod(dir+"/skills/vat/run.sh", 0o444) },
		"vat/link: the stored plugin":   func(dir string) error { return overwrite(dir+"/skills/vat/link", "") },
		"this was added":                func(dir string) error { return overwrite(dir+"/.mcp.json", "{}") },
		"its list of files has changed": func(dir string) error { return overwrite(dir+"/../.listing", "{}") },
		"it is not in the store":        func(dir string) error { return os.RemoveAll(filepath.Dir(dir)) },
	} {
		s, c := newStore(t), sound(t, everyKind)
		must(t, s.Put(t.Context(), []*Content{c}))
		must(t, damage(filepath.Join(s.Dir(), c.Digest, c.Name)))
		if _, err := s.Open(c.Name, c.Digest, Quick); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		must(t, s.Put(t.Context(), []*Content{c}))
		if _, err := s.Open(c.Name, c.Digest, Thorough); err != nil || s.names(t) != c.Digest {
			t.Errorf("%s: after mending: %v, and the store holds %s", want, err, s.names(t))
		}
	}
}

func TestOnlyTheThoroughCheckFindsBytesThatChangedUnderTheSameTime(t *testing.T) {
	s, c := newStore(t), sound(t, everyKind)
	must(t, s.Put(t.Context(), []*Content{c}))
	file := filepath.Join(s.Dir(), c.Digest, c.Name, "skills/vat/.dot")
	must(t, os.Chmod(file, 0o644))
	must(t, os.WriteFile(file, []byte("y"), 0o644))
	must(t, os.Chtimes(file, stamp, stamp))
	_, quick := s.Open(c.Name, c.Digest, Quick)
	_, thorough := s.Open(c.Name, c.Digest, Thorough)
	if quick != nil || thorough == nil {
		t.Errorf("quick: %v; thorough: %v", quick, thorough)
	}
}

func TestASourceThatChangesMeanwhileStoresNothing(t *testing.T) {
	s, tree := newStore(t), treeOf(everyKind)
	c, _, _ := read(t, tree)
	tree["skills/vat/.dot"].Data = []byte("y")
	err := s.Put(t.Context(), []*Content{sound(t, map[string]string{"SKILL.md": skill}), c})
	if err == nil || !strings.Contains(err.Error(), "p/tax/skills/vat/.dot: it changed") || s.names(t) != "" {
		t.Errorf("got %v, and the store holds %q", err, s.names(t))
	}
}

func TestDropLeavesWhatIsNeededOrHeld(t *testing.T) {
	s, c := newStore(t), sound(t, everyKind)
	must(t, s.Put(t.Context(), []*Content{c}))
	nothing := func() (map[string]bool, error) { return nil, nil }

	// A release that names the plugin is stored between the two looks.
	looks := 0
	must(t, s.Drop(func() (map[string]bool, error) {
		looks++
		return map[string]bool{c.Digest: looks > 1}, nil
	}))
	hold, err := s.Hold(t.Context(), []string{c.Digest})
	must(t, err)
	must(t, os.Mkdir(filepath.Join(s.Dir(), tempName(strings.Repeat("0", digestLength))), 0o755))
	must(t, s.Drop(nothing))
	if s.names(t) != c.Digest {
		t.Fatalf("the store holds %q, want %s alone", s.names(t), c.Digest)
	}
	must(t, hold.Close())
	must(t, s.Drop(nothing))
	if s.names(t) != "" {
		t.Errorf("the store still holds %s", s.names(t))
	}
}
