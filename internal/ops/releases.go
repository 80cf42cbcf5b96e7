package ops

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"time"

	"github.com/sitedesk/sitedesk-account/internal/pass"
	"github.com/sitedesk/sitedesk-account/internal/planner/upgrade"
	"github.com/sitedesk/sitedesk-account/internal/root"
	"github.com/sitedesk/sitedesk-account/templates"
)

// CurrentRelease is the name for the last release that reached a whole root.
const CurrentRelease = root.Current

// IsReleaseID reports whether a text has the form of a release's id.
func IsReleaseID(id string) bool { return upgrade.IsReleaseID(id) }

// LoadRelease returns a release that a root has stored: one by its id, or CurrentRelease.
func LoadRelease(dir, name string) (*templates.Platform, error) {
	p, err := root.Open(dir).Resolve(name)
	return (*templates.Platform)(p), err
}

// CheckBatches rejects a malformed list for provision.Options.Batches.
func CheckBatches(list string) error {
	_, err := pass.ParseBatches(list)
	return err
}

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
