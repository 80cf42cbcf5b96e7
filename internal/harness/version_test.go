package harness

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sitedesk/sitedesk-account/internal/fleet"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/state"
)

// standIn writes a program that answers --version and carries the mark of a format.
func standIn(t *testing.T, path, version string, format int) string {
	t.Helper()
	script := "#!/bin/sh\necho sitedesk-account version " + version + "\n"
	if format > 1 {
		script += fmt.Sprintf("# %s%d;\n", strings.TrimRight(formatMark, "0123456789;"), format)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(script), 0o755); err != nil {
		t.Fatal(err)
	}
	return script
}

func copyText(root string) string {
	data, _ := os.ReadFile(CopyIn(root))
	return string(data)
}

func TestACopyIsNeverReplacedByAnOlderOne(t *testing.T) {
	const now = state.Format
	for _, c := range []struct {
		there, source     string
		format            int
		allowOlder, stays bool
	}{
		{"1.10.0", "1.9.0", now, false, true},
		{"v1.2.0", "1.2.0-rc.1", now, false, true},
		{"dev", "9.0.0", now + 1, false, true},
		{"1.10.0", "1.9.0", now, true, false},
		{"1.9.0", "1.10.0", now, false, false},
		{"9.0.0", "1.0.0", 1, false, false},
		{"dev", "1.0.0", now, false, false},
		{"1.0.0", "dev", now, false, false},
	} {
		root, source := t.TempDir(), t.TempDir()+"/program"
		there, want := standIn(t, CopyIn(root), c.there, c.format), standIn(t, source, c.source, now)
		if c.stays {
			want = there
		}
		standIn(t, root+"/acme/SCHEMA.md", "", 1)
		targets, _ := fleet.Dirs(root + "/acme")
		step := GuardCopy{Source: source, Replace: true, AllowOlder: c.allowOlder, Needs: func(*Host, *plan.Draft) bool { return true }}
		var result plan.Result
		_, err := step.Place(t.Context(), targets, fleet.Options{}).Run(t.Context(), targets, fleet.Options{}, func(*plan.Draft) {}, func(r plan.Result) { result = r })
		if err != nil || copyText(root) != want || strings.Contains(result.Note, "is newer") != c.stays {
			t.Errorf("%+v: the copy is %q; %v, %+v", c, copyText(root), err, result)
		}
	}
}

func TestOnlyAnOutdatedCopyIsReplacedForAMigration(t *testing.T) {
	source := t.TempDir() + "/program"
	fresh := standIn(t, source, "2.0.0", state.Format)
	replace := ReplaceOutdatedCopy(source)
	for format := range state.Format + 2 {
		root, want := t.TempDir(), ""
		if format > 0 { // else there is no copy
			want = standIn(t, CopyIn(root), "1.0.0", format)
			if format < state.Format {
				want = fresh
			}
		}
		if note := replace(root + "/acme"); strings.Contains(note, "was replaced") != (want == fresh) || copyText(root) != want {
			t.Errorf("format %d: the copy is %q; %s", format, copyText(root), note)
		}
	}
}

func TestTheMarkIsInTheBuild(t *testing.T) {
	self, _ := os.Executable()
	if program, err := readProgram(self); err != nil || formatOf(program) != state.Format {
		t.Errorf("got format %d, %v", formatOf(program), err)
	}
}

func TestRootRunsACopyAsItsOwner(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("only root changes user")
	}
	program := t.TempDir() + "/program"
	standIn(t, program, "1.0.$(/usr/bin/id -u)", 1)
	if err := os.Chown(program, 4242, 4242); err != nil {
		t.Skip("this root has no other users: ", err)
	}
	if got := versionOf(t.Context(), program); got != "v1.0.4242" {
		t.Errorf("got %q", got)
	}
}
