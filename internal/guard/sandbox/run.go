package sandbox

import (
	"errors"
	"fmt"
	"os/exec"
	"runtime"
	"syscall"

	"github.com/sitedesk/sitedesk-account/internal/relay"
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
	r.prepareDisk()
	return r.supervise(argv, environment(r.Env, r.Unset), serve, r.confineThread)
}

// supervise runs a command with env as its whole environment.
func (r *Rules) supervise(argv, env []string, serve Handler, prepare func() error) (int, error) {
	status, err := r.wait(argv, env, serve, prepare)
	return relay.ExitCode(status), err
}

// wait starts a command from a thread of its own, after prepare. Landlock binds
// only that thread and what it starts, so the others can serve requests.
func (r *Rules) wait(argv, env []string, serve Handler, prepare func() error) (syscall.WaitStatus, error) {
	program, err := exec.LookPath(argv[0])
	if lookup := new(exec.Error); errors.As(err, &lookup) && !errors.Is(err, exec.ErrDot) {
		return 0, &StartError{argv[0], lookup.Err}
	}
	variable, finish, err := serveAccount(r.Account, serve)
	if err != nil {
		return 0, err
	}
	defer finish()
	if variable != "" {
		env = append(env, variable)
	}
	signals := relay.Catch()
	var pid int
	started, ended := make(chan error), make(chan struct{})
	defer close(ended)
	go func() {
		runtime.LockOSThread() // It is never unlocked, so that no other goroutine gets this thread.
		if err := prepare(); err != nil {
			started <- fmt.Errorf("the sandbox cannot be set up: %w", err)
			return
		}
		var err error
		attr := &syscall.ProcAttr{Env: env, Files: []uintptr{0, 1, 2}, Sys: childAttr()}
		if pid, err = syscall.ForkExec(program, argv, attr); err != nil {
			started <- &StartError{argv[0], err}
			return
		}
		started <- nil
		<-ended // The command is killed when the thread that started it ends.
	}()
	if err := <-started; err != nil {
		return 0, err
	}
	return signals.Wait(pid)
}
