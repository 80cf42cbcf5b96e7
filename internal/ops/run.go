package ops

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/sitedesk/sitedesk-account/internal/fleet"
	"github.com/sitedesk/sitedesk-account/internal/guard"
	"github.com/sitedesk/sitedesk-account/internal/planner/hooks"
)

// AgentStart is what CheckStart found.
type AgentStart struct {
	Home       string `json:"home"` // the agent's
	HomeExists bool   `json:"homeExists"`
}

// CheckStart refuses to start a fleet agent with this command line, here and
// with this environment, unless the home rule would apply to it.
func CheckStart(ctx context.Context, argv []string) (start AgentStart, err error) {
	agent := os.Getenv(guard.AgentVariable)
	if agent == "" {
		return start, fmt.Errorf("%s is not set, so the home rule cannot apply; set it to the agent's name", guard.AgentVariable)
	}
	if start.Home, err = guard.AgentHome(os.Getenv("HOME"), agent); err != nil {
		return start, err
	}
	_, err = os.Stat(start.Home)
	start.HomeExists = err == nil
	if h, err := hooks.Named(filepath.Base(argv[0])); err == nil {
		if row := hookState(ctx, h); row.State != hooks.Enforced {
			return start, fmt.Errorf("the home rule cannot apply under %s (%s: %s): %s", h, row.Capability, row.State, row.Detail)
		}
	}
	return start, nil
}

// hookState also counts the hooks of an account that Claude Code starts in.
func hookState(ctx context.Context, h Harness) hooks.Row {
	host := hooks.NewHost()
	row := hooks.Overall(host.UserStatus(h))
	if h == hooks.Claude && row.State != hooks.Enforced {
		if _, rows := fleet.One(ctx, ".", fleet.Options{DryRun: true}, host.Status); rows != nil && hooks.Overall(rows).State == hooks.Enforced {
			return rows[0]
		}
	}
	return row
}
