package boundary

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"

	"golang.org/x/sys/unix"
)

// Inside is the init process, once it has the command's view, user, folder and environment.
type Inside struct {
	Program string

	channel *channel
	witness witness
	streams []int       // the descriptors that this process inherited
	ended   atomic.Bool // the command has
}

// Enter sets the boundary up around the init process. The goroutine that calls it must also call Run.
func Enter() (*Inside, error) {
	// Capabilities and Landlock bind one thread, and what that thread starts.
	runtime.LockOSThread()
	fd := number(strings.TrimPrefix(os.Args[0], initPrefix))
	unix.CloseOnExec(fd)
	in := &Inside{channel: newChannel(fd)}
	verb, hello := in.channel.receive()
	if verb != sayHello {
		return nil, ErrNoCommand
	}
	if err := beginMounts(number(hello[0])); err != nil {
		in.channel.send(sayUnavailable, err.Error())
		return nil, ErrNoCommand
	}
	in.channel.send(sayReady)
	in.witness = newWitness()

	c, ok := in.receiveCommand()
	if !ok {
		return nil, ErrNoCommand
	}
	user := User{UID: number(hello[1]), GID: number(hello[2])}
	for _, group := range hello[3:] {
		user.Groups = append(user.Groups, number(group))
	}
	if err := mountAll(c.Mounts, user.UID); err != nil {
		return nil, err
	}
	if err := errors.Join(in.listStreams(), Confine(user, c.Nested)); err != nil {
		return nil, err
	}
	in.Program = c.Program
	return in, Adopt(c.Dir, c.Env)
}

func (in *Inside) receiveCommand() (c Command, ok bool) {
	_, command := in.channel.receive()
	verb, mounts := in.channel.receive()
	if verb != sayMounts {
		return c, false
	}
	c = Command{Program: command[0], Dir: command[1], Nested: Sandbox(command[2]), Env: command[3:]}
	for m := range slices.Chunk(mounts, 3) {
		c.Mounts = append(c.Mounts, Mount{Kind: Kind(m[0]), Path: m[1], Target: m[2]})
	}
	return c, true
}

// listStreams also keeps the command from inheriting an open folder, such as the lock
// of flock(1). From there, ".." would lead through the file system as it is outside.
func (in *Inside) listStreams() error {
	entries, err := os.ReadDir("/proc/self/fd")
	for _, entry := range entries {
		fd := number(entry.Name())
		flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0)
		if err != nil || flags&unix.FD_CLOEXEC != 0 {
			continue
		}
		in.streams = append(in.streams, fd)
		var st unix.Stat_t
		if unix.Fstat(fd, &st) == nil && st.Mode&unix.S_IFMT == unix.S_IFDIR {
			unix.CloseOnExec(fd)
		}
	}
	return err
}

// Run starts the command, and returns when it and all that it left behind have ended.
// The outer process is told of the command's own end at once. An error means that it did not start.
func (in *Inside) Run(program string, argv []string) error {
	// In a PID namespace the command's orphans come here anyway.
	if err := unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0); err != nil {
		return fmt.Errorf("prctl: %w", err)
	}
	in.witness.forget()
	pid, err := syscall.ForkExec(program, argv, &syscall.ProcAttr{
		Env:   os.Environ(),
		Files: []uintptr{0, 1, 2},
		Sys:   &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL},
	})
	if err != nil {
		return err
	}
	// A reader must see the end of a stream when the command closes it.
	for _, fd := range in.streams {
		unix.Close(fd)
	}
	go in.passSignals(pid)
	status := strconv.Itoa(int(in.waitFor(pid)))
	in.ended.Store(true)
	if !reap(unix.WNOHANG) {
		in.channel.send(sayEnded, status)
		return nil
	}
	in.channel.send(sayLingers, status)
	reap(0)
	return nil
}

// passSignals also ends the command with the outer process, as if the two were one.
func (in *Inside) passSignals(pid int) {
	messages := in.channel.messages()
	for {
		select {
		case sig := <-in.witness.signals:
			in.witness.note(sig)
		case m := <-messages:
			if in.ended.Load() {
				return
			}
			if m.verb != saySignal {
				_ = unix.Kill(pid, unix.SIGKILL)
				return
			}
			in.witness.pass(syscall.Signal(number(m.args[0])), pid)
		}
	}
}

// waitFor reaps every child until the command has ended.
func (in *Inside) waitFor(command int) syscall.WaitStatus {
	for {
		var status syscall.WaitStatus
		pid, _ := syscall.Wait4(-1, &status, unix.WUNTRACED, nil)
		switch {
		case pid != command:
		case !status.Stopped():
			return status
		case status.StopSignal() == unix.SIGTSTP || status.StopSignal() == unix.SIGSTOP:
			// For input or output in the background, the terminal stops the outer process itself.
			in.channel.send(sayStopped)
		}
	}
}

// reap collects children that have ended, and reports whether any is left.
func reap(options int) bool {
	for {
		pid, err := syscall.Wait4(-1, nil, options, nil)
		if pid == 0 || errors.Is(err, unix.ECHILD) {
			return pid == 0
		}
	}
}
