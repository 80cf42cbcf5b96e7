package view

import (
	"fmt"

	"github.com/sitedesk/sitedesk-account/internal/customers"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/provision"
)

// CloseList is Close for a list of customers, and says what the list left out.
func (r *Run) CloseList(root string, done provision.ListSummary, err error) error {
	for _, heading := range done.UnusedColumns {
		meant := ""
		if near := customers.NearColumn(heading); near != "" {
			meant = fmt.Sprintf("; the nearest known one is %q", near)
		}
		r.ui.Hint("warning: nothing reads the list's column %q%s", heading, meant)
	}
	if done.Accounts == 0 && err == nil {
		r.ui.Hint("warning: the list has no customers")
	}
	err = r.closeWith(done.Summary, done, err)
	say := r.sayBesideDiff
	if done.Created > 0 && r.write.Preview() {
		say("To be created: %s.", text.Count(done.Created, "account"))
	} else if done.Created > 0 {
		say("Created: %s.", text.Count(done.Created, "account"))
	}
	if len(done.Unlisted) > 0 {
		say("Not in the list, and left as they are: %s.", sampleOf(done.Unlisted))
	}
	if done.Changed > done.Created && !r.write.Preview() {
		say("To take back the changes to existing accounts: %s", undoCall(Program, root, done.Run))
	}
	return err
}
