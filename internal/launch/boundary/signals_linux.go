package boundary

import (
	"errors"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// catchSignals catches what is to be passed on to the command.
func catchSignals() <-chan os.Signal {
	signals := make(chan os.Signal, 32)
	all := []os.Signal{
		unix.SIGHUP, unix.SIGINT, unix.SIGQUIT, unix.SIGTERM, unix.SIGUSR1, unix.SIGUSR2, unix.SIGALRM,
		unix.SIGWINCH, unix.SIGTSTP, unix.SIGCONT,
	}
	// The command inherits a signal that is ignored, as under nohup, only if it stays so.
	signal.Notify(signals, slices.DeleteFunc(all, signal.Ignored)...)
	return signals
}

const (
	// witnessWait is how long the init process waits for its own copy of a signal.
	witnessWait = 100 * time.Millisecond
	// witnessMemory is how long its own copy waits for the outer process's report.
	witnessMemory = time.Second
)

// A witness has each signal reach the command once. One that was sent to the process
// group reaches all three processes; one for the outer process reaches only that.
type witness struct {
	signals <-chan os.Signal
	seen    map[os.Signal][]time.Time
}

func newWitness() witness { return witness{catchSignals(), map[os.Signal][]time.Time{}} }

func (w *witness) note(sig os.Signal) { w.seen[sig] = append(w.recent(sig), time.Now()) }

func (w *witness) recent(sig os.Signal) []time.Time {
	return slices.DeleteFunc(w.seen[sig], func(at time.Time) bool { return time.Since(at) > witnessMemory })
}

// forget drops the signals that came before the command existed.
func (w *witness) forget() {
	for len(w.signals) > 0 {
		<-w.signals
	}
}

// sawToo reports whether the init process got a signal that the outer process reports.
func (w *witness) sawToo(sig os.Signal) bool {
	w.seen[sig] = w.recent(sig)
	deadline := time.After(witnessWait)
	for len(w.seen[sig]) == 0 {
		select {
		case own := <-w.signals:
			w.note(own)
		case <-deadline:
			return false
		}
	}
	w.seen[sig] = w.seen[sig][1:]
	return true
}

// pass sends the command a signal that the outer process got, unless the command got it too.
func (w *witness) pass(sig syscall.Signal, pid int) {
	group, _ := unix.Getpgid(pid)
	if !w.sawToo(sig) || group != unix.Getpgrp() {
		_ = unix.Kill(pid, sig) // It may just have ended.
	}
}

// withTerminal calls use with the controlling terminal, if there is one, and its foreground group.
func withTerminal(use func(fd, foreground int)) {
	fd, err := unix.Open("/dev/tty", unix.O_RDONLY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return
	}
	defer unix.Close(fd)
	if group, err := unix.IoctlGetUint32(fd, unix.TIOCGPGRP); err == nil {
		use(fd, int(group))
	}
}

// stopWithCommand gives the terminal back to the shell when the command has stopped.
// A full-screen program stops its process group itself on Ctrl-Z, but from inside that
// reaches neither this process nor a wrapper around it.
func stopWithCommand() {
	withTerminal(func(_, foreground int) {
		whom := os.Getpid()
		if foreground == unix.Getpgrp() {
			whom = 0
		}
		_ = unix.Kill(whom, unix.SIGSTOP)
	})
}

// reclaimTerminal takes the terminal back from a group that has ended. An interactive
// shell inside cannot hand it back, since it cannot name a group outside.
func reclaimTerminal() {
	withTerminal(func(fd, foreground int) {
		if foreground > 0 && errors.Is(unix.Kill(-foreground, 0), unix.ESRCH) {
			signal.Ignore(unix.SIGTTOU)
			_ = unix.IoctlSetPointerInt(fd, unix.TIOCSPGRP, unix.Getpgrp())
		}
	})
}
