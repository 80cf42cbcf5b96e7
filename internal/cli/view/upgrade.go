package view

import (
	"fmt"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/ops"
	"github.com/sitedesk/sitedesk-account/internal/plan"
)

// Upgraded is Account for provision and upgrade, with a line that the platform's log readers match.
func (r *Run) Upgraded(result plan.Result) {
	if result.Routing != nil && result.Routing.StoreUnreadable {
		r.ui.Log("specialists agents-disabled-store-unreadable — withholding nothing")
	}
	r.Account(result)
}

// CloseUpgrade is Close, and then says what changed and what needs a decision.
func (r *Run) CloseUpgrade(root string, done ops.Upgraded, err error) error {
	err = r.Close(done.Summary, err)
	var changed []string
	for _, part := range ops.UpgradeParts {
		if n := done.Parts[part]; n > 0 {
			changed = append(changed, fmt.Sprintf("%s in %d", part, n))
		}
	}
	if len(changed) > 0 {
		r.Say("Changes: %s.", strings.Join(changed, ", "))
	}
	r.sayOf(done.Conflicts, "Conflicts", "The operator's text stayed: edit the lines that the log names, or run again with --base, --overwrite or --keep-edits.")
	r.sayOf(done.Dropped, "Dropped specialists", "Keep them, or run again with --prune.")
	r.sayOf(done.Stale, "Templates not refreshed", "Run again with --platform.")
	if done.Undo != "" {
		r.Say("To take this run back: %s undo --all %s --run %s", shellWord(done.Undo), shellWord(root), done.Run)
	}
	return err
}

func (r *Run) sayOf(accounts ops.Sample, what, cure string) {
	if accounts.Count > 0 {
		r.Say("%s in %s. %s", what, sample(accounts), cure)
	}
}

// sample is such as "5 accounts (a, b, c, ...)".
func sample(s ops.Sample) string {
	names := text.Printable(strings.Join(s.First, ", "))
	if s.Count > len(s.First) {
		names += ", ..."
	}
	return text.Count(s.Count, "account") + " (" + names + ")"
}

func shellWord(s string) string { return text.Printable(text.ShellQuote(s)) }
