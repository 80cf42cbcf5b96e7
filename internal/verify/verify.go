// Package verify runs the operator's check of a rollout's batch, and can end all that it started.
package verify

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"syscall"
	"time"
)

const (
	// termGrace is how long processes get to clean up between SIGTERM and SIGKILL.
	termGrace = 500 * time.Millisecond
	// killGrace bounds the wait for a process that SIGKILL does not end, such as another user's.
	killGrace = 2 * time.Second
)

// Command returns a check that runs a command with sh, the directories on its standard
// input and all that it prints on out. If the context ends first, so does every process
// that the command started. The program must start no other process while a check runs.
func Command(command string, out io.Writer) func(ctx context.Context, dirs []string) error {
	return func(ctx context.Context, dirs []string) error {
		for _, dir := range dirs {
			if strings.Contains(dir, "\n") {
				return fmt.Errorf("the directory %q cannot be given as one line; rename it, or hold it", dir)
			}
		}
		cmd := exec.CommandContext(ctx, "sh", "-c", command)
		cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(strings.Join(dirs, "\n")+"\n"), out, out
		cmd.WaitDelay = time.Second // What a finished check leaves in the background may hold its output open.
		started := newFamily(cmd)
		cmd.Cancel = func() error {
			started.end()
			return nil
		}
		if err := started.run(); !errors.Is(err, exec.ErrWaitDelay) {
			return err
		}
		return nil
	}
}

func (f *family) end() {
	const pause = 10 * time.Millisecond
	f.signal(syscall.SIGTERM)
	for start := time.Now(); f.signal(0) && time.Since(start) < termGrace; {
		time.Sleep(pause)
	}
	for start := time.Now(); f.signal(syscall.SIGKILL) && time.Since(start) < killGrace; {
		time.Sleep(pause)
	}
}
