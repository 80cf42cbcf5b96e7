package cli

import (
	"github.com/spf13/cobra"

	"github.com/sitedesk/sitedesk-account/internal/cli/view"
	"github.com/sitedesk/sitedesk-account/internal/ops"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/provision"
)

// templateFlags are those of the commands that bring templates in.
type templateFlags struct {
	platform platformFlag
	write    writeFlags
	quiet    bool
	sandbox  sandboxFlags
	opts     provision.Options
}

func (f *templateFlags) register(cmd *cobra.Command) {
	f.platform.register(cmd)
	f.write.register(cmd)
	f.sandbox.register(cmd)
	quietFlag(cmd, &f.quiet)
	cmd.Flags().StringVar(&f.opts.Base, "base", "", "the platform `DIR` that the older scripts made the accounts from")
	cmd.Flags().BoolVar(&f.opts.Overwrite, "overwrite", false, "settle every conflict with the template's text")
	cmd.Flags().BoolVar(&f.opts.KeepEdits, "keep-edits", false, "settle every conflict with the operator's text")
	cmd.Flags().BoolVar(&f.opts.Prune, "prune", false, "remove unedited specialists that the platform has dropped")
	cmd.Flags().StringVar(&f.opts.GuardBin, "guard-bin", "", "have the hooks run `PROGRAM` in place of a copy of this one")
	cmd.MarkFlagsMutuallyExclusive("overwrite", "keep-edits")
}

func (f *templateFlags) options(cmd *cobra.Command, ui *view.Console, walk *walkFlags, rep *view.Run) (provision.Options, error) {
	opts := f.opts
	rep.Quiet = f.quiet
	if _, err := checkGuardBin(opts.GuardBin); err != nil {
		return opts, err
	}
	var err error
	if opts.Sandbox, err = f.sandbox.value(); err != nil {
		return opts, err
	}
	p, err := f.platform.load(cmd, ui)
	opts.Options = runOptions(p, &f.write, walk)
	opts.Report = rep.Upgraded
	return opts, err
}

type upgradeCommand struct {
	ui        *view.Console
	templates templateFlags
	walk      walkFlags
}

func newUpgrade(ui *view.Console) *cobra.Command {
	c := &upgradeCommand{ui: ui, walk: walkFlags{ops.Walk{All: true}}}
	cmd := &cobra.Command{
		Use:     "upgrade ROOT",
		GroupID: groupAccounts,
		Short:   "Bring new templates to every account, keeping operators' edits",
		Long: `Merges the platform's SCHEMA.md, specialists and settings contract into every
account under ROOT, installs the guard's hooks, and reconciles. Where an operator
and the template changed the same place, the operator's text stays and is
reported as a conflict. The platform is validated before any account is touched,
and undo takes the run back.`,
		Example: `  sitedesk-account upgrade /srv/accounts --platform /opt/platform --diff
  sitedesk-account upgrade /srv/accounts --platform /opt/platform --base /opt/platform.old`,
		ValidArgsFunction: completeDirs,
		RunE:              c.run,
	}
	c.templates.register(cmd)
	c.templates.write.registerFold(cmd)
	c.walk.registerForRoot(cmd)
	return cmd
}

func (c *upgradeCommand) run(cmd *cobra.Command, args []string) error {
	if err := c.walk.check(args, false); err != nil {
		return err
	}
	rep := c.ui.NewRun("upgrade", c.templates.write.options())
	opts, err := c.templates.options(cmd, c.ui, &c.walk, rep)
	if err != nil {
		return rep.Close(plan.Summary{}, err)
	}
	opts.Progress = c.ui.Progress("upgrade")
	done, err := ops.Upgrade(cmd.Context(), args[0], opts)
	return rep.CloseUpgrade(args[0], done, err)
}
