package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sitedesk/sitedesk-account/internal/cli/view"
	"github.com/sitedesk/sitedesk-account/provision"
	"github.com/sitedesk/sitedesk-account/reconcile"
)

// profileFlags are what provision and profile set write to account.json.
type profileFlags struct {
	role, tier string
	values     []string
	unset      []string
}

func (f *profileFlags) register(cmd *cobra.Command, roleDefault string) {
	flags := cmd.Flags()
	flags.StringVar(&f.role, "role", "", "the account's `ROLE`: house or client"+roleDefault)
	flags.StringVar(&f.tier, "tier", "", "the account's `TIER`")
	flags.StringArrayVar(&f.values, "value", nil, "give the templates a value, as `KEY=TEXT`; repeat it for more")
}

func (f *profileFlags) profile(cmd *cobra.Command) (provision.Profile, error) {
	profile := provision.Profile{Role: provision.Role(f.role), Tier: f.tier, Unset: f.unset}
	if cmd.Flags().Changed("role") && profile.Role != provision.House && profile.Role != provision.Client {
		return profile, usagef("--role: %q is no role; give %s or %s", f.role, provision.House, provision.Client)
	}
	for _, pair := range f.values {
		key, value, ok := strings.Cut(pair, "=")
		if !ok {
			return profile, usagef("--value: %q has no =; write it as KEY=TEXT", pair)
		}
		if profile.Values == nil {
			profile.Values = map[string]string{}
		}
		profile.Values[key] = value
	}
	return profile, nil
}

func newProfile(ui *view.Console) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "profile",
		GroupID: groupAccounts,
		Short:   "Change an account's tier, role or values",
		Example: `  sitedesk-account profile set /srv/accounts/acme --tier pro`,
	}
	cmd.RunE = func(*cobra.Command, []string) error { return usagef("name a subcommand: set") }
	cmd.AddCommand(newProfileSet(ui))
	return cmd
}

func newProfileSet(ui *view.Console) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "set {DIR | --all ROOT}",
		Short: "Change an account's tier, role or values",
		Long: `Changes account.json, and the files that follow from it: the specialists, plugins and
default settings of a tier, and the templates that take values. Edits are kept. The
account stays on its own release, whatever SITEDESK_PLATFORM says.`,
		Example: `  sitedesk-account profile set /srv/accounts/acme --tier pro
  sitedesk-account profile set /srv/accounts/acme --value 'company=Acme Ltd'
  sitedesk-account profile set --all /srv/accounts --where tier=beta --tier trial`,
	}
	var given profileFlags
	given.register(cmd, "")
	cmd.Flags().StringArrayVar(&given.unset, "unset", nil, "remove the value `KEY`; repeat it for more")
	flags := newAccountsFlags(ui, cmd)
	flags.command, cmd.GroupID = "profile set", ""
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		profile, err := given.profile(cmd)
		if err != nil {
			return err
		}
		one := func(ctx context.Context, dir string, opts reconcile.Options) (reconcile.Summary, error) {
			return provision.SetProfile(ctx, dir, profile, opts)
		}
		all := func(ctx context.Context, root string, opts reconcile.Options) (reconcile.Summary, error) {
			return provision.SetProfileAll(ctx, root, profile, opts)
		}
		return flags.run(cmd, args, one, all)
	}
	return cmd
}
