package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/sitedesk/sitedesk-account/internal/cli/view"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/verify"
	"github.com/sitedesk/sitedesk-account/provision"
)

type upgradeCommand struct {
	ui          *view.Console
	templates   templateFlags
	walk        walkFlags
	check       bool
	maxFailures int
	verify      string
}

func newUpgrade(ui *view.Console) *cobra.Command {
	c := &upgradeCommand{ui: ui}
	cmd := &cobra.Command{
		Use:     "upgrade ROOT",
		GroupID: groupAccounts,
		Short:   "Bring new templates to every account, keeping operators' edits",
		Long: `Merges the platform's SCHEMA.md, specialists and settings contract into every
account under ROOT, installs the guard's hooks, and reconciles. Where an operator
and the template changed the same place, the operator's text stays and is
reported as a conflict. The platform is validated before any account is touched,
and undo takes the run back.

--only, --where, --batch and --verify open a rollout, during which the periodic job
keeps each account on its own release. One that stops exits 1; the same call goes
on, and rollback goes back. Where nobody is watching, give --verify-timeout and
--rollback-on-failure.`,
		Example: `  sitedesk-account upgrade /srv/accounts --platform /opt/platform --diff --fold
  sitedesk-account upgrade /srv/accounts --platform /opt/platform --only acme
  sitedesk-account upgrade /srv/accounts --platform /opt/platform --batch 1,10% --verify ./smoke-test
  sitedesk-account upgrade /srv/accounts --batch 1,10% --verify ./smoke-test --verify-timeout 5m --rollback-on-failure
  sitedesk-account upgrade /srv/accounts --platform /opt/platform --base /opt/platform.old`,
		ValidArgsFunction: completeDirs,
		RunE:              c.run,
	}
	c.templates.register(cmd)
	c.templates.write.registerFold(cmd)
	c.walk.registerAlwaysRoot(cmd)
	cmd.Flags().BoolVar(&c.check, "check", false, "write nothing, and exit 3 if anything would change")
	flags, opts := cmd.Flags(), &c.templates.opts
	flags.StringVar(&opts.Batches, "batch", "", "go in batches of these `SIZES`, such as 1,10%; the last repeats")
	flags.IntVar(&c.maxFailures, "max-failures", 0,
		"start no further account once more than `N` have failed (default: no limit, or 0 with --batch or --rollback-on-failure)")
	flags.StringVar(&c.verify, "verify", "",
		"run `COMMAND` with sh after each batch, its directories on standard input; a failure stops the rollout")
	flags.DurationVar(&opts.VerifyTimeout, "verify-timeout", 0,
		"end a check, and all that it started, after `DURATION`; that counts as its failure (default: no limit)")
	flags.BoolVar(&opts.RollbackOnFailure, "rollback-on-failure", false, "if the rollout stops, roll it back in the same call")
	return cmd
}

func (c *upgradeCommand) run(cmd *cobra.Command, args []string) error {
	if err := c.walk.check(args, false); err != nil {
		return err
	}
	if err := c.checkRollout(cmd); err != nil {
		return err
	}
	c.templates.write.DryRun = c.templates.write.DryRun || c.check
	rep := c.templates.write.newRun(c.ui, "upgrade")
	opts, err := c.templates.options(cmd, c.ui, &c.walk, rep)
	if err != nil {
		return rep.Close(plan.Summary{}, err)
	}
	opts.Progress, opts.ReportRollback = c.ui.Progress("upgrade"), rep.RolledBack
	done, err := provision.UpgradeAndTally(cmd.Context(), args[0], opts)
	err = rep.CloseUpgrade(args[0], done, err)
	if err == nil && c.check && done.Changed > 0 {
		return &exitError{code: exitFound}
	}
	return err
}

// checkRollout vets the flags that stage an upgrade, and puts them in its options.
func (c *upgradeCommand) checkRollout(cmd *cobra.Command) error {
	opts, given := &c.templates.opts, cmd.Flags().Changed
	if _, err := provision.ParseBatches(opts.Batches); given("batch") && err != nil {
		return usagef("--batch: %w", err)
	}
	if given("max-failures") {
		opts.MaxFailures = &c.maxFailures
		if c.maxFailures < 0 {
			return usagef("--max-failures must be 0 or more")
		}
	}
	switch {
	case given("verify") && strings.TrimSpace(c.verify) == "":
		// sh would run nothing, and that would pass for a check that succeeds.
		return usagef("--verify is empty; give a command, or leave the flag out")
	case given("verify-timeout") && !given("verify"):
		return usagef("--verify-timeout limits the check that --verify names; add that, or leave it out")
	case given("verify-timeout") && opts.VerifyTimeout <= 0:
		return usagef("--verify-timeout must be more than 0, such as 5m")
	case given("verify"):
		opts.Verify = verify.Command(c.verify, c.ui.LogWriter())
	}
	return nil
}
