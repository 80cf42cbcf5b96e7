package provision

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"time"
)

// VerifyCommand is a provision.Options.Verify that runs a command with sh, the
// directories on its standard input and all that it prints on out.
func VerifyCommand(command string, out io.Writer) func(context.Context, []string) error {
	return func(ctx context.Context, dirs []string) error {
		for _, dir := range dirs {
			if strings.Contains(dir, "\n") {
				return fmt.Errorf("the directory %q cannot be given as one line; rename it, or hold it", dir)
			}
		}
		cmd := exec.CommandContext(ctx, "sh", "-c", command)
		cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(strings.Join(dirs, "\n")+"\n"), out, out
		cmd.WaitDelay = time.Second // for what it has left running in the background
		if err := cmd.Run(); !errors.Is(err, exec.ErrWaitDelay) {
			return err
		}
		return nil
	}
}
