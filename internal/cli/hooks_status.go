package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/sitedesk/sitedesk-account/internal/cli/view"
	"github.com/sitedesk/sitedesk-account/internal/fleet"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/planner/hooks"
)

type hooksStatus struct {
	hookFlags
}

// hookRow has no account for hooks in the user's own settings.
type hookRow struct {
	Account string `json:"account,omitempty"`
	hooks.Row
}

func newHooksStatus(ui *view.Console) *cobra.Command {
	var c hooksStatus
	cmd := &cobra.Command{
		Use:   "status DIR | --all ROOT | --home",
		Short: "Say whether each harness would run the guard",
		Long: `Gives a row for each harness and capability: enforced, legacy, not installed,
awaiting trust, or absent, with what is wrong and the cure. It writes nothing.

Run it as the user who runs the agents: Codex, OpenCode and pi keep their hooks
in that user's settings.`,
		Example: "  sitedesk-account hooks status /srv/accounts/acme",
		RunE:    func(cmd *cobra.Command, args []string) error { return c.run(cmd.Context(), ui, args) },
	}
	c.register(cmd, "all")
	jsonFlag(readOnly(cmd))
	return cmd
}

func (c *hooksStatus) run(ctx context.Context, ui *view.Console, args []string) error {
	inAccounts, forUser, err := c.choose(args, hooks.All()...)
	if err != nil {
		return err
	}
	var rows []hookRow
	add := func(account string, found []hooks.Row) {
		for _, row := range found {
			rows = append(rows, hookRow{account, row})
		}
	}
	if !c.home {
		targets, listErr := c.targets(args)
		if listErr != nil {
			return listErr
		}
		var failures []error
		_, err = fleet.Run(ctx, targets, fleet.Options{DryRun: true, Jobs: c.Jobs}, hooks.Status, func(r plan.Result, found []hooks.Row) {
			if r.Err != nil {
				failures = append(failures, r.Err)
			} else if inAccounts {
				add(r.Account, found)
			}
		})
		if err = errors.Join(err, text.Join(failures)); err != nil && rows == nil {
			return err
		}
	}
	for _, h := range forUser {
		add("", h.UserStatus())
	}
	c.print(ui, rows, err)
	return err
}

func (c *hooksStatus) print(ui *view.Console, rows []hookRow, err error) {
	if ui.JSON {
		document := struct {
			Hooks []hookRow `json:"hooks"`
			Error string    `json:"error,omitempty"`
		}{Hooks: rows}
		if err != nil {
			document.Error = err.Error()
		}
		ui.PrintJSON(document)
		return
	}
	first := 1 // the column of accounts is for a root
	if c.All {
		first = 0
	}
	var cells [][]string
	for _, r := range rows {
		shade := view.Warning
		if r.State == hooks.Enforced {
			shade = view.Good
		}
		if r.Account == "" {
			r.Account = "(user)"
		}
		cells = append(cells, []string{
			text.Printable(r.Account), string(r.Harness), string(r.Capability), ui.Out.Paint(shade, string(r.State)), text.Printable(r.Detail),
		}[first:])
	}
	ui.Table([]string{"ACCOUNT", "HARNESS", "CAPABILITY", "STATE", "DETAIL"}[first:], cells)
}
