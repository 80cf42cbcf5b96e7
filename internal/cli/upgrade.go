package cli

import (
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/planner/hooks"
	"github.com/sitedesk/sitedesk-account/provision"
)

// templateFlags are those of the commands that bring templates in.
type templateFlags struct {
	platform platformFlag
	write    writeFlags
	quiet    bool
	opts     provision.Options
}

func (f *templateFlags) register(cmd *cobra.Command) {
	f.platform.register(cmd)
	f.write.register(cmd)
	quietFlag(cmd, &f.quiet)
	cmd.Flags().StringVar(&f.opts.Base, "base", "", "the platform `DIR` that the older scripts made the accounts from")
	cmd.Flags().BoolVar(&f.opts.Overwrite, "overwrite", false, "settle every conflict with the template's text")
	cmd.Flags().BoolVar(&f.opts.KeepEdits, "keep-edits", false, "settle every conflict with the operator's text")
	cmd.Flags().BoolVar(&f.opts.Prune, "prune", false, "remove unedited specialists that the platform has dropped")
	cmd.Flags().StringVar(&f.opts.GuardBin, "guard-bin", "", "have the hooks run `PROGRAM` in place of a copy of this one")
	cmd.MarkFlagsMutuallyExclusive("overwrite", "keep-edits")
}

func (f *templateFlags) newReport(ui *console, command string) *report {
	rep := ui.newReport(command, &f.write)
	rep.quiet = f.quiet
	return rep
}

func (f *templateFlags) options(cmd *cobra.Command, walk *walkFlags, rep *report) (provision.Options, error) {
	opts := f.opts
	if _, err := checkGuardBin(opts.GuardBin); err != nil {
		return opts, err
	}
	p, err := f.platform.load(cmd)
	opts.Options = runOptions(p, &f.write, walk)
	opts.Report = func(r plan.Result) {
		if r.Routing != nil && r.Routing.StoreUnreadable {
			rep.ui.log("specialists agents-disabled-store-unreadable — withholding nothing")
		}
		rep.account(r)
	}
	return opts, err
}

type upgradeCommand struct {
	ui        *console
	templates templateFlags
	walk      walkFlags
}

func newUpgrade(ui *console) *cobra.Command {
	c := &upgradeCommand{ui: ui, walk: walkFlags{all: true}}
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
	c.walk.registerForRoot(cmd)
	return cmd
}

func (c *upgradeCommand) run(cmd *cobra.Command, args []string) error {
	if err := c.walk.check(args, false); err != nil {
		return err
	}
	rep := c.templates.newReport(c.ui, "upgrade")
	opts, err := c.templates.options(cmd, &c.walk, rep)
	if err != nil {
		return rep.close(plan.Summary{}, err)
	}
	var tally upgradeTally
	report := opts.Report
	opts.Report = func(r plan.Result) {
		tally.add(r)
		report(r)
	}
	var stop func()
	opts.Progress, stop = c.ui.progress("upgrade")
	summary, err := provision.Upgrade(cmd.Context(), args[0], opts)
	stop()
	err = rep.close(summary, err)
	tally.print(rep)
	if tally.wrote && !c.templates.write.preview() {
		rep.say("To take this run back: %s undo --all %s --run %s", shellWord(lastingName(args[0])), shellWord(args[0]), summary.Run)
	}
	return err
}

func shellWord(s string) string { return text.Printable(text.ShellQuote(s)) }

// lastingName is how to call this program later. Under npx it is on PATH only
// for this run, but its copy in the root stays.
func lastingName(root string) string {
	if _, err := os.Stat(hooks.CopyIn(root)); err == nil && strings.Contains(ownProgram(), "/node_modules/") {
		return hooks.CopyIn(root)
	}
	return programName
}
