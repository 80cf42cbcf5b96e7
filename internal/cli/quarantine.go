package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/sitedesk/sitedesk-account/internal/cli/view"
	"github.com/sitedesk/sitedesk-account/reconcile"
)

func newQuarantine(ui *view.Console) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "quarantine {DIR | --all ROOT} [NAME...]",
		Short: "Move strays out of the way",
		Long: `Moves the top-level names that the schema does not allow to .quarantine/RUN/ in the
account: all of them, or those that are named. It copies and deletes nothing, and
moves a link as a link. undo moves them back.`,
		Example: `  sitedesk-account quarantine /srv/accounts/acme --dry-run
  sitedesk-account quarantine --all /srv/accounts node_modules notes.txt`,
	}
	flags := newAccountsFlags(ui, cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		paths, names := args[:min(len(args), 1)], args[min(len(args), 1):]
		one := func(ctx context.Context, dir string, opts reconcile.Options) (reconcile.Summary, error) {
			return reconcile.Quarantine(ctx, dir, names, opts)
		}
		all := func(ctx context.Context, root string, opts reconcile.Options) (reconcile.Summary, error) {
			return reconcile.QuarantineAll(ctx, root, names, opts)
		}
		return flags.run(cmd, paths, one, all)
	}
	return cmd
}
