package cli

import (
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sitedesk/sitedesk-account/internal/cli/view"
	"github.com/sitedesk/sitedesk-account/internal/fileio"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/provision"
)

type provisionCommand struct {
	ui        *view.Console
	templates templateFlags
	profile   profileFlags
	plugins   []string
	from      string
	jobs      int
}

func newProvision(ui *view.Console) *cobra.Command {
	c := &provisionCommand{ui: ui}
	cmd := &cobra.Command{
		Use:     "provision {DIR | ROOT --from FILE}",
		GroupID: groupAccounts,
		Short:   "Create or complete an account, or those of a list",
		Long: `Gives DIR an account.json, the platform's schema, admin file, specialists and
settings, a secrets folder, a git repository and the guard's hooks, and then
reconciles it. A new account appears whole or not at all. On an existing one, a flag
that is given changes account.json, and a platform is merged as by upgrade.

Without a platform, a new account gets its root's current release, and an existing
one keeps its own.

--from takes a list of customers, as CSV or a JSON array, with the columns account,
role, tier, plugins and owner, and one for each value that the templates need. It
checks the whole list, and then, as one run, creates the accounts that are missing
and sets the profile of the others. It moves no account to another release, and
removes none.`,
		Example: `  sitedesk-account provision /srv/accounts/acme
  sitedesk-account provision /srv/accounts/house --role house --platform /opt/platform
  sitedesk-account provision /srv/accounts/acme --tier pro --plugin billing --plugin calendar
  sitedesk-account provision /srv/accounts --from customers.csv --quiet`,
		Args:              exactArgs(1, "the account's directory, or with --from the root"),
		ValidArgsFunction: completeDirs,
		RunE:              c.run,
	}
	flags := cmd.Flags()
	c.profile.register(cmd, " (default for a new account: client)")
	flags.StringSliceVar(&c.plugins, "plugin", nil,
		"enable the plugin `NAME`; repeat it to give the whole list, or give '' for none (default for a new account: all)")
	flags.StringVar(&c.templates.opts.Owner, "owner", "",
		"as root, make the account for `USER[:GROUP]` (default: the owner of the directory above it)")
	flags.StringVar(&c.from, "from", "", "the argument is a root: take its customers from `FILE`, or for - from standard input")
	flags.IntVar(&c.jobs, "jobs", 0, "with --from, work on at most `N` accounts at once (default: chosen for the machine)")
	c.templates.register(cmd)
	c.templates.write.registerFold(cmd)
	return cmd
}

func (c *provisionCommand) run(cmd *cobra.Command, args []string) error {
	profile, err := c.profile.profile(cmd)
	if err != nil {
		return err
	}
	if cmd.Flags().Changed("from") {
		return c.runList(cmd, args[0])
	}
	if cmd.Flags().Changed("plugin") {
		profile.Plugins = []string{}
		for _, name := range c.plugins {
			name = strings.TrimSpace(name)
			if name != "" && !slices.Contains(profile.Plugins, name) {
				profile.Plugins = append(profile.Plugins, name)
			}
		}
	}
	rep := c.templates.write.newRun(c.ui, "provision")
	opts, err := c.templates.options(cmd, c.ui, &walkFlags{}, rep)
	if err != nil {
		return rep.Close(plan.Summary{}, err)
	}
	result, err := provision.Account(cmd.Context(), args[0], profile, opts)
	err = rep.CloseOne(result, err)
	if args[0] == "" {
		return err // A wrong path exits 1, an empty one too.
	}
	return exitByCode(err)
}

func (c *provisionCommand) runList(cmd *cobra.Command, root string) error {
	if err := c.checkListFlags(cmd); err != nil {
		return err
	}
	cmd.Annotations[rootKey] = "true"
	rep := c.templates.write.newRun(c.ui, "provision")
	opts, err := c.templates.options(cmd, c.ui, &walkFlags{}, rep)
	if err != nil {
		return rep.Close(plan.Summary{}, err)
	}
	name, list := "standard input", c.ui.In
	if c.from != "-" {
		file, err := os.Open(c.from)
		if err != nil {
			return rep.Close(plan.Summary{}, fileio.Fault(c.from, "read", err))
		}
		defer file.Close()
		name, list = c.from, file
	}
	opts.Jobs, opts.Progress = c.jobs, c.ui.Progress("provision")
	done, err := provision.FromList(cmd.Context(), root, name, list, opts)
	return exitByCode(rep.CloseList(root, done, err))
}

func (c *provisionCommand) checkListFlags(cmd *cobra.Command) error {
	for _, name := range []string{"role", "tier", "plugin", "value"} {
		if cmd.Flags().Changed(name) {
			return usagef("--%s is for one account; with --from, give the list a column for it", name)
		}
	}
	for _, name := range []string{"base", "overwrite", "keep-edits", "prune"} {
		if cmd.Flags().Changed(name) {
			return usagef("--%s is for merging templates, which --from does in no existing account; use upgrade", name)
		}
	}
	if c.jobs < 0 {
		return usagef("--jobs must be 1 or more")
	}
	return nil
}
