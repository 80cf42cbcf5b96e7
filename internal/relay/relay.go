// Package relay lets a process that waits for a command stand in for it: a signal
// reaches the command once, and the process ends as the command did.
//
// The command stays in the process group of its parent, so that the terminal, job
// control and a SIGKILL for the group work as if there were no parent. A signal for
// the group therefore reaches it directly, and only one for the parent is passed on.
package relay

import (
	"errors"
	"os"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// relayed are the signals that would end this process and that a command can catch.
var relayed = [...]syscall.Signal{
	unix.SIGHUP, unix.SIGINT, unix.SIGQUIT, unix.SIGTERM, unix.SIGUSR1, unix.SIGUSR2, unix.SIGALRM,
}

// Signals are the signals that this process has caught for a command.
type Signals struct{ caught chan os.Signal }

// Catch starts to catch signals. Call it before the command is started, so that none is lost.
func Catch() Signals {
	s := Signals{make(chan os.Signal, 2*len(relayed))}
	for _, sig := range relayed {
		// The command inherits a signal that is ignored, as under nohup.
		if !signal.Ignored(sig) {
			signal.Notify(s.caught, sig)
		}
	}
	return s
}

// Wait passes signals on to a child of this process until it has ended.
func (s Signals) Wait(pid int) (syscall.WaitStatus, error) {
	var status syscall.WaitStatus
	ended := make(chan error, 1)
	go func() { ended <- wait(pid, &status) }()
	group := watchGroup()
	defer group.stop()
	for {
		select {
		case err := <-ended:
			return status, err
		case caught := <-s.caught:
			sig := caught.(syscall.Signal)
			if !group.received(sig) || !inOwnGroup(pid) {
				_ = syscall.Kill(pid, sig) // It may just have ended.
			}
		}
	}
}

func wait(pid int, status *syscall.WaitStatus) error {
	for {
		if _, err := syscall.Wait4(pid, status, 0, nil); !errors.Is(err, syscall.EINTR) {
			return err
		}
	}
}

func inOwnGroup(pid int) bool {
	group, err := syscall.Getpgid(pid)
	return err == nil && group == syscall.Getpgrp()
}

// fromKeyboard reports a signal that a terminal has probably sent to the whole group.
func fromKeyboard(sig syscall.Signal) bool {
	if sig != unix.SIGINT && sig != unix.SIGQUIT {
		return false
	}
	for fd := range 3 {
		if group, err := unix.IoctlGetInt(fd, unix.TIOCGPGRP); err == nil {
			return group == syscall.Getpgrp()
		}
	}
	return false
}

// ExitCode returns the code with which this process should end to look like the
// command. If a signal that commonly ends a process did so, it ends this one too.
func ExitCode(status syscall.WaitStatus) int {
	if !status.Signaled() {
		return status.ExitStatus()
	}
	sig := status.Signal()
	if sig == unix.SIGHUP || sig == unix.SIGINT || sig == unix.SIGTERM || sig == unix.SIGKILL {
		signal.Reset(sig)
		_ = syscall.Kill(os.Getpid(), sig)
		time.Sleep(time.Second) // Another thread may be the one that gets it.
	}
	return 128 + int(sig)
}
