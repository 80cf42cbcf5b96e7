package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/sitedesk/sitedesk-account/internal/cli/view"
	"github.com/sitedesk/sitedesk-account/provision"
	"github.com/sitedesk/sitedesk-account/reconcile"
)

func newSuspend(ui *view.Console) *cobra.Command {
	return accountsCommand(ui, provision.Suspend, provision.SuspendAll, &cobra.Command{
		Use:   "suspend {DIR | --all ROOT}",
		Short: "Stop an account's agents until it is resumed",
		Long: `run starts nothing in a suspended account, and the guard refuses every prompt and
tool call of an agent that is still running. A command that has started is not ended.
Upgrades and the periodic job go on. A lock that an agent or a script holds delays
this by --lock-timeout at most.`,
		Example: `  sitedesk-account suspend /srv/accounts/acme --why 'invoice 1042 is unpaid'
  sitedesk-account suspend --all /srv/accounts --where tier=trial`,
	})
}

func newResume(ui *view.Console) *cobra.Command {
	return accountsCommand(ui, provision.Resume, provision.ResumeAll, &cobra.Command{
		Use:   "resume {DIR | --all ROOT}",
		Short: "Let a suspended account's agents work again",
		Long:  `Ends a suspension. An agent that is still running goes on with its next prompt.`,
		Example: `  sitedesk-account resume /srv/accounts/acme
  sitedesk-account resume --all /srv/accounts --where suspended=true`,
	})
}

// operation works on one account, or on those under a root.
type operation func(ctx context.Context, path string, opts reconcile.Options) (reconcile.Summary, error)

// accountsCommand completes a command that takes one account or, with --all, a root.
func accountsCommand(ui *view.Console, one, all operation, cmd *cobra.Command) *cobra.Command {
	flags := newAccountsFlags(ui, cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error { return flags.run(cmd, args, one, all) }
	return cmd
}

type accountsFlags struct {
	ui      *view.Console
	command string // as the log and the summary name it
	write   writeFlags
	walk    walkFlags
}

func newAccountsFlags(ui *view.Console, cmd *cobra.Command) *accountsFlags {
	f := &accountsFlags{ui: ui, command: cmd.Name()}
	f.write.register(cmd)
	f.walk.register(cmd)
	cmd.GroupID, cmd.ValidArgsFunction = groupAccounts, completeDirs
	return f
}

func (f *accountsFlags) run(cmd *cobra.Command, paths []string, one, all operation) error {
	if err := f.walk.check(paths, false); err != nil {
		return err
	}
	rep := f.write.newRun(f.ui, f.command)
	opts := runOptions(nil, &f.write, &f.walk)
	opts.Report = rep.Account
	do := one
	if f.walk.All {
		do, opts.Progress = all, f.ui.Progress(f.command)
	}
	summary, err := do(cmd.Context(), paths[0], opts)
	return exitByCode(rep.CloseWithUndo(f.walk.Walk, summary, err))
}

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
