package relay

import (
	"os"
	"runtime"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// group tells a signal for the process group from one for this process. The kernel
// marks neither, so an idle member of the group blocks the signals, and what is
// pending for it was sent to the group.
type group struct {
	witness *witness // nil if none could be started
	seen    uint64   // signals for the group that received has not yet reported
}

func watchGroup() *group { return &group{witness: startWitness()} }

// received reports whether a signal that this process has just caught was sent to the group.
func (g *group) received(sig syscall.Signal) bool {
	if g.witness == nil {
		return fromKeyboard(sig)
	}
	if old := g.witness; old.pending() != 0 {
		// A pending signal cannot be cleared, so a new witness takes over.
		g.witness = startWitness()
		g.seen |= old.pending()
		old.stop()
	}
	found := g.seen&bit(sig) != 0
	g.seen &^= bit(sig)
	return found
}

func (g *group) stop() {
	if g.witness != nil {
		g.witness.stop()
	}
}

func bit(sig syscall.Signal) uint64 { return 1 << (sig - 1) }

// witness is a cat that waits for input. It ends with this process, which holds the other end.
type witness struct{ pid, input int }

func startWitness() *witness {
	var pipe [2]int
	if unix.Pipe2(pipe[:], unix.O_CLOEXEC) != nil {
		return nil
	}
	defer unix.Close(pipe[0])

	// A child inherits the signal mask of the thread that starts it.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var blocked, before unix.Sigset_t
	for _, sig := range relayed {
		blocked.Val[0] |= 1 << (sig - 1)
	}
	_ = unix.PthreadSigmask(unix.SIG_BLOCK, &blocked, &before) // It fails only for a wrong first argument.
	end := uintptr(pipe[0])
	pid, err := syscall.ForkExec("/bin/cat", []string{"cat"}, &syscall.ProcAttr{Dir: "/", Files: []uintptr{end, end, end}})
	_ = unix.PthreadSigmask(unix.SIG_SETMASK, &before, nil)
	if err != nil {
		unix.Close(pipe[1])
		return nil
	}
	return &witness{pid, pipe[1]}
}

// pending is the set of relayed signals that wait for the witness.
func (w *witness) pending() (set uint64) {
	status, _ := os.ReadFile("/proc/" + strconv.Itoa(w.pid) + "/status") // Without it, every signal is passed on.
	_, rest, _ := strings.Cut(string(status), "\nShdPnd:\t")
	digits, _, _ := strings.Cut(rest, "\n")
	all, _ := strconv.ParseUint(digits, 16, 64)
	for _, sig := range relayed {
		set |= all & bit(sig)
	}
	return set
}

func (w *witness) stop() {
	_ = syscall.Kill(w.pid, syscall.SIGKILL)
	_ = wait(w.pid, nil)
	unix.Close(w.input)
}
