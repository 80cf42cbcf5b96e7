package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

// together runs commands at once, and fails unless all succeed.
func (s *sandbox) together(calls ...[]string) []outcome {
	s.t.Helper()
	outcomes := make([]outcome, len(calls))
	var running sync.WaitGroup
	for i, args := range calls {
		running.Go(func() { outcomes[i] = capture(s.t, s.command(append(args, "--lock-timeout", "2m")...)) })
	}
	running.Wait()
	for i, got := range outcomes {
		if got.code != 0 {
			s.t.Errorf("%q: %v", calls[i], got)
		}
	}
	return outcomes
}

func TestSwitchesBesideThePeriodicJobLoseNoUpdate(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	var names []string
	for i := range 24 {
		names = append(names, fmt.Sprintf("worker-%02d", i))
		s.write(noFence+"/specialists/agents/"+names[i]+".md", "Does its share.\n")
	}
	s.ok("agents-md", noFence)
	s.write(noFence+"/"+routingPath, strings.ReplaceAll(s.read(noFence, routingPath), "Does its share.", "The operator's wording."))

	done := make(chan struct{})
	var job sync.WaitGroup
	defer job.Wait()
	defer close(done)
	job.Go(func() {
		for {
			s.together(reconcileAll())
			select {
			case <-done:
				return
			default:
			}
		}
	})
	for _, verb := range []string{"disable", "enable"} {
		var calls [][]string
		for _, name := range names {
			calls = append(calls, []string{verb, noFence, name})
		}
		s.together(calls...)
		var store struct{ Disabled []string }
		must(t, json.Unmarshal([]byte(s.read(noFence, storePath)), &store))
		parked, err := os.ReadDir(s.path(noFence, "specialists/agents-disabled"))
		must(t, err)
		routing, off := s.read(noFence, routingPath), map[string]int{"disable": len(names)}[verb]
		if on := len(names) - off; len(store.Disabled) != off || len(parked) != off || strings.Count(routing, "worker-") != on || strings.Count(routing, "wording.") != on {
			t.Fatalf("after each %s, %d are stored and %d parked, and the lines are:\n%s", verb, len(store.Disabled), len(parked), routing)
		}
	}
}

func TestOverlappingPassesChangeEachAccountOnce(t *testing.T) {
	t.Parallel()
	r := crowded(memorySandbox(t), 60)
	changed := 0
	for _, got := range r.together(reconcileAll("--json"), reconcileAll("--json"), reconcileAll("--json")) {
		for _, account := range readRunReport(t, got).Accounts {
			if account.Outcome == "changed" {
				changed++
			}
		}
	}
	now := r.image("accounts")
	if records := len(now) - len(now.without(inHistory)); changed != 60 || records != 60 {
		t.Errorf("60 accounts were changed %d times and have %d records", changed, records)
	}
	if wrong := r.after.differences(now.without(isLog)); wrong != "" {
		t.Error(wrong)
	}
}

func TestProvisionsOfOneNameMakeOneAccount(t *testing.T) {
	t.Parallel()
	r := writeScenes[0].rehearse(memorySandbox(t))
	r.together(r.args, r.args, r.args, r.args, r.args, r.args)
	if wrong := r.after.differences(r.image("accounts").without(isLog)); wrong != "" {
		t.Error(wrong)
	}
}

// hold takes an account's lock, as flock(1) would.
func (s *sandbox) hold(account string) (release func()) {
	dir, err := os.Open(s.path(account))
	must(s.t, err)
	must(s.t, syscall.Flock(int(dir.Fd()), syscall.LOCK_EX))
	// Closing alone would not do while a child that is starting shares the descriptor.
	release = sync.OnceFunc(func() { _ = syscall.Flock(int(dir.Fd()), syscall.LOCK_UN); dir.Close() })
	s.t.Cleanup(release)
	return release
}

func TestHeldLockEndsInAnError(t *testing.T) {
	t.Parallel()
	s := memorySandbox(t)
	s.ok(reconcileAll()...)
	s.write(noFence+"/specialists/agents/welder.md", "Joins metal.\n")
	s.hold(noFence)
	s.untouched(noFence, func() {
		for _, args := range [][]string{reconcileAll(), {"enable", noFence, "bookkeeper"}} {
			if got := s.expect(1, append(args, "--lock-timeout", "50ms")...); !strings.Contains(got.stderr, noFence+": another process still holds its lock after 50ms") {
				t.Error(got)
			}
		}
		s.ok("status", noFence)
	})
}

func TestHeldLockDelaysNoOtherAccount(t *testing.T) {
	t.Parallel()
	s := memorySandbox(t)
	release := s.hold(noFence)
	pass := s.command(reconcileAll("--jobs", "1", "--lock-timeout", "10m")...)
	s.start(pass)
	s.await("the last account", func() bool { return strings.Contains(s.read(brokenStore, "SCHEMA.md"), denyFence) })
	s.write(noFence+"/SCHEMA.md", s.read(noFence, "SCHEMA.md")+"Written under the lock.\n")
	release()
	must(t, pass.Wait())
	if now := s.read(noFence, "SCHEMA.md"); !strings.Contains(now, denyFence) || !strings.Contains(now, "Written under the lock.\n") {
		t.Errorf("the waiting account ends as:\n%s", now)
	}
}

// A real kill -9 at whatever point a pass has reached, with many accounts in hand.
func TestKilledPassIsFinishedByTheNext(t *testing.T) {
	t.Parallel()
	r := crowded(newSandbox(t), 40)
	for _, sign := range []string{"client-0000/.claude", "client-0020/.claude", "client-0020/" + stateFolder + "/state.json"} {
		r.rewind()
		release := r.hold("accounts/client-0039") // so that the pass cannot end first
		pass := r.command(reconcileAll("--lock-timeout", "10m")...)
		r.start(pass)
		r.await(sign, func() bool { _, err := os.Stat(r.path("accounts", sign)); return err == nil })
		must(t, pass.Process.Kill())
		_ = pass.Wait()
		release()
		if wrong := r.recovers(outcome{code: pass.ProcessState.ExitCode()}); wrong != "" {
			t.Errorf("killed at %s: %s", sign, wrong)
		}
	}
}

func (s *sandbox) start(cmd *exec.Cmd) {
	cmd.Stderr = new(bytes.Buffer)
	must(s.t, cmd.Start())
	s.t.Cleanup(func() { _ = cmd.Process.Kill() })
}

func (s *sandbox) await(what string, reached func() bool) {
	s.t.Helper()
	for deadline := time.Now().Add(time.Minute); !reached(); time.Sleep(200 * time.Microsecond) {
		if time.Now().After(deadline) {
			s.t.Fatalf("%s was never reached", what)
		}
	}
}
