//go:build linux && amd64

package e2e

import (
	"flag"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/sitedesk/sitedesk-account/internal/testenv"
)

var everyCall = flag.Bool("every-call", false, "disturb each call, and not a sample of them")

// oneIn picks every nth of the calls that it is asked about, or with -every-call all.
func oneIn(n int) func(*sysCall) bool {
	seen := 0
	return func(*sysCall) bool {
		seen++
		return *everyCall || seen%n == 0
	}
}

// spread returns at most n of the steps, evenly apart, or with -every-call all. An n of 0 is no limit.
func spread(steps []callID, n int) []callID {
	if *everyCall || n == 0 || len(steps) <= n {
		return steps
	}
	sample := make([]callID, n)
	for i := range sample {
		sample[i] = steps[(i+1)*len(steps)/n-1]
	}
	return sample
}

// callID finds a call again in another run. It counts only the calls of its own name, since
// the threads of a run make the others in no fixed order.
type callID struct {
	name string
	nth  int
}

// trace runs the scene's command, lets disturb step in at each call, and
// returns the faults of its syncing too.
func (r *rehearsal) trace(disturb func(id callID, c *sysCall) unix.Errno) (got outcome, unsynced string) {
	disk, seen := newDiskModel(), map[string]int{}
	tr := tracer{below: r.dir, leave: disk.leave, enter: func(c *sysCall) unix.Errno {
		disk.enter(c)
		seen[c.name]++
		return disturb(callID{c.name, seen[c.name]}, c)
	}}
	got = tr.run(r.t, r.command(r.args...))
	return got, disk.verdict(got)
}

// disturbed is how a run ended that was disturbed at a call.
type disturbed struct {
	outcome
	unsynced string
}

// atEachCall disturbs one run at each of the calls that pick chooses, from that
// call on, and asks judge what is wrong afterwards.
func (r *rehearsal) atEachCall(pick func(*sysCall) bool, disturb func(first bool, c *sysCall) unix.Errno, judge func(disturbed) string) {
	var steps []callID
	got, unsynced := r.trace(func(id callID, c *sysCall) unix.Errno {
		if pick(c) {
			steps = append(steps, id)
		}
		return 0
	})
	if got.code != 0 || unsynced != "" || len(steps) == 0 {
		r.t.Fatalf("undisturbed, with %d calls: %s\n%v", len(steps), unsynced, got)
	}
	faults := 0
	for _, step := range spread(steps, r.maxTrials) {
		r.rewind()
		var at *sysCall
		got, unsynced := r.trace(func(id callID, c *sysCall) unix.Errno {
			if id == step {
				at = c
			}
			if at == nil {
				return 0
			}
			return disturb(id == step, c)
		})
		if at == nil && step.name == "list" {
			continue // A signal cut a listing short in the first run, which then took one more call.
		}
		if at == nil {
			r.t.Fatalf("call %v was never made: %v", step, got)
		}
		if wrong := judge(disturbed{got, unsynced}); wrong != "" {
			r.t.Errorf("at call %v, %v: %s\n%v", step, at, wrong, got)
			faults++
			if faults == 5 {
				r.t.FailNow()
			}
		}
	}
	r.t.Logf("%d calls", len(steps))
}

func (r *rehearsal) judgeRecovery(got disturbed) string {
	return got.unsynced + r.recovers(got.outcome)
}

func TestFailureAtEveryCall(t *testing.T) {
	testenv.Long(t)
	t.Parallel()
	eachScene(t, func(_ *testing.T, r *rehearsal) {
		// Closing can only fail for a file that was written.
		sampledWrite, sampledRead := oneIn(3), oneIn(23)
		mayFail := func(c *sysCall) bool {
			if c.changes || c.name == "fsync" || c.name == "flock" {
				return changesAName(c) || sampledWrite(c)
			}
			return (c.name != "close" || isTemporary(c.path)) && sampledRead(c)
		}
		r.maxTrials = 40
		r.atEachCall(mayFail, func(first bool, _ *sysCall) unix.Errno {
			if first {
				return unix.EIO
			}
			return 0
		}, r.judgeRecovery)
	})
}

func TestDiskFillsAtEveryCall(t *testing.T) {
	testenv.Long(t)
	t.Parallel()
	eachScene(t, func(_ *testing.T, r *rehearsal) {
		needsSpace := func(c *sysCall) bool { return c.name == "write" || c.name == "mkdir" || c.name == "rename" }
		sampled := oneIn(3)
		r.maxTrials = 10
		r.atEachCall(func(c *sysCall) bool { return needsSpace(c) && sampled(c) }, func(_ bool, c *sysCall) unix.Errno {
			if needsSpace(c) {
				return unix.ENOSPC
			}
			return 0
		}, r.judgeRecovery)
	})
}

// A kill before a call that changes nothing leaves what one before the next change does.
func TestKillAtEveryCall(t *testing.T) {
	testenv.Long(t)
	t.Parallel()
	eachScene(t, func(_ *testing.T, r *rehearsal) {
		// Most other changes are to temporary files, and leave much the same.
		sampled := oneIn(7)
		r.maxTrials = 30
		r.atEachCall(func(c *sysCall) bool { return changesAName(c) || c.changes && sampled(c) }, killNow, r.judgeRecovery)
	})
}

func killNow(_ bool, c *sysCall) unix.Errno {
	_ = unix.Kill(c.pid, unix.SIGKILL)
	return unix.EINTR
}

func changesAName(c *sysCall) bool { return c.name == "rename" || c.name == "unlink" }

func TestBareUndoFinishesOneKilledAtEveryCall(t *testing.T) {
	t.Parallel()
	r := namedScene(t, "undo")
	r.args = []string{"undo", staleLine}
	// The root's index is written once the account is back, and a bare undo would then take that undo back.
	// So is the list of swaps removed.
	inAccount := func(c *sysCall) bool {
		return changesAName(c) && strings.HasPrefix(c.path, r.path(staleLine)) && !strings.HasSuffix(c.path, ".sitedesk-tmp-0")
	}
	r.atEachCall(inAccount, killNow, r.judgeRecovery)
}

func TestUndoTakesBackAnUpgradeKilledAtEveryCall(t *testing.T) {
	testenv.Long(t)
	t.Parallel()
	r := namedScene(t, "upgrade")
	earlier := len(r.recordedRuns())
	r.atEachCall(changesAName, killNow, func(disturbed) string {
		for _, run := range r.recordedRuns()[earlier:] {
			r.ok("undo", staleLine, "--run", run)
		}
		// The writer's own folders stay, and so does what the root has stored.
		aside := func(name string) bool {
			return isLog(name) || isTextStore(name) || isTemporary(name) || strings.HasSuffix(name, "/withheld") || strings.HasPrefix(name, ".sitedesk")
		}
		return r.before.without(aside).differences(r.image("accounts").without(aside))
	})
}

// Whatever a killed run left, the opposite command gives back all that it replaced.
func TestAKilledUndoOrUpgradeIsTakenBackByAMerge(t *testing.T) {
	testenv.Long(t)
	t.Parallel()
	for _, killed := range []string{"upgrade", "undo"} {
		t.Run(killed, func(t *testing.T) {
			t.Parallel()
			r := namedScene(t, "upgrade that renames")
			opposite := []string{"rollback", "accounts"}
			if killed == "undo" {
				opposite = r.args
				r.ok(r.args...)
				r = r.rehearse([]string{"undo", staleLine})
			}
			aside := func(name string) bool {
				return ownState(name) || isTemporary(name) || strings.HasPrefix(name, ".sitedesk")
			}
			inAccount := func(c *sysCall) bool { return changesAName(c) && strings.HasPrefix(c.path, r.path(staleLine)) }
			r.atEachCall(inAccount, killNow, func(disturbed) string {
				r.ok(opposite...)
				return r.before.without(aside).differences(r.image("accounts").without(aside))
			})
		})
	}
}

// The other scenes name a program for the hooks, which spares each run the copy.
func TestGuardsCopyKilledAtEveryCall(t *testing.T) {
	testenv.Long(t)
	t.Parallel()
	s := namedScene(t, "reconcile").sandbox
	r := s.rehearse([]string{"upgrade", "accounts", "--platform", "platform"})
	r.atEachCall(func(c *sysCall) bool { return c.changes && !strings.HasPrefix(c.path, s.path(staleLine)) }, killNow, r.judgeRecovery)
}

// A second run that finds nothing to do must not exit 0 while a power cut could still bring the old files back.
func TestRunAfterOneKilledAtEveryCallSyncsWhatThatDid(t *testing.T) {
	t.Parallel()
	r := namedScene(t, "enable")
	isSync := func(c *sysCall) bool { return c.name == "fsync" && strings.HasPrefix(c.path, r.path(staleLine)) }
	for nth := 1; ; nth++ {
		r.rewind()
		disk, syncs := newDiskModel(), 0
		tr := tracer{below: r.dir, leave: disk.leave, enter: func(c *sysCall) unix.Errno {
			disk.enter(c)
			if isSync(c) {
				syncs++
				if syncs == nth {
					return killNow(true, c)
				}
			}
			return 0
		}}
		if first := tr.run(t, r.command(r.args...)); first.code == 0 {
			return
		}
		again := tr.run(t, r.command(r.args...))
		if unsynced := disk.verdict(again); again.code != 0 || unsynced != "" {
			t.Fatalf("after a kill at sync %d: %s\n%v", nth, unsynced, again)
		}
	}
}
