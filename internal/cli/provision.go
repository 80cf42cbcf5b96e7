package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/sitedesk/sitedesk-account/internal/cli/view"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/provision"
)

type provisionCommand struct {
	ui         *view.Console
	templates  templateFlags
	role, tier string
	plugins    []string
}

func newProvision(ui *view.Console) *cobra.Command {
	c := &provisionCommand{ui: ui}
	cmd := &cobra.Command{
		Use:     "provision DIR",
		GroupID: groupAccounts,
		Short:   "Create an account, or complete one",
		Long: `Gives DIR an account.json, the platform's schema, admin file, specialists and
settings, a secrets folder, a git repository and the guard's hooks, and then
reconciles it. A new account appears whole or not at all. On an existing one, a flag
that is given changes account.json, and a platform is merged as by upgrade.

Without a platform, a new account gets its root's current release, and an existing
one keeps its own.`,
		Example: `  sitedesk-account provision /srv/accounts/acme
  sitedesk-account provision /srv/accounts/house --role house --platform /opt/platform
  sitedesk-account provision /srv/accounts/acme --tier pro --plugin billing --plugin calendar`,
		Args:              exactArgs(1, "the account's directory"),
		ValidArgsFunction: completeDirs,
		RunE:              c.run,
	}
	cmd.Flags().StringVar(&c.role, "role", "", "the account's `ROLE`: house or client (default for a new account: client)")
	cmd.Flags().StringVar(&c.tier, "tier", "", "the account's `TIER`")
	cmd.Flags().
		StringSliceVar(&c.plugins, "plugin", nil, "enable the plugin `NAME`; repeat it to give the whole list, or give '' for none (default for a new account: all)")
	cmd.Flags().
		StringVar(&c.templates.opts.Owner, "owner", "", "as root, make the account for `USER[:GROUP]` (default: the owner of the directory above it)")
	c.templates.register(cmd)
	return cmd
}

func (c *provisionCommand) run(cmd *cobra.Command, args []string) error {
	profile := provision.Profile{Role: provision.Role(c.role), Tier: c.tier}
	if cmd.Flags().Changed("role") && profile.Role != provision.House && profile.Role != provision.Client {
		return usagef("--role: %q is no role; give %s or %s", c.role, provision.House, provision.Client)
	}
	if cmd.Flags().Changed("owner") && c.templates.opts.Owner == "" {
		return usagef("--owner is empty; name a user, or leave the flag out")
	}
	if cmd.Flags().Changed("plugin") {
		profile.Plugins = []string{}
		for _, name := range c.plugins {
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
	// An unknown owner is a wrong call. A wrong path has always exited 1.
	err = rep.CloseOne(result, err)
	if opts.Owner != "" {
		return exitByCode(err)
	}
	return err
}
