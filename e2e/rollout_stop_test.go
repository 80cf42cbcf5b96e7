package e2e

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

const plannerFile = "specialists/agents/planner.md"

// rootOnV1 makes accounts on the platform v1, and a v2 whose planner gives bad advice.
func rootOnV1(t *testing.T, names ...string) *sandbox {
	s := memorySandbox(t)
	s.copyPlatform("platform", "v1")
	s.copyPlatform("v1", "v2")
	s.swap("v2/templates/"+plannerFile, "few lines", "BAD ADVICE")
	for _, name := range names {
		s.ok("provision", "root/"+name, "--platform", "v1")
	}
	return s
}

func (s *sandbox) wantOnVersion(version string, want ...string) {
	s.t.Helper()
	if got := s.onVersion("root", version); !slices.Equal(got, want) {
		s.t.Fatalf("on %s are %v, want %v", version, got, want)
	}
}

// inBackground starts the binary, and returns its process and a function that waits for its end.
func (s *sandbox) inBackground(args ...string) (*os.Process, func() outcome) {
	cmd := s.command(args...)
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	must(s.t, cmd.Start())
	s.t.Cleanup(func() { _ = cmd.Process.Signal(syscall.SIGTERM) })
	return cmd.Process, func() outcome {
		_ = cmd.Wait() // The outcome has the exit code.
		return outcome{cmd.ProcessState.ExitCode(), stdout.String(), stderr.String()}
	}
}

func (s *sandbox) waitUntil(what string, holds func() bool) {
	s.t.Helper()
	for start := time.Now(); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Since(start) > time.Minute {
			s.t.Fatalf("it never came to this: %s", what)
		}
	}
}

// wantEnded fails the test if a process lives whose id a check has written to the file.
func (s *sandbox) wantEnded(file string, count int) {
	s.t.Helper()
	pids := strings.Fields(s.read(file))
	if len(pids) != count {
		s.t.Fatalf("the check noted the processes %v, want %d", pids, count)
	}
	for i, field := range pids {
		pid, err := strconv.Atoi(field)
		must(s.t, err)
		if syscall.Kill(pid, 0) == nil {
			s.t.Errorf("process %d of the check is still there", i+1)
		}
	}
}

// hangingCheck passes the first batch. On the second, two customers sign up, and it hangs
// with a child that ignores SIGTERM and an orphan.
const hangingCheck = `
[ -e passed ] || { touch passed; exit 0; }
sitedesk-account provision root/signup --platform v2 2>/dev/null
sitedesk-account provision root/walkin 2>/dev/null
echo 'Our own rule.' >> root/signup/specialists/agents/planner.md
echo $$ >> pids
sh -c 'trap "" TERM; echo $$ >> pids; exec sleep 120' &
(env -i $DETACH sleep 120 & echo $! >> pids)
trap 'exit 0' TERM
wait
`

func TestUnattendedInstallerEndsOnTheLastGoodRelease(t *testing.T) {
	t.Parallel()
	s := rootOnV1(t, "a", "b", "c", "d", "e")
	s.swap("root/a/"+plannerFile, "name: planner\n", "name: planner\nmodel: large\n")
	s.swap("root/b/SCHEMA.md", "# Account layout\n", "# Account layout\n\nNotes of b.\n")
	s.ok("disable", "root/c", "planner")
	before := s.image("root").without(ownState)
	detach := ""
	if path, err := exec.LookPath("setsid"); err == nil && runtime.GOOS == "linux" {
		detach = path
	}
	s.write("check", "DETACH="+detach+hangingCheck)

	got := s.expect(1, "upgrade", "root", "--platform", "v2", "--quiet", "--batch", "1,2",
		"--verify", "exec sh check", "--verify-timeout", "6s", "--rollback-on-failure")

	matches(t, got.stderr, `batch 2 \(2 accounts\) did not pass its verification: it had not ended after 6s$`)
	matches(t, got.stdout, `\A3 accounts: 3 changed, 0 unchanged, 0 skipped, 0 failed\n.*\n`+
		`The rollout of release \w+ \(v2\) is stopped, and is rolled back:\n`+
		`7 accounts: 4 changed, 3 unchanged, 0 skipped, 0 failed\n.*\n`+
		`Release \w+ \(v2\) is withdrawn.\nOn \w+ \(v1\): 7 accounts`)
	s.wantEnded("pids", 3)
	s.wantOnVersion("v1", "a", "b", "c", "d", "e", "signup", "walkin")
	after := s.image("root").without(ownState)
	for name, e := range before {
		if after[name] != e && !strings.HasPrefix(name, ".sitedesk") {
			t.Errorf("%s is not as it was:\n%s", name, after[name].data)
		}
	}
	if got, want := s.read("root/signup", plannerFile), s.read("v1/templates", plannerFile)+"Our own rule.\n"; got != want {
		t.Errorf("the new customer's planner is:\n%s", got)
	}
	if status := s.ok("status", "--all", "root").stdout; strings.Contains(status, "rollout:") || strings.Contains(status, "release-") {
		t.Errorf("status says:\n%s", status)
	}
}

func TestRollbackOnFailureReportsBothHalves(t *testing.T) {
	t.Parallel()
	s := rootOnV1(t, "a", "b", "c")
	s.write("root/b/"+plannerFile, "<<<<<<< ours\none\n=======\ntwo\n>>>>>>> theirs\n")
	type half struct {
		Run      string
		Accounts []struct{ Account, Outcome string }
		Summary  struct {
			Failed  int
			Rollout struct{ Open, Stopped, RolledBack bool }
		}
	}
	var doc struct {
		half
		Rollback *half
		Code     string
	}
	got := s.expect(1, "upgrade", "root", "--platform", "v2", "--rollback-on-failure", "--json")
	must(t, json.Unmarshal([]byte(got.stdout), &doc))
	rollout := doc.Summary.Rollout
	if doc.Code != "rollout-stopped" || doc.Summary.Failed != 1 || rollout.Open || !rollout.Stopped || !rollout.RolledBack {
		t.Fatalf("the first half is wrong: %v", got)
	}
	if back := doc.Rollback; back == nil || back.Run == doc.Run || len(back.Accounts) != 3 || back.Accounts[0].Outcome != "changed" {
		t.Fatalf("the second half is wrong: %v", got)
	}
	s.wantOnVersion("v1", "a", "b", "c")

	// The same failure, met by an installer that only repeats the root's release, takes nothing back.
	s.ok("hold", "root/b")
	s.ok("upgrade", "root", "--platform", "v2")
	s.ok("unhold", "root/b")
	got = s.expect(1, "upgrade", "root", "--platform", "v2", "--rollback-on-failure")
	matches(t, got.stdout, "so it stays current, and nothing is rolled back")
	s.wantOnVersion("v2", "a", "c")
}

func TestRollbackStopsARolloutInItsCheck(t *testing.T) {
	t.Parallel()
	s := rootOnV1(t, "a", "b", "c")
	_, upgrade := s.inBackground("upgrade", "root", "--platform", "v2", "--batch", "1",
		"--verify", "sleep 120 & echo $! $$ > noted; mv noted pids; wait")
	s.waitUntil("the check runs", func() bool { return s.has("pids") })

	s.expect(1, "rollback", "root", "--from", "0123456789ab")
	s.ok("rollback", "root", "--dry-run")
	s.wantOnVersion("v2", "a")
	matches(t, s.ok("rollback", "root").stdout, `^3 accounts: 1 changed`)

	got := upgrade()
	if got.code != 1 || !strings.Contains(got.stdout, "is stopped by a rollback") {
		t.Errorf("the upgrade ended with %v", got)
	}
	s.wantEnded("pids", 2)
	s.wantOnVersion("v1", "a", "b", "c")
}

func TestRollbackStopsAnUpgradeBeforeItsNextAccount(t *testing.T) {
	t.Parallel()
	s := rootOnV1(t, "a", "b", "c")
	busy, err := os.Open(s.path("root/b"))
	must(t, err)
	defer busy.Close()
	must(t, unix.Flock(int(busy.Fd()), unix.LOCK_EX))
	_, upgrade := s.inBackground("upgrade", "root", "--platform", "v2", "--max-failures", "5", "--lock-timeout", "2m")
	s.waitUntil("a is upgraded", func() bool { return strings.Contains(s.read("root/a", plannerFile), "BAD ADVICE") })

	s.untouched("root/c", func() {
		s.ok("rollback", "root")
		if got := upgrade(); got.code != 1 || !strings.Contains(got.stderr, "a rollback has taken over") {
			t.Errorf("the upgrade ended with %v", got)
		}
	})
	s.wantOnVersion("v1", "a", "b", "c")
}

func TestRollbackWaitsForAnAccountThatIsBeingCreated(t *testing.T) {
	t.Parallel()
	s := rootOnV1(t, "a")
	s.ok("upgrade", "root", "--platform", "v2")
	must(t, os.Mkdir(s.path("root/late"), 0o700))
	busy, err := os.Open(s.path("root/late"))
	must(t, err)
	defer busy.Close()
	must(t, unix.Flock(int(busy.Fd()), unix.LOCK_EX))

	// It stores the guard's copy only after it has chosen its release.
	s.discard("root/.sitedesk/sitedesk-account")
	_, signUp := s.inBackground("provision", "root/late", "--lock-timeout", "2m")
	s.waitUntil("provision has begun", func() bool { return s.has("root/.sitedesk/sitedesk-account") })
	_, rollback := s.inBackground("rollback", "root", "--lock-timeout", "2m")
	s.waitUntil("v2 is withdrawn", func() bool { return strings.Contains(s.read("root/.sitedesk/releases.json"), "withdrawn") })
	time.Sleep(300 * time.Millisecond) // A rollback that did not wait would list the root now.
	must(t, busy.Close())

	if first, second := signUp(), rollback(); first.code != 0 || second.code != 0 {
		t.Fatal(first, second)
	}
	s.wantOnVersion("v1", "a", "late")
}

func TestInterruptedCheckDoesNotFailTheRelease(t *testing.T) {
	t.Parallel()
	s := rootOnV1(t, "a", "b")
	process, upgrade := s.inBackground("upgrade", "root", "--platform", "v2", "--batch", "1", "--rollback-on-failure",
		"--verify", "sleep 120 & echo $! $$ > noted; mv noted pids; wait")
	s.waitUntil("the check runs", func() bool { return s.has("pids") })
	must(t, process.Signal(syscall.SIGTERM))
	matches(t, upgrade().stderr, `interrupted before batch 1 \(1 account\) had passed`)
	s.wantEnded("pids", 2)
	s.wantOnVersion("v2", "a")
	matches(t, s.ok("platform", "list", "root").stdout, `\tv2\t.*\trolling out$`)
}

func TestRolloutTakesTheAccountsThatSignUpMeanwhile(t *testing.T) {
	t.Parallel()
	s := rootOnV1(t, "a", "b")
	got := s.ok("upgrade", "root", "--platform", "v2", "--batch", "1",
		"--verify", "xargs -n 1 basename >> verified; [ -e root/aaa ] || sitedesk-account provision root/aaa >&2")
	matches(t, got.stdout, `^Every account is on release`)
	if verified := s.read("verified"); verified != "a\nb\naaa\n" {
		t.Errorf("verified were %q", verified)
	}
	s.wantOnVersion("v2", "a", "aaa", "b")
}
