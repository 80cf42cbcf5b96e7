package fleet

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sitedesk/sitedesk-account/internal/account"
	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/state"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newRoot makes an account of each name, and a link of each "name->target".
func newRoot(t *testing.T, names ...string) string {
	t.Helper()
	root := t.TempDir()
	for _, name := range names {
		if link, target, isLink := strings.Cut(name, "->"); isLink {
			check(t, os.Symlink(target, filepath.Join(root, link)))
			continue
		}
		check(t, os.MkdirAll(filepath.Join(root, name), 0o755))
		check(t, os.WriteFile(filepath.Join(root, name, layout.AccountFile), []byte("{}"), 0o644))
	}
	return root
}

func rootTargets(t *testing.T, root string, exclude ...string) Targets {
	t.Helper()
	targets, err := Root(root, Selector{Exclude: exclude})
	check(t, err)
	return targets
}

func writeFile(d *plan.Draft) { d.Fail(d.Write(plan.Put{Path: "file", Data: "new\n", Why: "test"})) }

// outcomes runs a planner, and lists "account=outcome" in the order of the report.
func outcomes(ctx context.Context, targets Targets, opts Options, planner func(*plan.Draft)) (string, error) {
	var seen []string
	_, err := Run(ctx, targets, opts, Plain(planner), func(r plan.Result, _ struct{}) {
		seen = append(seen, fmt.Sprintf("%s=%s", r.Account, r.Outcome))
	})
	return strings.Join(seen, " "), err
}

func expect(t *testing.T, want string, targets Targets, opts Options, planner func(*plan.Draft)) {
	t.Helper()
	if got, err := outcomes(t.Context(), targets, opts, planner); got != want || err != nil {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func TestPreviewWriteAndRepeat(t *testing.T) {
	root := newRoot(t, "b", "a", ".hidden")
	check(t, os.Mkdir(filepath.Join(root, "no-account"), 0o755))
	targets := rootTargets(t, root)
	expect(t, "a=changed b=changed", targets, Options{Write: Write{Diff: true}}, writeFile)
	expect(t, "a=changed b=changed", targets, Options{Command: "test"}, writeFile)
	expect(t, "a=unchanged b=unchanged", targets, Options{Command: "test"}, writeFile)
}

func TestReportKeepsNameOrderWhenTheFirstIsLast(t *testing.T) {
	lastPlanned := make(chan struct{})
	expect(t, "a=unchanged b=failed c=unchanged", rootTargets(t, newRoot(t, "a", "b", "c")), Options{Jobs: 2}, func(d *plan.Draft) {
		switch d.Name() {
		case "a":
			<-lastPlanned
		case "b":
			d.Fail(errors.New("broken"))
		case "c":
			close(lastPlanned)
		}
	})
}

func TestAccountWithTwoNames(t *testing.T) {
	root := newRoot(t, "a", "b", "current->a", ".away/x", "one->.away/x", "two->.away/x", "dangling->nothing")
	for exclude, want := range map[string]string{
		"none*":   "a=changed b=changed current=skipped one=changed two=skipped",
		"a":       "b=changed one=changed two=skipped",
		"current": "b=changed one=changed two=skipped",
		"t*/":     "a=changed b=changed current=skipped",
	} {
		expect(t, want, rootTargets(t, root, exclude), Options{Write: Write{DryRun: true}}, writeFile)
	}
	if _, err := outcomes(t.Context(), rootTargets(t, root, "*"), Options{}, writeFile); err == nil {
		t.Error("excluding every account is no error")
	}
}

func TestLockedAccountFailsAlone(t *testing.T) {
	root := newRoot(t, "a", "b")
	held, err := account.Open(filepath.Join(root, "a"), account.Options{})
	check(t, err)
	defer held.Close()
	check(t, held.Lock(t.Context(), 0))
	targets, opts := rootTargets(t, root), Options{Command: "test", Jobs: 1, Write: Write{LockTimeout: time.Millisecond}}
	expect(t, "a=unchanged b=unchanged", targets, opts, func(*plan.Draft) {})
	expect(t, "a=failed b=changed", targets, opts, writeFile)
}

func TestCancelledRunStartsNoFurtherAccount(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	got, err := outcomes(ctx, rootTargets(t, newRoot(t, "a", "b")), Options{Command: "test", Jobs: 1}, func(d *plan.Draft) {
		cancel()
		writeFile(d)
	})
	if got != "a=changed" || !errors.Is(err, context.Canceled) {
		t.Errorf("%q, %v", got, err)
	}
}

func TestEveryNoteReachesTheResult(t *testing.T) {
	result, _ := One(t.Context(), filepath.Join(newRoot(t, "a"), "a"), Options{}, Plain(func(d *plan.Draft) {
		d.Note("first")
		d.Note("second")
		d.Note("first")
	}))
	if result.Note != "first; second" {
		t.Errorf("the note is %q", result.Note)
	}
}

func TestBatchesShareOneRun(t *testing.T) {
	root := newRoot(t, "a", "b", "c", "also-b->b")
	check(t, os.Mkdir(filepath.Join(root, "a-folder"), 0o755))
	targets, opts := rootTargets(t, root), Options{Command: "test", RunID: NewRunID()}
	dirs, err := targets.Dirs()
	check(t, err)
	expect(t, "a=changed", targets.Subset(dirs[:1]), opts, writeFile)
	expect(t, "also-b=skipped b=changed c=changed", targets.Subset(dirs[1:]), opts, writeFile)
	if records, _ := filepath.Glob(filepath.Join(root, "?", state.HistoryDir, "*_"+opts.RunID+"_*")); len(records) != 3 {
		t.Error(records)
	}
}

func TestMaxFailuresStartsNoFurtherAccount(t *testing.T) {
	for limit, want := range []string{"a=changed b=failed", "a=changed b=failed c=changed d=failed"} {
		targets := rootTargets(t, newRoot(t, "a", "b", "c", "d", "e"))
		got, err := outcomes(t.Context(), targets, Options{Command: "test", MaxFailures: &limit}, func(d *plan.Draft) {
			writeFile(d)
			if d.Name() == "b" || d.Name() == "d" {
				d.Fail(errors.New("broken"))
			}
		})
		if got != want || !errors.Is(err, ErrStopped) {
			t.Errorf("limit %d: %q, %v", limit, got, err)
		}
	}
}

func TestFailingWritesTouchFewAccounts(t *testing.T) {
	var names []string
	for i := range 60 {
		names = append(names, fmt.Sprint("account", i))
	}
	targets := rootTargets(t, newRoot(t, names...))
	for _, limit := range []int{0, 3} {
		// The plan holds, and its write fails only after a while: the file has changed each time.
		summary, err := Run(t.Context(), targets, Options{Command: "test", MaxFailures: &limit}, Plain(func(d *plan.Draft) {
			writeFile(d)
			check(t, os.WriteFile(filepath.Join(d.Dir(), "file"), []byte(NewRunID()), 0o644))
		}), nil)
		if !errors.Is(err, ErrStopped) || summary.Failed != limit+1 || summary.Accounts != limit+1 {
			t.Errorf("limit %d: %+v, %v", limit, summary, err)
		}
	}
}

func TestAccountAfterAWrittenOneIsPlannedOnce(t *testing.T) {
	var plans []string
	expect(t, "a=changed b=changed c=changed", rootTargets(t, newRoot(t, "a", "b", "c")), Options{Command: "test", Jobs: 1}, func(d *plan.Draft) {
		plans = append(plans, d.Name())
		writeFile(d)
	})
	if got := strings.Join(plans, ""); got != "aabc" {
		t.Error(got)
	}
}

func TestLargeAccountsTakeTurns(t *testing.T) {
	root := newRoot(t, "a", "b", "c", "d")
	for _, name := range []string{"a", "b", "c", "d"} {
		check(t, os.WriteFile(filepath.Join(root, name, "large"), make([]byte, budgetBytes/2+1), 0o644))
	}
	var inHand atomic.Int64
	expect(t, "a=changed b=changed c=changed d=changed", rootTargets(t, root), Options{Command: "test", Jobs: 4}, func(d *plan.Draft) {
		if _, _, err := d.Read("large"); inHand.Add(1) > 1 || err != nil {
			t.Errorf("two are in hand at once; %v", err)
		}
		time.Sleep(5 * time.Millisecond)
		inHand.Add(-1)
		writeFile(d)
	})
}

func TestMigrationIsAnnouncedBeforeTheFirstWriteOnly(t *testing.T) {
	dir, calls := filepath.Join(newRoot(t, "a"), "a"), 0
	format := filepath.Join(dir, state.FormatFile)
	check(t, os.MkdirAll(filepath.Dir(format), 0o700))
	check(t, os.WriteFile(format, []byte(`{"format":1}`), 0o600))
	opts := Options{Command: "test", LockFirst: true}
	opts.BeforeMigration = func(string) string {
		if data, _ := os.ReadFile(format); string(data) != `{"format":1}` {
			t.Errorf("the state is already %s", data)
		}
		calls++
		return "the copy is old"
	}
	for i, content := range []string{"", "one", "two"} {
		result, _ := One(t.Context(), dir, opts, Plain(func(d *plan.Draft) {
			if content != "" {
				d.Fail(d.Write(plan.Put{Path: "file", Data: content}))
			}
		}))
		if calls != min(i, 1) || result.Err != nil || (result.Note == "the copy is old") != (i == 1) {
			t.Errorf("run %d: %d calls, %+v", i, calls, result)
		}
	}
}
