package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// scatterStrays gives an account one stray of each sort, and returns their names.
func (s *sandbox) scatterStrays(account string) []string {
	s.write(account+"/node_modules/a/index.js", "MARK\n")
	s.write(account+"/my notes.txt", "MARK\n")
	must(s.t, os.Symlink("secrets", s.path(account, "keys")))
	must(s.t, os.Symlink("nowhere", s.path(account, "dangling")))
	return []string{"dangling", "keys", "my notes.txt", "node_modules"}
}

func TestOneUndoBringsBackTheStraysOfFiftyAccounts(t *testing.T) {
	t.Parallel()
	s := memorySandbox(t)
	s.ok(withTemplates("provision", "root/clean")...)
	for i := range 50 {
		account := fmt.Sprintf("root/c%02d", i)
		s.write(account+"/account.json", "{}")
		s.write(account+"/SCHEMA.md", s.read("root/clean/SCHEMA.md"))
		s.scatterStrays(account)
	}
	s.write("root/c00/rare", "")
	const commonest = "commonest strays: dangling in 50, keys in 50, my notes.txt in 50, node_modules in 50, rare in 1\n"
	if got := s.ok("status", "--all", "root"); !strings.Contains(got.stdout, commonest) {
		t.Errorf("got %v", got)
	}
	s.untouched("root", func() { s.ok("quarantine", "--all", "root", "--diff") })
	aside := func(name string) bool {
		return strings.Contains(name, ".claude") || strings.HasPrefix(name, ".sitedesk")
	}
	before := s.image("root").without(aside)

	report := readRunReport(t, s.ok("quarantine", "--all", "root", "--where", "finding=stray", "--json"))
	if len(report.Accounts) != 50 || s.read("root/c49/.quarantine", report.Run, "node_modules/a/index.js") != "MARK\n" {
		t.Errorf("got %+v", report)
	}
	if got := s.ok("status", "--all", "root"); strings.Contains(got.stdout, "stray") {
		t.Errorf("strays are left: %v", got)
	}
	s.untouched("root", func() { s.ok("quarantine", "--all", "root") })
	s.ok("undo", "--all", "root", "--run", report.Run)
	if changed := before.differences(s.image("root").without(aside)); changed != "" {
		t.Error(changed)
	}
	for name, e := range s.image("root/c00/.claude") {
		if strings.Contains(e.data, "MARK") {
			t.Errorf("%s holds a copy of a stray", name)
		}
	}
}

func TestQuarantineMovesOnlyStrays(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	const account = "root/acme"
	s.ok(withTemplates("provision", account)...)
	s.scatterStrays(account)
	for _, name := range []string{"secrets", "specialists", ".quarantine"} {
		s.write(account+"/SCHEMA.md", strings.Replace(s.read(account, "SCHEMA.md"), "\n"+name+"\n", "\n", 1))
	}
	must(t, os.Symlink("secrets", s.path(account, ".quarantine")))
	s.untouched("root", func() {
		for name, why := range map[string]string{"node_module": `did you mean "node_modules"`, "secrets": "no stray", "../acme": "not a top-level"} {
			if got := s.expect(2, "quarantine", account, "keys", name); !strings.Contains(got.stderr, why) {
				t.Errorf("%s: %v", name, got)
			}
		}
		s.expect(1, "quarantine", account)
	})
	must(t, os.Remove(s.path(account, ".quarantine")))

	if got := readRunReport(t, s.ok("quarantine", account, "node_modules/", "--json")); len(got.Accounts[0].Changes) != 3 {
		t.Errorf("want two folders and one move, got %+v", got)
	}
	s.write(account+"/huge\nfile", "")
	must(t, os.Truncate(s.path(account, "huge\nfile"), 1<<36))
	must(t, syscall.Mkfifo(s.path(account, "pipe"), 0o600))
	run := readRunReport(t, s.ok("quarantine", account, "--json")).Run
	moved, _ := filepath.Glob(s.path(account, ".quarantine", run, "*"))
	if got := strings.ReplaceAll(strings.Join(moved, ","), s.path(account, ".quarantine", run)+"/", ""); got != "dangling,huge\nfile,keys,my notes.txt,pipe" {
		t.Errorf("moved %q", got)
	}

	// An undo never chooses between a stray and what has taken its place.
	s.write(account+"/my notes.txt/new", "new\n")
	if got := s.expect(1, "undo", account); !strings.Contains(got.stderr, "in the way") {
		t.Errorf("got %v", got)
	}
	if got := s.ok("undo", account, "--force"); !strings.Contains(got.stderr, "was not brought back") {
		t.Errorf("got %v", got)
	}
	if _, err := os.Lstat(s.path(account, "pipe")); err != nil || s.read(account, ".quarantine", run, "my notes.txt") != "MARK\n" {
		t.Errorf("a stray is lost: %v", err)
	}
}
