package verify

import (
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// family is a command and all its descendants. A process group would lose those that call
// setsid or setpgid, as daemons and timeout(1) do, and could not ask at the terminal.
// So this process adopts the orphans, and they stay among its own descendants.
type family struct {
	cmd     *exec.Cmd
	earlier []process // the children that earlier checks left running, which are no members
}

type process struct {
	pid    int
	zombie bool
}

func newFamily(cmd *exec.Cmd) *family {
	return &family{cmd: cmd, earlier: childrenByParent()[os.Getpid()]}
}

func (f *family) run() error {
	// Where the kernel refuses this, only orphans escape.
	_ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
	defer func() { _ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 0, 0, 0, 0) }()
	childEnded := make(chan os.Signal, 1)
	signal.Notify(childEnded, syscall.SIGCHLD)
	defer signal.Stop(childEnded)
	if err := f.cmd.Start(); err != nil {
		return err
	}
	done := make(chan error)
	go func() { done <- f.cmd.Wait() }()
	for {
		select {
		case <-childEnded:
			f.reapOrphans()
		case err := <-done:
			f.reapOrphans()
			return err
		}
	}
}

// reapOrphans does what init would have done, since a check may wait for a daemon's pid to go.
func (f *family) reapOrphans() {
	for _, child := range childrenByParent()[os.Getpid()] {
		if child.zombie && child.pid != f.cmd.Process.Pid {
			_, _ = unix.Wait4(child.pid, nil, unix.WNOHANG, nil)
		}
	}
}

// signal reports whether any member was there to get the signal.
func (f *family) signal(sig syscall.Signal) (reached bool) {
	children := childrenByParent()
	members := slices.DeleteFunc(children[os.Getpid()], func(child process) bool {
		return slices.ContainsFunc(f.earlier, func(p process) bool { return p.pid == child.pid })
	})
	for i := 0; i < len(members); i++ {
		members = append(members, children[members[i].pid]...)
		if !members[i].zombie && syscall.Kill(members[i].pid, sig) == nil {
			reached = true
		}
	}
	return reached
}

// childrenByParent lists the processes that /proc shows. Without /proc there are none, and
// exec.Cmd kills the shell alone.
func childrenByParent() map[int][]process {
	children := map[int][]process{}
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		// The line is "PID (NAME) STATE PARENT ...", and the name may hold any character.
		stat, _ := os.ReadFile("/proc/" + entry.Name() + "/stat")
		fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
		if len(fields) < 2 {
			continue // It has just ended.
		}
		parent, _ := strconv.Atoi(fields[1])
		children[parent] = append(children[parent], process{pid, fields[0] == "Z"})
	}
	return children
}
