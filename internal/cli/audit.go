package cli

import (
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/sitedesk/sitedesk-account/internal/cli/view"
	"github.com/sitedesk/sitedesk-account/internal/history"
)

type auditCommand struct {
	ui      *view.Console
	walk    walkFlags
	filter  history.AuditFilter
	since   string
	summary bool
}

func newAudit(ui *view.Console) *cobra.Command {
	c := &auditCommand{ui: ui}
	cmd := &cobra.Command{
		Use:     "audit {DIR | --all ROOT}",
		GroupID: groupAccounts,
		Short:   "Show who changed an account, and what the guard stopped",
		Long: `Lists the events of the audit trail, oldest first: each change with who made it
and why, and each call that the guard blocked, with the path and the reason.

--summary counts the guard's events by reason and path instead, which shows a
rule that is in the agents' way.`,
		Example: `  sitedesk-account audit /srv/accounts/acme --kind blocked --since 24h
  sitedesk-account audit --all /srv/accounts --summary --since 7d`,
		ValidArgsFunction: completeDirs,
		RunE:              c.run,
	}
	c.walk.register(cmd)
	jsonFlag(cmd)
	cmd.Flags().StringVar(&c.since, "since", "",
		"only events since `TIME`: an age such as 90m, 24h or 7d, a date in UTC, or an RFC 3339 time")
	cmd.Flags().StringSliceVar(&c.filter.Kinds, "kind", nil,
		"only events of this `KIND`: change, blocked, stray, denied or error; may be repeated")
	cmd.Flags().StringSliceVar(&c.filter.Reasons, "reason", nil,
		"only the guard's events with this `REASON`, such as top-level; may be repeated")
	cmd.Flags().BoolVar(&c.summary, "summary", false, "count the guard's events by reason and path")
	return readOnly(cmd)
}

func (c *auditCommand) run(cmd *cobra.Command, args []string) (err error) {
	if err := c.walk.check(args, false); err != nil {
		return err
	}
	if err := c.filter.Check(); err != nil {
		return usagef("%w", err)
	}
	if cmd.Flags().Changed("since") {
		if c.filter.Since, err = parseSince(c.since, time.Now()); err != nil {
			return err
		}
	}
	if c.walk.All {
		c.walk.Progress = c.ui.Progress("audit")
	}
	if c.summary {
		summary, err := history.SummarizeAudit(cmd.Context(), c.walk.Walk, c.filter)
		c.ui.AuditSummary(summary)
		return err
	}
	list := c.ui.AuditList(c.walk.All)
	gaps, err := history.Audit(cmd.Context(), c.walk.Walk, c.filter, list.Add)
	list.End(gaps)
	return err
}

func parseSince(given string, now time.Time) (time.Time, error) {
	if age, err := time.ParseDuration(given); err == nil && age >= 0 {
		return now.Add(-age), nil
	}
	if digits, ok := strings.CutSuffix(given, "d"); ok {
		if days, err := strconv.ParseUint(digits, 10, 16); err == nil {
			return now.AddDate(0, 0, -int(days)), nil
		}
	}
	for _, layout := range []string{time.RFC3339, time.DateOnly} {
		if at, err := time.Parse(layout, given); err == nil {
			return at, nil
		}
	}
	const forms = "an age such as 24h or 7d, a date such as 2026-01-31, or a time such as 2026-01-31T09:00:00Z"
	return time.Time{}, usagef("--since takes %s; got %q", forms, given)
}
