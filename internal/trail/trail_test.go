package trail_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/sitedesk/sitedesk-account/internal/account"
	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/trail"
)

const agentFile = layout.StateDir + "/audit-agent.jsonl"

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func draft(t *testing.T, dir string) *plan.Draft {
	t.Helper()
	a, err := account.Open(dir, account.Options{})
	check(t, err)
	t.Cleanup(a.Close)
	return plan.NewDraft(dir, a)
}

// readAll returns the operator's events, then the job's, then the agent's.
func readAll(d *plan.Draft) (events []trail.Event) {
	for _, stream := range trail.Streams() {
		trail.Scan(d, stream, func(e trail.Event) { events = append(events, e) })
	}
	return events
}

func blocked(path string) trail.Event { return trail.Event{Kind: trail.Blocked, Path: path} }

func paths(events []trail.Event) (all []string) {
	for _, e := range events {
		all = append(all, e.Path)
	}
	return all
}

func TestEveryFieldComesBackAsOneLine(t *testing.T) {
	dir := t.TempDir()
	want := trail.Event{Time: time.Date(2026, 1, 5, 9, 30, 0, 1000, time.UTC), UID: new(0), Line: 7}
	fields := reflect.ValueOf(&want).Elem()
	for i := range fields.NumField() {
		if f := fields.Field(i); f.Kind() == reflect.String {
			f.SetString(fmt.Sprint(i, " a\nb\x1b[2J\\ é {\"time\":\""))
		}
	}
	check(t, trail.Append(dir, want))
	want.Account = filepath.Base(dir)
	raw, err := os.ReadFile(filepath.Join(dir, agentFile))
	check(t, err)
	if got := readAll(draft(t, dir)); !reflect.DeepEqual(got, []trail.Event{want}) || strings.Count(string(raw), "\n") != 1 || strings.Contains(string(raw), "\x1b") {
		t.Errorf("%+v from %q", got, raw)
	}
}

func TestAgentsAndTheJobPushNoOperatorsEventOut(t *testing.T) {
	dir, long := t.TempDir(), strings.Repeat("x", 5*trail.MaxValue)
	check(t, trail.Append(dir, trail.Event{Kind: trail.Change, Command: "disable", Why: "left us"}))
	for _, command := range []string{"", "settings set", "settings unset", "reconcile"} {
		flood := trail.Event{Kind: trail.Change, Command: command, Subject: long, Why: long, Actor: long}
		if command == "" {
			flood.Kind = trail.Blocked
		}
		for range 400 {
			check(t, trail.Append(dir, flood))
		}
	}
	files, err := os.ReadDir(filepath.Join(dir, layout.StateDir))
	check(t, err)
	for _, f := range files {
		if info, _ := f.Info(); info.Size() > trail.FileSize+4*trail.MaxValue || len(files) != 5 {
			t.Errorf("%s of %d files has %d bytes", f.Name(), len(files), info.Size())
		}
	}
	if first := readAll(draft(t, dir))[0]; first.Why != "left us" {
		t.Errorf("the oldest event is of %q", first.Command)
	}
}

func TestSimultaneousWritersLoseNothingAcrossARotation(t *testing.T) {
	const writers, each = 24, 100
	dir, padding := t.TempDir(), strings.Repeat("x", 200)
	var all sync.WaitGroup
	for w := range writers {
		all.Go(func() {
			for i := range each {
				if err := trail.Append(dir, blocked(fmt.Sprint(w, "/", i, padding))); err != nil {
					t.Error(err)
				}
			}
		})
	}
	all.Wait()
	d, distinct := draft(t, dir), map[string]bool{}
	for _, path := range paths(readAll(d)) {
		distinct[path] = true
	}
	if _, rotated, _ := d.Read(agentFile + ".1"); len(distinct) != writers*each || len(d.Findings) > 0 || !rotated {
		t.Errorf("%d events, findings %v, rotated %v", len(distinct), d.Findings, rotated)
	}
}

// holdLock begins a trail with one event, and locks its file until that is closed.
func holdLock(t *testing.T, dir string) *os.File {
	t.Helper()
	check(t, trail.Append(dir, blocked("first")))
	held, err := os.Open(filepath.Join(dir, agentFile))
	check(t, err)
	t.Cleanup(func() { held.Close() })
	check(t, syscall.Flock(int(held.Fd()), syscall.LOCK_EX))
	return held
}

// The test plays a writer that has the lock, has seen that the name is still
// its file's, and loses the CPU just before its rename.
func TestSlowRotationIsNotOvertaken(t *testing.T) {
	const events = 700
	dir := t.TempDir()
	held, done := holdLock(t, dir), make(chan error, 1)
	go func() {
		done <- trail.Append(dir, slices.Repeat([]trail.Event{blocked(strings.Repeat("x", 1000))}, events)...)
	}()
	for size := int64(0); size < trail.MaxFileSize && len(done) == 0; time.Sleep(20 * time.Millisecond) {
		info, err := held.Stat()
		check(t, err)
		size = info.Size()
	}
	check(t, os.Rename(held.Name(), held.Name()+".1"))
	check(t, held.Close())
	check(t, <-done)
	if kept := len(readAll(draft(t, dir))); kept != events+1 {
		t.Errorf("%d events of %d are left", kept, events+1)
	}
}

func TestLockThatIsNeverFreedDoesNotUnboundTheTrail(t *testing.T) {
	dir := t.TempDir()
	held := holdLock(t, dir)
	for range 800 {
		check(t, trail.Append(dir, blocked(strings.Repeat("x", 1000))))
	}
	if info, _ := held.Stat(); info.Size() > trail.MaxFileSize+2000 {
		t.Errorf("the file grew to %d bytes", info.Size())
	}
}

func TestDamageHidesNoOtherEvent(t *testing.T) {
	dir := t.TempDir()
	check(t, trail.Append(dir, blocked("a")))
	file := filepath.Join(dir, agentFile)
	line, err := os.ReadFile(file)
	check(t, err)
	torn := string(line[:40])
	check(t, os.WriteFile(file, []byte("\x00\x00junk\n[1]\n"+string(line)+torn+strings.Replace(string(line), `"a"`, `"b"`, 1)+torn), 0o600))
	check(t, os.Mkdir(file+".1", 0o755))
	check(t, trail.Append(dir, blocked("c")))
	d := draft(t, dir)
	if got := paths(readAll(d)); strings.Join(got, "") != "abc" || len(d.Findings) != 2 || !strings.Contains(d.Findings[1].Message, "4 damaged lines") {
		t.Errorf("%v, %v", got, d.Findings)
	}
	raw, _, _ := d.Read(agentFile)
	if lines := strings.Split(raw, "\n"); !json.Valid([]byte(lines[len(lines)-2])) {
		t.Errorf("the new event is not on a line of its own: %q", raw)
	}
}

func TestNothingOutsideTheAccountIsWritten(t *testing.T) {
	for name, plant := range map[string]func(dir, outside string) error{
		"linked file": func(dir, outside string) error { return os.Symlink(outside+"/file", dir+"/"+agentFile) },
		"FIFO":        func(dir, _ string) error { return syscall.Mkfifo(dir+"/"+agentFile, 0o600) },
		"linked folder": func(dir, outside string) error {
			_ = os.Remove(dir + "/" + layout.StateDir)
			return os.Symlink(outside, dir+"/"+layout.StateDir)
		},
		"hard link": func(dir, outside string) error {
			if err := os.Chown(dir+"/"+layout.StateDir, 61001, 61001); err != nil {
				return err
			}
			return os.Link(outside+"/file", dir+"/"+agentFile)
		},
	} {
		t.Run(name, func(t *testing.T) {
			if name == "hard link" && os.Geteuid() != 0 {
				t.Skip("not root")
			}
			dir, outside := t.TempDir(), t.TempDir()
			check(t, os.WriteFile(outside+"/file", nil, 0o644))
			check(t, os.MkdirAll(dir+"/"+layout.StateDir, 0o700))
			check(t, plant(dir, outside))
			err := trail.Append(dir, blocked("a"))
			files, _ := os.ReadDir(outside)
			if data, _ := os.ReadFile(outside + "/file"); err == nil || len(files) != 1 || len(data) > 0 {
				t.Errorf("%v, %v, %q", err, files, data)
			}
		})
	}
}

func TestStateMayBeLinkedWithinTheAccount(t *testing.T) {
	dir := t.TempDir()
	check(t, os.MkdirAll(dir+"/secrets/claude/sitedesk", 0o700))
	check(t, os.Symlink("secrets/claude", dir+"/.claude"))
	check(t, trail.Append(dir, blocked("a")))
	if got := readAll(draft(t, dir)); len(got) != 1 {
		t.Error(got)
	}
}

func TestWhatRootMakesBelongsToTheAccountsOwner(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("not root")
	}
	dir := t.TempDir()
	check(t, os.Chown(dir, 61001, 61002))
	check(t, trail.Append(dir, blocked("a")))
	check(t, trail.NoteRan(dir, "codex"))
	check(t, filepath.Walk(dir, func(path string, info os.FileInfo, err error) error {
		if st := info.Sys().(*syscall.Stat_t); st.Uid != 61001 || st.Gid != 61002 {
			t.Errorf("%s belongs to %d:%d", path, st.Uid, st.Gid)
		}
		return err
	}))
}

func TestLastRanIsByHarness(t *testing.T) {
	dir, before := t.TempDir(), time.Now().Truncate(time.Microsecond)
	check(t, trail.NoteRan(dir, "codex"))
	if d := draft(t, dir); trail.LastRan(d, "codex").Before(before) || !trail.LastRan(d, "pi").IsZero() {
		t.Error(trail.LastRan(d, "codex"), trail.LastRan(d, "pi"))
	}
}
