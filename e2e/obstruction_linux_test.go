package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/sitedesk/sitedesk-account/internal/access"
	"github.com/sitedesk/sitedesk-account/internal/fileio"
)

// The accounts of these tests. The first has the agent, and comes first in every run.
const (
	obstructed = "root/acme"
	bystander  = "root/bolt"
)

// newObstructed provisions both accounts, and then gives the platform a deny row, a rename and a new text.
func newObstructed(t *testing.T) *sandbox {
	s := memorySandbox(t)
	s.ok(withTemplates("provision", obstructed)...)
	s.ok(withTemplates("provision", bystander)...)
	s.swap("platform/templates/account-schema/SCHEMA.md", ".git\tonly git writes here\n", ".git\tonly git writes here\nvault\tkeys\n")
	s.write(templateSpecialists+"ranger.md", strings.ReplaceAll(s.read(templateSpecialists, "surveyor.md"), "surveyor", "ranger"))
	s.discard(templateSpecialists + "surveyor.md")
	s.write("platform/templates/release.json", `{"renamed": {"surveyor": "ranger"}}`)
	s.swap(templateSpecialists+"bookkeeper.md", "Report back", "Answer")
	return s
}

func (s *sandbox) hasDenyRow(account string) bool {
	return strings.Contains(s.read(account, "SCHEMA.md"), "\nvault\t")
}

// checkOperatorsWordArrives runs what makes accounts safer. The runs may fail, but only for the obstructed account.
func (s *sandbox) checkOperatorsWordArrives() {
	s.t.Helper()
	run := func(args ...string) outcome {
		s.t.Helper()
		got := capture(s.t, s.command(append(args, "--lock-timeout", "30ms")...))
		if got.code > 1 || got.code == 1 && !strings.Contains(got.stderr, s.path(obstructed)) {
			s.t.Fatalf("%q names nothing in the account: %v", args, got)
		}
		return got
	}
	disable := func(name string, args ...string) {
		s.t.Helper()
		got := run(append(args, name)...)
		if store, _ := os.ReadFile(s.path(obstructed, storePath)); !strings.Contains(string(store), name+".md") {
			s.t.Errorf("%s is not in the store: %v", name, got)
		}
		live, err := os.Stat(s.path(obstructed, "specialists/agents", name+".md"))
		if err == nil && live.Mode().IsRegular() && got.code == 0 {
			s.t.Errorf("%s is live, and nothing failed: %v", name, got)
		}
	}
	disable("bookkeeper", "disable", obstructed)
	disable("copywriter", "disable", "--all", "root")

	got := run(withTemplates("upgrade", "root")...)
	if !s.hasDenyRow(obstructed) || !s.hasDenyRow(bystander) {
		s.t.Errorf("the upgrade's deny row is missing: %v", got)
	}
	got = run("rollback", "root")
	if s.hasDenyRow(bystander) || s.hasDenyRow(obstructed) && got.code == 0 {
		s.t.Errorf("the rollback did not arrive: %v", got)
	}
	got = run("suspend", obstructed)
	if held, err := access.Read(s.path(obstructed)); err != nil || !held.Suspended {
		s.t.Errorf("it is not suspended: %v, %v", err, got)
	}
}

func TestNothingThatAnAgentWritesStopsTheOperator(t *testing.T) {
	t.Parallel()
	for name, script := range map[string]string{
		"a file for the parked folder":  "echo x > specialists/agents-disabled",
		"a loop for the parked folder":  "ln -s agents-disabled specialists/agents-disabled",
		"a parked folder that leaves":   "ln -s ../../bolt/projects specialists/agents-disabled",
		"folders for the parked files":  "mkdir -p specialists/agents-disabled/bookkeeper.md/x specialists/agents-disabled/copywriter.md",
		"a file for the live folder":    "mv specialists/agents specialists/.away && echo x > specialists/agents",
		"a file for all specialists":    "mv specialists projects && echo x > specialists",
		"a folder for a specialist":     "cd specialists/agents && rm bookkeeper.md && mkdir bookkeeper.md",
		"a specialist that is hidden":   "rm specialists/agents/copywriter.md && sed -i /copywriter/d agents/admin/AGENTS.md",
		"huge specialists":              "truncate -s 1G specialists/agents/*.md",
		"a folder for the new name":     "mkdir specialists/agents/ranger.md",
		"a folder for the routing file": "cd agents/admin && rm AGENTS.md && mkdir AGENTS.md",
		"a FIFO for the routing file":   "cd agents/admin && rm AGENTS.md && mkfifo AGENTS.md",
		"a file for the agents' folder": "mv agents projects && echo x > agents",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newObstructed(t)
			agent := exec.Command("sh", "-ec", "rmdir specialists/agents-disabled 2> /dev/null || :; mkdir -p projects; "+script)
			agent.Dir = s.path(obstructed)
			if got := capture(t, agent); got.code != 0 {
				t.Fatal(got)
			}
			s.checkOperatorsWordArrives()
		})
	}
}

// holdEveryLock asks an agent's shell what it can open in the root, and then takes
// every lock that those descriptors would allow: a flock, and one on all bytes.
func (s *sandbox) holdEveryLock(shell func(script string) *exec.Cmd) {
	s.t.Helper()
	script := "echo started\n"
	for name := range s.image("root") {
		script += fmt.Sprintf(`f='%s'; (: < "$f") 2>&- && echo "r $f"; (: >> "$f") 2>&- && echo "w $f"`+"\n", s.path("root", name))
	}
	got := capture(s.t, shell(script+"true"))
	if !strings.Contains(got.stdout, "r "+s.path(obstructed)+"\n") {
		s.t.Fatalf("the agent cannot open its own account: %v", got)
	}
	for line := range strings.Lines(strings.TrimPrefix(got.stdout, "started\n")) {
		flags, lock := os.O_RDONLY, unix.Flock_t{Type: unix.F_RDLCK}
		if line[0] == 'w' {
			flags, lock.Type = os.O_WRONLY, unix.F_WRLCK
		}
		file, err := os.OpenFile(strings.TrimSpace(line[2:]), flags, 0)
		must(s.t, err)
		_ = unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB) // it fails if the test has it already
		_ = unix.FcntlFlock(file.Fd(), unix.F_OFD_SETLK, &lock)
		s.t.Cleanup(func() { file.Close() })
	}
}

func TestNoLockThatAnAgentHoldsStopsTheOperator(t *testing.T) {
	t.Parallel()
	sandboxed := func(s *sandbox) func(string) *exec.Cmd {
		needLandlock(s.t.(*testing.T))
		return func(script string) *exec.Cmd {
			cmd := s.command("sandbox", "run", "--", "sh", "-c", script)
			cmd.Dir = s.path(obstructed)
			return cmd
		}
	}
	for name, start := range map[string]func(s *sandbox) func(string) *exec.Cmd{
		"a client's, as the operator's user": sandboxed,
		"the house's, as the operator's user": func(s *sandbox) func(string) *exec.Cmd {
			s.ok("provision", obstructed, "--role", "house", "--guard-bin", binary)
			return sandboxed(s)
		},
		"under run, as the operator's user": func(s *sandbox) func(string) *exec.Cmd {
			needNamespaces(s.t.(*testing.T))
			return func(script string) *exec.Cmd {
				return s.command("run", "--account", obstructed, "--", "sh", "-c", script)
			}
		},
		"as the account's owner, with no sandbox": func(s *sandbox) func(string) *exec.Cmd {
			if os.Geteuid() != 0 {
				s.t.Skip("not root")
			}
			s.giveToTenant(obstructed)
			return func(script string) *exec.Cmd {
				cmd := s.as(tenantID)
				cmd.Path, cmd.Args = "/bin/sh", []string{"sh", "-c", script}
				return cmd
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newObstructed(t)
			s.holdEveryLock(start(s))
			s.expect(1, "hold", obstructed, "--lock-timeout", "30ms") // any other change waits its turn
			s.checkOperatorsWordArrives()
		})
	}
}

func TestJobBringsADenyRowPastAFlock(t *testing.T) {
	t.Parallel()
	s := newObstructed(t)
	s.hold(obstructed)
	s.ok("reconcile", "--all", "root", "--platform", "platform", "--lock-timeout", "30ms")
	if !s.hasDenyRow(obstructed) {
		t.Error("the row is missing")
	}
}

// The test plays another of the tool's writers.
func TestDisablePassesAFlockButNoOtherWriter(t *testing.T) {
	t.Parallel()
	s := newObstructed(t)
	s.hold(obstructed)
	account, err := os.Open(s.path(obstructed))
	must(t, err)
	defer account.Close()
	writer, err := fileio.OpenLockFile(unix.AT_FDCWD, s.path("root"))
	must(t, err)
	defer writer.Close()
	must(t, writer.LockFolder(t.Context(), int(account.Fd()), 0))
	s.untouched(obstructed, func() { s.expect(1, "disable", obstructed, "bookkeeper", "--lock-timeout", "30ms") })
	s.ok("disable", bystander, "bookkeeper", "--lock-timeout", "30ms")

	if lock, err := os.Stat(s.path("root/.sitedesk/lock")); err != nil || lock.Mode().Perm() != 0o600 {
		t.Error("others can open the lock file: ", lock, err)
	}
}

// A lease makes every open of its file fail at once, for up to a minute.
func TestLeaseOnAnAgentsFileFailsThatFileAlone(t *testing.T) {
	t.Parallel()
	s := newObstructed(t)
	for _, name := range []string{routingPath, "specialists/agents/bookkeeper.md"} {
		file, err := os.Open(s.path(obstructed, name))
		must(t, err)
		defer file.Close()
		if _, err := unix.FcntlInt(file.Fd(), unix.F_SETLEASE, unix.F_WRLCK); err != nil {
			t.Skip("no lease can be had here: ", err)
		}
	}
	s.checkOperatorsWordArrives()
}

// keepLeased holds a lease on a file, and takes a new one the moment that it has had to give one up.
func keepLeased(t *testing.T, name string) {
	file, err := os.Open(name)
	must(t, err)
	set := func(kind int) error {
		_, err := unix.FcntlInt(file.Fd(), unix.F_SETLEASE, kind)
		return err
	}
	if err := set(unix.F_WRLCK); err != nil {
		t.Skip("no lease can be had here: ", err)
	}
	var holder sync.WaitGroup
	holder.Go(func() {
		for ; t.Context().Err() == nil; time.Sleep(50 * time.Millisecond) {
			if kind, _ := unix.FcntlInt(file.Fd(), unix.F_GETLEASE, 0); kind != unix.F_WRLCK {
				_ = set(unix.F_UNLCK)
				_ = set(unix.F_WRLCK) // It fails while another process has the file open.
			}
		}
	})
	t.Cleanup(func() {
		holder.Wait()
		file.Close()
	})
}

func TestLeaseOnTheToolsOwnFilesStopsNothing(t *testing.T) {
	t.Parallel()
	s := newObstructed(t)
	s.ok("disable", obstructed, "planner")
	leaseAll := func(t *testing.T) {
		state := []string{".claude/sitedesk/state.json", ".claude/sitedesk/release.json", access.ClaimFile}
		for _, name := range append(state, storePath, "SCHEMA.md", "account.json") {
			keepLeased(t, s.path(obstructed, name))
		}
	}
	for _, args := range [][]string{
		{"disable", obstructed, "bookkeeper"},
		{"reconcile", "--all", "root", "--platform", "platform"},
		{"suspend", obstructed},
	} {
		t.Run(args[0], func(t *testing.T) {
			leaseAll(t)
			if got := capture(t, s.command(args...)); got.code != 0 {
				t.Error(got)
			}
		})
	}
	if !strings.Contains(s.read(obstructed, storePath), "bookkeeper.md") || !s.hasDenyRow(obstructed) {
		t.Error("the entry in the store or the deny row is missing")
	}
	if holds, _ := access.Read(s.path(obstructed)); !holds.Suspended {
		t.Error("the account is not suspended")
	}
}
