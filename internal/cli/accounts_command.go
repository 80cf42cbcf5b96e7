package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/sitedesk/sitedesk-account/internal/cli/view"
	"github.com/sitedesk/sitedesk-account/reconcile"
)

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
