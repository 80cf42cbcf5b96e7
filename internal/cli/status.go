package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/registry"
)

type statusCommand struct {
	ui            *console
	platform      platformFlag
	walk          walkFlags
	chrome        string
	json, verbose bool
}

func newStatus(ui *console) *cobra.Command {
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
	jsonFlag(cmd, &c.json)
	cmd.Flags().StringVar(&c.chrome, "chrome", "", "Chrome's `STATE`: up, down, or the http:// address of its DevTools to ask")
	cmd.Flags().BoolVarP(&c.verbose, "verbose", "v", false, "on a terminal too, list every account of a root")
	return cmd
}

func (c *statusCommand) run(cmd *cobra.Command, args []string) (err error) {
	if err := c.walk.check(args, false); err != nil {
		return err
	}
	opts := registry.StatusOptions{Exclude: c.walk.exclude, Jobs: c.walk.jobs}
	if opts.ChromeDown, err = chromeDown(cmd.Context(), c.chrome); err != nil {
		return err
	}
	if opts.Platform, err = c.platform.loadIfSound(cmd, c.ui); err != nil {
		return err
	}
	if c.walk.all {
		return c.root(cmd.Context(), args[0], opts)
	}
	r, err := registry.Status(cmd.Context(), args[0], opts)
	if c.json {
		c.ui.printJSON(r)
		return err
	}
	if err == nil || r.Registered > 0 {
		c.print(r)
	}
	c.ui.flush()
	c.ui.logFindings(r.Account, r.Findings)
	return err
}

func (c *statusCommand) print(r registry.Report) {
	tones := map[registry.State]tone{registry.OK: good, registry.Disabled: warning, registry.Degraded: warning, registry.Missing: bad}
	c.ui.printf("%d registered, missing=%d disabled=%d\n", r.Registered, r.Missing, r.Disabled)
	for _, s := range r.Specialists {
		c.ui.printf("  %s: %s\n", text.Printable(s.Name), c.ui.stdout.paint(tones[s.Status], string(s.Status)))
	}
	if len(r.Withheld) > 0 {
		c.ui.printf("withheld: %s\n", text.Printable(strings.Join(r.Withheld, ", ")))
	}
}
