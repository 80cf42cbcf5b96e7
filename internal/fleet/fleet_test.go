package fleet

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/sitedesk/sitedesk-account/internal/account"
	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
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
	expect(t, "a=changed b=changed", targets, Options{Diff: true}, writeFile)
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
		"none":    "a=changed b=changed current=skipped one=changed two=skipped",
		"a":       "b=changed one=changed two=skipped",
		"current": "b=changed one=changed two=skipped",
		"t*/":     "a=changed b=changed current=skipped",
	} {
		expect(t, want, rootTargets(t, root, exclude), Options{DryRun: true}, writeFile)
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
	targets, opts := rootTargets(t, root), Options{Command: "test", Jobs: 1, LockTimeout: time.Millisecond}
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
