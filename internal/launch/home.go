// Package launch starts an agent, or one of its commands, in an account.
package launch

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/sitedesk/sitedesk-account/internal/fleet"
	"github.com/sitedesk/sitedesk-account/internal/guard"
	"github.com/sitedesk/sitedesk-account/internal/harness"
	"github.com/sitedesk/sitedesk-account/internal/plan"
)

// AgentStart is what CheckHome found.
type AgentStart struct {
	Home       string `json:"home"` // the agent's
	HomeExists bool   `json:"homeExists"`
}

// CheckHome refuses to start a fleet agent with this command line, here and with
// this environment, unless the home rule would apply to it.
func CheckHome(ctx context.Context, argv []string) (start AgentStart, err error) {
	agent := os.Getenv(guard.AgentVariable)
	if agent == "" {
		return start, fmt.Errorf("%s is not set, so the home rule cannot apply; set it to the agent's name", guard.AgentVariable)
	}
	if start.Home, err = guard.AgentHome(os.Getenv("HOME"), agent); err != nil {
		return start, err
	}
	_, err = os.Stat(start.Home)
	start.HomeExists = err == nil
	if err := CheckHooks(ctx, argv); err != nil {
		return start, fmt.Errorf("the home rule cannot apply %w", err)
	}
	return start, nil
}

// CheckHooks refuses a command line that starts a known harness, here and with this
// environment, without the guard. The hooks of an account that Claude Code starts in count too.
func CheckHooks(ctx context.Context, argv []string) error {
	h := harness.Harness(filepath.Base(argv[0]))
	if !slices.Contains(harness.All(), h) {
		return nil
	}
	dir, err := os.Getwd()
	if err != nil {
		return err
	}
	host := harness.NewHost()
	row := harness.Overall(host.UserStatusAt(h, harness.Start{Dir: dir, Args: argv[1:]}))
	if h == harness.Claude && !row.Enforced() {
		_, rows := fleet.One(
			ctx,
			dir,
			fleet.Options{Write: fleet.ReadOnly},
			func(d *plan.Draft) []harness.Row { return host.StatusAtStart(d, argv[1:]) },
		)
		if rows != nil && (harness.Overall(rows).State != harness.NotInstalled || row.State == harness.NotInstalled) {
			row = harness.Overall(rows)
		}
	}
	if !row.Enforced() {
		return fmt.Errorf("under %s (%s: %s): %s", h, row.Capability, row.State, row.Detail)
	}
	return nil
}
