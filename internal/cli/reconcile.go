package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sitedesk/sitedesk-account/internal/cli/view"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/reconcile"
)

type reconcileCommand struct {
	ui           *view.Console
	platform     platformFlag
	write        writeFlags
	walk         walkFlags
	check, quiet bool
	failOn       []string
	metricsFile  string
}

func newReconcile(ui *view.Console) *cobra.Command {
	c := &reconcileCommand{ui: ui}
	cmd := &cobra.Command{
		Use:     "reconcile {DIR... | --all ROOT}",
		GroupID: groupAccounts,
		Short:   "Bring accounts in line, and report what needs a person",
		Long: `Backfills the agent-denied fence, merges the generated regions of SCHEMA.md,
reconciles the routing lines, repairs this tool's hook entries, and reports
findings. It never rewrites prose or installs specialists, and a converged
account is not written at all. An account that fails stops no other.

Without --platform it holds each account to its own release, and only upgrade
moves one. With it, the platform's deny rows and regions reach every account,
unless that is held, a rollout is open, or the platform is one it has left.`,
		Example: `  sitedesk-account reconcile --all /srv/accounts --platform /opt/platform --diff
  sitedesk-account reconcile --all /srv/accounts --quiet --metrics-file sitedesk.prom
  sitedesk-account reconcile /srv/accounts/acme --check --fail-on stray`,
		ValidArgsFunction: completeDirs,
		RunE:              c.run,
	}
	c.platform.register(cmd)
	c.write.register(cmd)
	c.write.registerFold(cmd)
	c.walk.register(cmd)
	cmd.Flags().BoolVar(&c.check, "check", false, "write nothing, and exit 3 if anything would change")
	cmd.Flags().StringSliceVar(&c.failOn, "fail-on", nil, "exit 3 on a finding of this `KIND`; may be repeated")
	cmd.Flags().StringVar(&c.metricsFile, "metrics-file", "", "write Prometheus metrics of the run to `PATH`, atomically")
	quietFlag(cmd, &c.quiet)
	completeWith(cmd, "fail-on", kindNames()...)
	return cmd
}

func kindNames() (names []string) {
	for _, kind := range plan.Kinds() {
		names = append(names, string(kind))
	}
	return names
}

func (c *reconcileCommand) run(cmd *cobra.Command, args []string) error {
	if err := c.walk.check(args, true); err != nil {
		return err
	}
	for _, kind := range c.failOn {
		if !slices.Contains(kindNames(), kind) {
			return usagef("--fail-on: %q is no kind of finding; the kinds are %s", kind, strings.Join(kindNames(), ", "))
		}
		if plan.Kind(kind) == plan.SettingsInvalid {
			return usagef("--fail-on: reconcile does not read the settings, so it would never find %s; status does", kind)
		}
	}
	c.write.DryRun = c.write.DryRun || c.check
	rep := c.write.newRun(c.ui, "reconcile")
	rep.Quiet = c.quiet
	root := ""
	if c.walk.All {
		root = args[0]
	}
	metrics := view.NewMetrics(root, c.write.Preview())
	summary, err := c.pass(cmd, args, func(r reconcile.Result) {
		rep.Account(r)
		if c.metricsFile != "" {
			metrics.Account(r)
		}
	})
	if c.metricsFile != "" {
		succeeded := err == nil && summary.Failed == 0
		render := func(earlier string) string { return metrics.Text(summary, succeeded, earlier) }
		err = errors.Join(err, writeMetrics(c.metricsFile, render))
	}
	if err := rep.Close(summary, err); err != nil {
		return err
	}
	if c.check && summary.Changed > 0 {
		return &exitError{code: exitFound}
	}
	for _, kind := range c.failOn {
		if n := rep.Findings[plan.Kind(kind)]; n > 0 {
			c.ui.PrintError(fmt.Errorf("--fail-on %s: %s", kind, text.Count(n, "finding")))
			return &exitError{code: exitFound}
		}
	}
	return nil
}

func (c *reconcileCommand) pass(cmd *cobra.Command, args []string, report func(reconcile.Result)) (reconcile.Summary, error) {
	c.platform.rowsOnly = true
	p, err := c.platform.load(cmd, c.ui)
	if err != nil {
		return reconcile.Summary{}, err
	}
	opts := runOptions(p, &c.write, &c.walk)
	opts.Progress, opts.Report = c.ui.Progress("reconcile"), report
	if c.walk.All {
		return reconcile.Root(cmd.Context(), args[0], opts)
	}
	return reconcile.Accounts(cmd.Context(), args, opts)
}
