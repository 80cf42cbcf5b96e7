//go:build linux && amd64

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/sitedesk/sitedesk-account/internal/testenv"
)

func namedScene(t *testing.T, name string) *rehearsal {
	for _, scene := range writeScenes {
		if scene.name == name {
			return scene.rehearse(memorySandbox(t))
		}
	}
	t.Fatalf("there is no scene %q", name)
	return nil
}

func TestFileThatNeverRestsFailsAlone(t *testing.T) {
	t.Parallel()
	r := namedScene(t, "reconcile")
	file, writes := staleLine+"/"+routingPath, 0
	got, _ := r.trace(func(_ callID, c *sysCall) unix.Errno {
		if c.name == "create" && filepath.Dir(c.path) == filepath.Dir(r.path(file)) {
			writes++
			r.write(file, r.read(file)+"again\n")
		}
		return 0
	})
	if got.code != 1 || !strings.Contains(got.stderr, "AGENTS.md: cannot write it: somebody else keeps changing it") {
		t.Fatal(got)
	}
	if strings.Count(r.read(file), "again\n") != writes || !strings.Contains(r.read(staleLine, "SCHEMA.md"), denyFence) {
		t.Errorf("after %d writes, one is lost or the schema has no fence:\n%s", writes, r.read(file))
	}
}

// An agent swaps a folder for a link to another account's while the run is under way.
func TestLinkSwappedInAtEveryCall(t *testing.T) {
	testenv.Long(t)
	t.Parallel()
	r := namedScene(t, "disable")
	r.restore("neighbour", r.image(staleLine))
	r.write("neighbour/"+routingPath, r.read("neighbour", routingPath)+"The neighbour's secret.\n")
	neighbour, sampled := r.image("neighbour"), oneIn(9)
	r.atEachCall(func(c *sysCall) bool { return c.name == "create" || c.name == "rename" || sampled(c) }, func(first bool, _ *sysCall) unix.Errno {
		if first {
			for _, folder := range []string{"agents", "specialists"} {
				must(t, os.Rename(r.path(staleLine, folder), r.path(staleLine, folder+".away")))
				must(t, os.Symlink(r.path("neighbour", folder), r.path(staleLine, folder)))
			}
		}
		return 0
	}, func(disturbed) string {
		if strings.Contains(fmt.Sprint(r.image("accounts")), "secret.") {
			return "the neighbour's text was copied"
		}
		return neighbour.differences(r.image("neighbour"))
	})
}

func TestSignalFinishesTheAccountsInHand(t *testing.T) {
	t.Parallel()
	for _, signal := range []unix.Signal{unix.SIGINT, unix.SIGTERM} {
		s := memorySandbox(t)
		accounts := s.crowd(40)
		old, sent := s.image(accounts[0]), false
		tr := tracer{below: s.dir, enter: func(c *sysCall) unix.Errno {
			if c.name == "rename" && !sent {
				sent = unix.Kill(c.pid, signal) == nil
			}
			return 0
		}}
		got := tr.run(t, s.command(reconcileAll("--jobs", "2", "--json")...))
		report := readRunReport(t, got)
		if n := len(report.Accounts); got.code != 1 || n == 0 || n == len(accounts) || !strings.Contains(got.stderr, "interrupted") {
			t.Fatalf("after %v: %v", signal, got)
		}
		for i, account := range accounts {
			if i < len(report.Accounts) {
				s.ok("reconcile", account, "--platform", "platform", "--check")
			} else if changed := old.differences(s.image(account)); changed != "" {
				t.Fatalf("%s was not reported, but:\n%s", account, changed)
			}
		}
	}
}

// Past 16 accounts, one flush of the file system serves many.
func TestGroupedSyncs(t *testing.T) {
	testenv.Long(t)
	t.Parallel()
	r := crowded(newSandbox(t), 24)
	failing := func(nth int) (got outcome, flushes int) {
		got, unsynced := r.trace(func(_ callID, c *sysCall) unix.Errno {
			if c.name == "syncfs" {
				flushes++
				if flushes == nth {
					return unix.EIO
				}
			}
			return 0
		})
		if unsynced != "" {
			t.Fatal(unsynced)
		}
		return got, flushes
	}
	if got, flushes := failing(0); got.code != 0 {
		t.Fatal(got)
	} else if flushes == 0 {
		t.Skip("this file system's syncs are not grouped")
	}
	for nth := 2; nth <= 4; nth++ { // the first only tries the call
		r.rewind()
		got, _ := failing(nth)
		if wrong := r.recovers(got); got.code != 1 || wrong != "" {
			t.Errorf("with flush %d failing: %s\n%v", nth, wrong, got)
		}
	}
}

func TestKernelWithoutSyncfsFailsNoAccount(t *testing.T) {
	t.Parallel()
	r := crowded(newSandbox(t), 20)
	got, unsynced := r.trace(func(_ callID, c *sysCall) unix.Errno {
		if c.name == "syncfs" {
			return unix.ENOSYS
		}
		return 0
	})
	if wrong := unsynced + r.recovers(got); got.code != 0 || wrong != "" {
		t.Errorf("%s\n%v", wrong, got)
	}
}

func TestAccountVanishesAtEveryCall(t *testing.T) {
	testenv.Long(t)
	t.Parallel()
	r := namedScene(t, "reconcile")
	sampled := oneIn(7)
	r.atEachCall(func(c *sysCall) bool { return strings.HasPrefix(c.path, r.path(staleLine)) && sampled(c) }, func(first bool, _ *sysCall) unix.Errno {
		if first {
			r.discard(staleLine)
		}
		return 0
	}, func(got disturbed) string {
		if left := r.image("accounts").without(func(name string) bool { return strings.HasPrefix(name, ".sitedesk") }); got.code != 0 || len(left) > 1 {
			return fmt.Sprint("it failed, or made the account again: ", left)
		}
		return ""
	})
}
