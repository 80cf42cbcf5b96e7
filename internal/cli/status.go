package cli

import (
	"github.com/spf13/cobra"

	"github.com/sitedesk/sitedesk-account/internal/cli/view"
	"github.com/sitedesk/sitedesk-account/internal/status"
)

type statusCommand struct {
	ui       *view.Console
	platform platformFlag
	walk     walkFlags
	chrome   string
	verbose  bool
	wide     bool
}

func newStatus(ui *view.Console) *cobra.Command {
	c := &statusCommand{ui: ui}
	cmd := &cobra.Command{
		Use:     "status {DIR | --all ROOT}",
		GroupID: groupSpecialists,
		Short:   "Show the state of specialists, or of every account",
		Long: `For an account: the state of each specialist that has a routing line, and the
findings. For a root: totals, then a row for each account with its fence, guard,
counts and findings. On a terminal, a long list shows only the accounts that need
attention. It writes nothing.`,
		Example: `  sitedesk-account status /srv/accounts/acme --chrome http://127.0.0.1:9222
  sitedesk-account status --all /srv/accounts`,
		ValidArgsFunction: completeDirs,
		RunE:              c.run,
	}
	c.platform.register(cmd)
	c.walk.register(cmd)
	jsonFlag(cmd)
	cmd.Flags().StringVar(&c.chrome, "chrome", "", "Chrome's `STATE`: up, down, or the http:// address of its DevTools to ask")
	cmd.Flags().BoolVarP(&c.verbose, "verbose", "v", false, "on a terminal too, list every account of a root")
	cmd.Flags().BoolVar(&c.wide, "wide", false,
		"also show the release, the role, tier and plugins, the edited files and the sandbox")
	return readOnly(cmd)
}

func (c *statusCommand) run(cmd *cobra.Command, args []string) (err error) {
	if err := c.walk.check(args, false); err != nil {
		return err
	}
	opts := status.Options{Selector: c.walk.Selector, Jobs: c.walk.Jobs}
	if opts.ChromeDown, err = status.ChromeDown(cmd.Context(), c.chrome); err != nil {
		return usagef("--chrome: %w", err)
	}
	if opts.Platform, err = c.platform.loadIfSound(cmd, c.ui); err != nil {
		return err
	}
	if !c.walk.All {
		report, err := status.One(cmd.Context(), args[0], opts)
		c.ui.Status(report, c.wide)
		return err
	}
	out := view.NewRootStatus(c.ui, c.verbose, c.wide)
	opts.Progress = c.ui.Progress("status")
	return out.Close(status.All(cmd.Context(), args[0], opts, out.Account))
}
