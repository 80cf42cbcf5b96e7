package launch

import (
	"context"
	"fmt"
	"os"

	"github.com/sitedesk/sitedesk-account/internal/fleet"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/guard"
	"github.com/sitedesk/sitedesk-account/internal/harness"
	"github.com/sitedesk/sitedesk-account/internal/harness/cmdline"
	"github.com/sitedesk/sitedesk-account/internal/plan"
)

// checkAgentHome refuses to start a fleet agent unless the environment names its home.
func (s *start) checkAgentHome() error {
	if s.scope.Home == "" {
		return &text.Error{
			Code:  text.CodeUsage,
			Cause: guard.AgentVariable + " is not set, so the home rule cannot apply",
			Cure:  "set it to the agent's name",
		}
	}
	if _, err := os.Stat(s.scope.Home); err != nil {
		s.warn("the agent's home, " + s.scope.Home + ", does not exist yet")
	}
	return nil
}

// checkGuard refuses a start that would go without the guard. A refused prompt
// mostly exits 0, so this cannot be left to the hooks.
func (s *start) checkGuard(ctx context.Context) error {
	var err error
	switch {
	case s.privateHome && s.preview:
		// The home may not have its hooks yet.
		if fault := harness.NewHost().StartFault(s.harness, cmdline.Start{Dir: s.Dir, Args: s.Command[1:]}); fault != nil {
			err = fmt.Errorf("under %s: %w", s.harness, fault)
		}
	case s.harness != "":
		err = checkHooks(ctx, s.harness, s.Dir, s.Command[1:])
	case s.privateHome:
		err = s.checkEveryHarness()
	}
	if err == nil {
		return nil
	}
	if s.request.AgentHome {
		return text.WithCode(text.CodeUsage, fmt.Errorf("the home rule cannot apply %w", err))
	}
	return text.WithCode(text.CodeUsage, fmt.Errorf("the guard would not run %w", err))
}

// checkEveryHarness is for a command that may start any harness. Only the account's
// own files count, which an earlier start may have written.
func (s *start) checkEveryHarness() error {
	host := harness.NewHost()
	return s.eachHarness(func(h harness.Harness) error {
		if err := host.SwitchedOffFrom(h, s.Account, cmdline.Start{Dir: s.Dir}); err != nil {
			return fmt.Errorf("under %s: %w", h, err)
		}
		return nil
	})
}

// checkHooks judges a start in dir with these arguments and this environment.
// The hooks of an account that Claude Code starts in count too.
func checkHooks(ctx context.Context, h harness.Harness, dir string, args []string) error {
	host := harness.NewHost()
	row := harness.Overall(host.UserStatusAt(h, cmdline.Start{Dir: dir, Args: args}))
	if h == harness.Claude && !row.Enforced() {
		_, rows := fleet.One(ctx, dir, fleet.Options{Write: fleet.ReadOnly},
			func(d *plan.Draft) []harness.Row { return host.StatusAtStart(d, args) })
		if rows != nil && (harness.Overall(rows).State != harness.NotInstalled || row.State == harness.NotInstalled) {
			row = harness.Overall(rows)
		}
	}
	if !row.Enforced() {
		return fmt.Errorf("under %s (%s: %s): %s", h, row.Capability, row.State, row.Detail)
	}
	return nil
}
