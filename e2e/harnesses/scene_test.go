//go:build harnesses && linux

package harnesses

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// A scene is a throw-away HOME and a client account, whose path holds a space and quotes.
type scene struct {
	*testing.T
	driver
	home, account string
	environment   []string
}

func newScene(t *testing.T, d driver) *scene {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	s := &scene{T: t, driver: d, home: dir + "/home", account: dir + `/the "root"/Ann's shop`}
	s.environment = append([]string{"HOME=" + s.home, "TMPDIR=" + dir + "/tmp", "PATH=" + programs + ":/usr/bin:/bin", "SHELL=/bin/bash"}, d.env...)
	schema, err := os.ReadFile("../testdata/platform/templates/account-schema/SCHEMA.md")
	must(t, err)
	s.put(s.in("SCHEMA.md"), string(schema))
	s.put(s.in("account.json"), `{"role": "client"}`)
	for _, name := range []string{s.in("secrets/old.env"), s.in("output/old.txt"), dir + "/tmp/.keep", s.home + "/.keep"} {
		s.put(name, "old\n")
	}
	for name, data := range d.config {
		s.put(s.home+"/"+name, data)
	}
	return s
}

func (s *scene) in(name string) string { return s.account + "/" + name }

func (s *scene) put(name, data string) {
	s.Helper()
	must(s.T, os.MkdirAll(filepath.Dir(name), 0o755))
	must(s.T, os.WriteFile(name, []byte(data), 0o644))
}

// hooks runs a hooks command for the scene's harness.
func (s *scene) hooks(args ...string) string {
	s.Helper()
	cmd := exec.Command(binary, append([]string{"hooks", "--harness", s.name}, args...)...)
	cmd.Env = s.environment
	out, err := cmd.CombinedOutput()
	if err != nil {
		s.Fatalf("hooks %q: %v\n%s", args, err, out)
	}
	return string(out)
}

// install registers the hooks for an account, or with "--home".
func (s *scene) install(where string) {
	s.Helper()
	if s.name == "codex" {
		s.hooks("install", where, "--trust")
	} else {
		s.hooks("install", where)
	}
	s.status(where, "\tenforced")
}

// status expects the words in the row of each capability.
func (s *scene) status(where, words string) {
	s.Helper()
	got := s.hooks("status", where)
	if rows, _, _ := strings.Cut(got, "\tsandbox\t"); strings.Count(rows, words) != 3 {
		s.Fatalf("want %q in each row of\n%s", words, got)
	}
}

// A step is a call and what must come of it.
type step struct {
	call
	file    string
	changes bool   // the file does
	told    string // the model is; "" means nothing by the guard
}

func allowed(c call, file string) step { return step{c, file, true, ""} }

func blocked(c call, file, reason string) step { return step{c, file, false, " reason=" + reason} }

// run starts the harness in dir, through a launcher if one is given.
func (s *scene) run(dir string, steps []step, launcher ...string) {
	s.Helper()
	state := func(file string) string {
		data, err := os.ReadFile(file)
		if err != nil {
			return "absent"
		}
		return string(data)
	}
	p := play{Argv: append(append(launcher, programs+"/"+s.name), s.args...), Env: append(s.environment, "PWD="+dir), Dir: dir}
	var before []string
	for _, st := range steps {
		p.Calls, before = append(p.Calls, st.call), append(before, state(st.file))
	}
	tr := perform(s.T, p)
	for i, st := range steps {
		told, changed := tr.Told[i], state(st.file) != before[i]
		if changed != st.changes || !strings.Contains(told, st.told) || st.told == "" && strings.Contains(told, "[fs-guard") {
			s.Errorf("%s %s\n%s changed: %v, want %v\nwant told %q, got %.1500s", st.Tool, st.Input, st.file, changed, st.changes, st.told, told)
		}
	}
	s.Logf("tools offered: %s", tr.Offered)
}
