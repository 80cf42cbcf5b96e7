package e2e

import (
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A ban makes a system call fail, as a container's seccomp filter does. With flags, only if its first argument has one.
type ban struct {
	call, flags uint32
	errno       syscall.Errno
}

var (
	noNamespaces = []ban{
		{unix.SYS_UNSHARE, unix.CLONE_NEWUSER, unix.EPERM}, {unix.SYS_CLONE, unix.CLONE_NEWUSER, unix.EPERM},
		{unix.SYS_CLONE3, 0, unix.ENOSYS},
	}
	// AppArmor lets the namespaces be made, and then refuses what they are for.
	noMounts   = []ban{{unix.SYS_MOUNT, 0, unix.EACCES}, {unix.SYS_MOUNT_SETATTR, 0, unix.EACCES}}
	noLandlock = []ban{{unix.SYS_LANDLOCK_CREATE_RULESET, 0, unix.ENOSYS}}
)

// captureBanned starts the command from a thread that has the filter, and that ends afterwards.
func captureBanned(t *testing.T, cmd *exec.Cmd, bans []ban) (got outcome) {
	t.Helper()
	const load, jump = unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, unix.BPF_JMP | unix.BPF_K
	const number, firstArgument = 0, 16 // in struct seccomp_data
	var filter []unix.SockFilter
	for _, b := range bans {
		test := unix.SockFilter{Code: jump | unix.BPF_JSET, K: b.flags, Jf: 1}
		if b.flags == 0 {
			test.Jf = 0
		}
		filter = append(filter,
			unix.SockFilter{Code: load, K: number}, unix.SockFilter{Code: jump | unix.BPF_JEQ, K: b.call, Jf: 3},
			unix.SockFilter{Code: load, K: firstArgument}, test,
			unix.SockFilter{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ERRNO | uint32(b.errno)})
	}
	filter = append(filter, unix.SockFilter{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ALLOW})
	done := make(chan struct{})
	go func() {
		defer close(done)
		runtime.LockOSThread()
		program := &unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
		must(t, unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
		if _, _, errno := unix.Syscall(unix.SYS_PRCTL, unix.PR_SET_SECCOMP, unix.SECCOMP_MODE_FILTER, uintptr(unsafe.Pointer(program))); errno != 0 {
			t.Errorf("seccomp: %v", errno)
			return
		}
		got = capture(t, cmd)
	}()
	<-done
	return got
}

func TestRunWithoutNamespaces(t *testing.T) {
	t.Parallel()
	isolatedAsEach(t, "root", func(t *testing.T, s *isolated) {
		s.ok("provision", "root/open", "--no-isolation")
		s.ok("provision", "lone/acme")
		s.handOver()
		for name, bans := range map[string][]ban{"namespaces": noNamespaces, "mounts": noMounts} {
			run := func(account string, flags ...string) outcome {
				args := append(append([]string{"run", "--account", account}, flags...), "--", "sh", "-c", "echo $HOME; grep CapEff /proc/self/status")
				return captureBanned(t, s.tool(args...), bans)
			}
			for _, got := range []outcome{run("root/acme"), run("root/acme", "--dry-run")} {
				for _, words := range []string{"does not allow user and mount namespaces", "AppArmor", "--owner", "--no-isolation"} {
					if got.code != 1 || got.stdout != "" || !strings.Contains(got.stderr, words) {
						t.Errorf("without %s, beside another account: want %q, got %v", name, words, got)
					}
				}
			}
			got := run("lone/acme")
			if !strings.HasPrefix(got.stdout, s.path("lone/acme/.home/harness")+"\nCapEff:\t00000000") || !strings.HasSuffix(got.stdout, "0000000\n") ||
				!strings.Contains(got.stderr, "allow user namespaces") {
				t.Errorf("without %s, alone: %v", name, got)
			}
			if got := run("root/open"); got.code != 0 || got.stderr != "" {
				t.Errorf("without %s, and with --no-isolation: %v", name, got)
			}
		}
	})
}

func TestRunWithoutNamespacesAsAUserOfItsOwn(t *testing.T) {
	t.Parallel()
	s := newIsolated(t, "/var/tmp", "root", 0, 0)
	s.giveToTenant("root/acme")
	got := captureBanned(t, s.start("id -u; cat ../bolt/secrets/"+foreignName), noNamespaces)
	if got.stdout != strconv.Itoa(tenantID)+"\n" || !strings.Contains(got.stderr, "Permission denied") {
		t.Errorf("got %v", got)
	}
}

func TestRunWithoutLandlock(t *testing.T) {
	t.Parallel()
	s := newIsolated(t, "/var/tmp", "root", tenantID, tenantID)
	got := captureBanned(t, s.start("ls .."), noLandlock)
	if got.stdout != "acme\n" || !strings.Contains(got.stderr, "has no Landlock") || !strings.Contains(got.stderr, "use Linux 6.2") {
		t.Errorf("got %v", got)
	}
}

// Container engines cover parts of /proc, and the kernel then refuses a second one.
func TestRunWhereProcIsMasked(t *testing.T) {
	t.Parallel()
	s := newIsolated(t, "/var/tmp", "root", 0, 0)
	got := captureMounted(t, s.start("ls ..; test -d /proc/$$/fd"), "/dev/null", "/proc/uptime")
	if got.code != 0 || got.stdout != "acme\n" || !strings.Contains(got.stderr, "no second /proc") {
		t.Errorf("got %v", got)
	}
}

// captureMounted runs root's command in a mount namespace of its own, in which one file covers another.
func captureMounted(t *testing.T, cmd *exec.Cmd, file, covered string) outcome {
	t.Helper()
	cmd.Path, cmd.Args = "/bin/sh", append([]string{"sh", "-ec", `mount --bind "$0" "$1"; shift; exec "$@"`, file, covered}, cmd.Args...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Unshareflags: syscall.CLONE_NEWNS}
	if err := (&exec.Cmd{Path: "/bin/true", SysProcAttr: cmd.SysProcAttr}).Run(); os.IsPermission(err) {
		t.Skip("this root may not mount")
	}
	return capture(t, cmd)
}
