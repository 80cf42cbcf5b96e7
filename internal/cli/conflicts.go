package cli

import (
	"github.com/spf13/cobra"

	"github.com/sitedesk/sitedesk-account/internal/cli/view"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/provision"
)

func newConflicts(ui *view.Console) *cobra.Command {
	var walk walkFlags
	cmd := &cobra.Command{
		Use:     "conflicts {DIR | --all ROOT}",
		GroupID: groupAccounts,
		Short:   "Show where an operator's edit and a template disagree",
		Long: `Shows each conflict that an upgrade left open: the lines as the earlier template
had them (base), as the file has them (operator), and as the new template has
them. A conflict that several accounts have is shown once. It needs no platform.`,
		Example: `  sitedesk-account conflicts /srv/accounts/acme
  sitedesk-account conflicts --all /srv/accounts --json`,
		ValidArgsFunction: completeDirs,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := walk.check(args, false); err != nil {
				return err
			}
			walk.Progress = ui.Progress("conflicts")
			open, err := provision.Conflicts(cmd.Context(), walk.Walk)
			ui.Conflicts(walk.Walk, open)
			return err
		},
	}
	walk.register(cmd)
	jsonFlag(cmd)
	return readOnly(cmd)
}

type resolveCommand struct {
	ui         *view.Console
	write      writeFlags
	walk       walkFlags
	keep, take bool
}

func newResolve(ui *view.Console) *cobra.Command {
	c := &resolveCommand{ui: ui}
	cmd := &cobra.Command{
		Use:     "resolve {DIR | --all ROOT} PATH {--keep | --take}",
		GroupID: groupAccounts,
		Short:   "Settle the conflicts of one file",
		Long: `Settles every open conflict in the file at PATH, as conflicts prints it. --keep
accepts the file as it is, also after a merge by hand. --take writes the
template's text at each conflict, and keeps the edits elsewhere. Either way, later
templates merge as usual. It needs no platform.`,
		Example: `  sitedesk-account resolve /srv/accounts/acme specialists/agents/planner.md --keep
  sitedesk-account resolve --all /srv/accounts SCHEMA.md --take --fold`,
		ValidArgsFunction: completeDirs,
		RunE:              c.run,
	}
	c.write.register(cmd)
	c.write.registerFold(cmd)
	c.walk.register(cmd)
	cmd.Flags().BoolVar(&c.keep, "keep", false, "keep the file as it is")
	cmd.Flags().BoolVar(&c.take, "take", false, "take the template's text at each conflict")
	return cmd
}

func (c *resolveCommand) run(cmd *cobra.Command, args []string) error {
	switch {
	case len(args) != 2:
		given := text.Count(len(args), "argument")
		return usagef("name an account's directory, or a root with --all, and then the file; got %s", given)
	case c.keep == c.take:
		return usagef("give either --keep, for the file as it is, or --take, for the template's text")
	}
	if err := c.walk.check(args[:1], false); err != nil {
		return err
	}
	rep := c.write.newRun(c.ui, "resolve")
	c.walk.Progress = c.ui.Progress("resolve")
	return rep.Close(provision.Resolve(cmd.Context(), c.walk.Walk, c.write.options(), args[1], c.take, rep.Account))
}
