package sandbox

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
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
	r.makeFolders()
	return r.supervise(argv, r.Env, serve, r.confineThread)
}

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
	// Inside another sandbox this process could not write either, so the outer parent goes on serving.
	if r.Account != "" && !Confined() {
		server, err := listen(r.Account, serve)
		if err != nil {
			return 0, err
		}
		defer server.finish()
		env = append(slices.Clone(env), server.variable())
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
		attr := &syscall.ProcAttr{Env: environment(env), Files: []uintptr{0, 1, 2}, Sys: childAttr()}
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
