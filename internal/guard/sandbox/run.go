package sandbox

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// StartError is a command that could not be started.
type StartError struct {
	Program string
	Err     error
}

func (e *StartError) Error() string { return "cannot start " + e.Program + ": " + e.Err.Error() }
func (e *StartError) Unwrap() error { return e.Err }

// Run runs a command confined, on this process's streams, and returns its exit code.
// Meanwhile this process passes signals on, and answers the command's requests.
func (r *Rules) Run(argv []string, serve Handler) (int, error) {
	if err := ProbeKernel().Err(); err != nil {
		return 0, err
	}
	r.makeFolders()
	return r.supervise(argv, r.Env, serve, r.confineThread)
}

func (r *Rules) supervise(argv, env []string, serve Handler, prepare func() error) (int, error) {
	status, err := r.wait(argv, env, serve, prepare)
	return exitCode(status), err
}

// wait starts a command from a thread of its own, after prepare. Landlock binds
// only that thread and what it starts, so the others can serve requests.
func (r *Rules) wait(argv, env []string, serve Handler, prepare func() error) (syscall.WaitStatus, error) {
	program, err := exec.LookPath(argv[0])
	if lookup := new(exec.Error); errors.As(err, &lookup) && !errors.Is(err, exec.ErrDot) {
		return 0, &StartError{argv[0], lookup.Err}
	}
	// Inside another sandbox this process could not write either, so the outer parent goes on serving.
	if r.Account != "" && !Confined() {
		server, err := listen(r.Account, serve)
		if err != nil {
			return 0, err
		}
		defer server.finish()
		env = append(slices.Clone(env), server.variable())
	}
	signals := make(chan os.Signal, 8)
	for _, sig := range [...]os.Signal{unix.SIGHUP, unix.SIGINT, unix.SIGQUIT, unix.SIGTERM, unix.SIGUSR1, unix.SIGUSR2, unix.SIGALRM} {
		if !signal.Ignored(sig) { // as under nohup; the command inherits that
			signal.Notify(signals, sig)
		}
	}

	var status syscall.WaitStatus
	started, ended := make(chan int, 1), make(chan error)
	go func() {
		runtime.LockOSThread() // and never unlocked, so that no other goroutine gets this thread
		if err := prepare(); err != nil {
			ended <- fmt.Errorf("the sandbox cannot be set up: %w", err)
			return
		}
		pid, err := syscall.ForkExec(
			program,
			argv,
			&syscall.ProcAttr{Env: environment(env), Files: []uintptr{0, 1, 2}, Sys: childAttr()},
		)
		if err != nil {
			ended <- &StartError{argv[0], err}
			return
		}
		started <- pid
		for err = syscall.EINTR; errors.Is(err, syscall.EINTR); {
			_, err = syscall.Wait4(pid, &status, 0, nil)
		}
		ended <- err
	}()
	select {
	case err := <-ended:
		return status, err
	case pid := <-started:
		for {
			select {
			case err := <-ended:
				return status, err
			case sig := <-signals:
				if !fromKeyboard(sig) {
					_ = syscall.Kill(pid, sig.(syscall.Signal)) // it may just have ended
				}
			}
		}
	}
}

// fromKeyboard reports a signal that a terminal has sent to the command as well.
func fromKeyboard(sig os.Signal) bool {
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

// environment is this process's, with some variables set. npm reads its own in any case.
func environment(set []string) []string {
	return append(slices.DeleteFunc(os.Environ(), func(old string) bool {
		name, _, _ := strings.Cut(old, "=")
		if strings.EqualFold(name, "npm_config_cache") {
			name = "npm_config_cache"
		}
		return slices.ContainsFunc(set, func(s string) bool { return strings.HasPrefix(s, name+"=") })
	}), set...)
}

// exitCode returns the code with which this process should end to look like the
// command. If a signal that commonly ends a process did so, it ends this one too.
func exitCode(status syscall.WaitStatus) int {
	if !status.Signaled() {
		return status.ExitStatus()
	}
	if sig := status.Signal(); sig == unix.SIGHUP || sig == unix.SIGINT || sig == unix.SIGTERM || sig == unix.SIGKILL {
		signal.Reset(sig)
		_ = syscall.Kill(os.Getpid(), sig)
		time.Sleep(time.Second) // another thread may be the one that gets it
	}
	return 128 + int(status.Signal())
}
