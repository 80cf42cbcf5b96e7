package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/sitedesk/sitedesk-account/internal/cli/view"
	"github.com/sitedesk/sitedesk-account/internal/fleet"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/registry"
)

func newDisable(ui *view.Console) *cobra.Command {
	return newSwitch(ui, registry.Disable, &cobra.Command{
		Use:   "disable DIR NAME",
		Short: "Switch a specialist off",
		Long: `Names the specialist in agents-disabled.json, parks its file, and withholds its
routing line, which is saved for enable. Repeating the call is harmless, and
finishes an interrupted one. If only the routing lines fail, the exit is still 0
and the output says so.`,
		Example: `  sitedesk-account disable /srv/accounts/acme copywriter --json`,
	})
}

func newEnable(ui *view.Console) *cobra.Command {
	return newSwitch(ui, registry.Enable, &cobra.Command{
		Use:   "enable DIR NAME",
		Short: "Switch a specialist on",
		Long: `Takes the specialist's file from whichever folder under specialists/ has it, or
else from the platform, takes its name out of agents-disabled.json, and gives its
routing line back as it was. Repeating the call is harmless, and finishes an
interrupted one.`,
		Example: `  sitedesk-account enable /srv/accounts/acme copywriter`,
	})
}

type switchCommand struct {
	ui         *view.Console
	flip       func(ctx context.Context, dir, name string, opts registry.Options) (registry.Switch, error)
	platform   platformFlag
	write      writeFlags
	resetStore bool
}

// switchDocument is the JSON of disable and enable.
type switchDocument struct {
	Account           string         `json:"account"`
	Slug              string         `json:"slug"`
	Disabled          bool           `json:"disabled"`
	RoutingReconciled bool           `json:"routingReconciled"`
	RoutingError      string         `json:"routingError,omitempty"`
	Run               string         `json:"run,omitempty"`
	Changes           []plan.Change  `json:"changes"`
	Findings          []plan.Finding `json:"findings"`
	Diff              string         `json:"diff,omitempty"`
	Error             string         `json:"error,omitempty"`
}

func newSwitch(ui *view.Console, flip func(context.Context, string, string, registry.Options) (registry.Switch, error), cmd *cobra.Command) *cobra.Command {
	c := &switchCommand{ui: ui, flip: flip}
	cmd.GroupID, cmd.RunE, cmd.ValidArgsFunction = groupSpecialists, c.run, completeDirs
	cmd.Args = exactArgs(2, "the account's directory and the specialist")
	c.platform.register(cmd)
	c.write.register(cmd)
	cmd.Flags().BoolVar(&c.resetStore, "reset-store", false, "rebuild an unreadable store from the parked files, keeping its broken bytes")
	return cmd
}

func (c *switchCommand) run(cmd *cobra.Command, args []string) error {
	p, err := c.platform.loadIfSound(cmd, c.ui)
	s := registry.Switch{Slug: args[1], Result: fleet.Failure(args[0], err)}
	if err == nil {
		s, err = c.flip(cmd.Context(), args[0], args[1], registry.Options{
			Platform: p, DryRun: c.write.DryRun, Diff: c.write.Diff, LockTimeout: c.write.options().LockTimeout, ResetStore: c.resetStore,
		})
	}
	r := s.Result
	doc := switchDocument{
		Account: r.Account, Slug: s.Slug, Disabled: s.Disabled, RoutingReconciled: err == nil && s.RoutingErr == nil,
		Run: r.Run, Changes: r.Changes, Findings: r.Findings, Diff: r.Diff, Error: r.Error,
	}
	r.Error = "" // it is the command's own error
	c.ui.LogResult(cmd.Name(), r, c.write.Preview(), false)
	if err == nil && s.RoutingErr != nil {
		doc.RoutingError = s.RoutingErr.Error()
		c.ui.Log("[admin/agents]", "op", "agents-md-reconcile", "accountId", view.ID8(r.Account), "slug", s.Slug, "outcome", "failed", "reason", doc.RoutingError)
	}
	c.ui.FlushLog()
	switch {
	case c.ui.JSON:
		c.ui.PrintJSON(doc)
	case c.write.Diff:
		c.ui.PrintDiff(r.Diff)
	case err == nil:
		c.ui.Printf("%s\n", c.sentence(cmd.Name()+"d", doc))
	}
	return err
}

func (c *switchCommand) sentence(state string, doc switchDocument) string {
	switch {
	case len(doc.Changes) == 0:
		state = "was already " + state
	case c.write.DryRun:
		state = "would be " + state
	default:
		state = "is " + state
	}
	line := text.Printable(doc.Slug) + " " + state + " in " + text.Printable(doc.Account)
	if !doc.RoutingReconciled {
		line += ", but its routing line is not reconciled; put right what the log names, and run again"
	}
	return line
}
