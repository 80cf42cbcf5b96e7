package harness

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sitedesk/sitedesk-account/internal/fleet"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/state"
)

const noRecord = 0

// standIn writes a program that answers --version, and unless format is noRecord its record.
func standIn(t *testing.T, path, version string, format int) string {
	t.Helper()
	script := "#!/bin/sh\necho sitedesk-account version " + version + "\n"
	write := func(name, data string) {
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(data), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	write(path, script)
	if format != noRecord {
		record := recordOf(t.Context(), path, script)
		record.Format = format
		write(filepath.Join(filepath.Dir(path), copyRecordName), state.Marshal(record))
	}
	return script
}

func copyText(root string) string {
	data, _ := os.ReadFile(CopyIn(root))
	return string(data)
}

func TestWhichCopyStays(t *testing.T) {
	const now = state.Format
	job, upgrade, install := GuardCopy{}, GuardCopy{Replace: true}, GuardCopy{Replace: true, AllowOlder: true}
	for _, c := range []struct {
		step           GuardCopy
		there, source  string
		format         int
		swapped, stays bool
	}{
		{upgrade, "1.10.0", "1.9.0", now, false, true},
		{upgrade, "v1.2.0", "1.2.0-rc.1", now, false, true},
		{upgrade, "dev", "9.0.0", now + 1, false, true},
		{install, "1.10.0", "1.9.0", now, false, false},
		{upgrade, "1.9.0", "1.10.0", now, false, false},
		{upgrade, "9.0.0", "1.0.0", noRecord, false, false},
		{upgrade, "dev", "1.0.0", now, false, false},
		{upgrade, "1.0.0", "dev", now, false, false},
		{upgrade, "1.10.0", "1.9.0", now, true, false},
		{job, "1.0.0", "2.0.0", now, false, true},
		{job, "1.0.0", "2.0.0", now, true, false},
		{job, "1.0.0", "2.0.0", noRecord, false, false},
	} {
		root, source := t.TempDir(), t.TempDir()+"/program"
		there, want := standIn(t, CopyIn(root), c.there, c.format), standIn(t, source, c.source, noRecord)
		if c.swapped {
			standIn(t, CopyIn(root), "99.0.0", noRecord)
		}
		if c.stays {
			want = there
		}
		standIn(t, root+"/acme/SCHEMA.md", "", noRecord)
		targets, _ := fleet.Dirs(root + "/acme")
		c.step.Source, c.step.Needs = source, func(*Host, *plan.Draft) bool { return true }
		var result plan.Result
		placed := c.step.Place(t.Context(), targets, fleet.Options{})
		_, err := placed.Run(t.Context(), targets, fleet.Options{}, func(*plan.Draft) {}, func(r plan.Result) { result = r })
		_, found := checkCopy(CopyIn(root))
		saysNewer := strings.Contains(result.Note, "is newer")
		if err != nil || copyText(root) != want || found != copyIntact || saysNewer != (c.stays && c.step.Replace) {
			t.Errorf("%+v: the copy is %q in state %d; %v, %+v", c, copyText(root), found, err, result)
		}
	}
}

func TestOnlyAnOutdatedCopyIsReplacedForAMigration(t *testing.T) {
	source := t.TempDir() + "/program"
	fresh := standIn(t, source, "2.0.0", noRecord)
	replace := ReplaceOutdatedCopy(source)
	for format := -1; format <= state.Format+1; format++ {
		root, want := t.TempDir(), ""
		if format >= 0 { // Otherwise there is no copy.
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
