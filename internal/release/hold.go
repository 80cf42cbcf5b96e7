package release

import (
	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/state"
)

// holdFile exists while upgrade and rollback are to leave the account alone.
const holdFile = layout.StateDir + "/hold.json"

// IsHeld takes an account for held if that cannot be seen.
func IsHeld(d *plan.Draft) bool {
	_, exists, _ := d.Type(holdFile)
	return exists
}

// SkipHeld skips an account that is held.
func SkipHeld(d *plan.Draft) { d.Skip("it is held; unhold ends that") }

// Hold plans the start or the end of a hold.
func Hold(d *plan.Draft, held bool) error {
	if held {
		return state.Write(d, holdFile, state.Current(), "hold", plan.Main)
	}
	return d.Remove(holdFile, "hold", plan.Main)
}
