package view

import (
	"fmt"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/provision"
)

// Upgraded is Account for provision and upgrade, with a line that the platform's log readers match.
func (r *Run) Upgraded(result plan.Result) {
	if result.Routing != nil && result.Routing.StoreUnreadable {
		r.ui.Log("specialists agents-disabled-store-unreadable — withholding nothing")
	}
	r.Account(result)
}

// rollbackHalf is the document of the rollback that followed a stopped rollout.
type rollbackHalf struct {
	Run      string        `json:"run"`
	Accounts []plan.Result `json:"accounts"`
	Summary  plan.Summary  `json:"summary"`
}

// RolledBack is Upgraded for the second half of an upgrade that takes its rollout back.
func (r *Run) RolledBack(result plan.Result) {
	r.ui.LogResult("rollback", result, false, r.Quiet)
	r.ui.FlushLog()
	if r.ui.JSON {
		r.rolledBack = append(r.rolledBack, result)
	}
}

// CloseUpgrade is Close, and then says what changed, where the rollout stands, and what needs a decision.
func (r *Run) CloseUpgrade(root string, done provision.Upgraded, err error) error {
	back := done.RolledBack
	if back != nil {
		r.list.Also("rollback", rollbackHalf{back.Run, append([]plan.Result{}, r.rolledBack...), back.Summary})
	}
	err = r.Close(done.Summary, err)
	r.sayChanges(done)
	if back != nil {
		r.Findings = nil // They were counted in the first half's summary.
		r.Say("The rollout of release %s is stopped, and is rolled back:", rolloutName(done.Rollout))
		r.Say("%s", r.summary(back.Summary))
		r.sayRollback(root, *back)
		return err
	}
	r.sayPrivate(done)
	r.sayOf(done.Conflicts, "Conflicts", "The operator's text stayed: edit the lines that the log names, or run again "+
		"with --base, --overwrite or --keep-edits. conflicts shows them, and resolve settles one file.")
	r.sayDropped(done, "Dropped %s", "Keep them, or run again with --prune.")
	r.sayOf(done.Stale, "Templates not refreshed", "Run again with --platform.")
	if done.Rollout != nil {
		r.sayRollout(root, done)
	}
	if done.Rollout == nil || !done.Rollout.Overruled {
		r.sayUndo(root, done)
	}
	return err
}

func (r *Run) sayRollout(root string, done provision.Upgraded) {
	o, name := done.Rollout, rolloutName(done.Rollout)
	rollback := shellWord(done.Program) + " rollback " + shellWord(root)
	switch {
	case r.write.Preview() && done.Changed > 0:
		r.sayBesideDiff("This is release %s. To roll out only what was previewed, give --expect %s.", name, o.Release)
	case r.write.Preview():
	case o.Overruled:
		r.Say("The rollout of release %s is stopped by a rollback, which says where the accounts end.", name)
	case o.Stopped:
		r.Say("The rollout of release %s is stopped.", name)
		r.sayGroups(o)
		r.Say("To go on: mend what failed, or hold that account, and make the same call again.")
		if o.Established {
			r.Say("The whole root was on this release before, so it stays current, and nothing is rolled back.")
		} else {
			r.Say("To go back: %s", rollback)
		}
	case o.Open:
		r.Say("The rollout of release %s is open, so the periodic job keeps each account on its own release.", name)
		r.sayGroups(o)
		r.Say("To go on: upgrade the other accounts. To go back: %s", rollback)
	case done.Wrote && len(o.Releases) == 0:
		r.Say("Every account is on release %s.", name)
	case done.Wrote:
		r.sayGroups(o)
	}
	if o.GuardReplaced {
		r.Say("The rollout is over, so the root's copy of the guard is now this program.")
	}
}

// CloseRollback is CloseUpgrade for a rollback.
func (r *Run) CloseRollback(root string, done provision.Upgraded, err error) error {
	err = r.Close(done.Summary, err)
	if done.Accounts > 0 {
		r.sayRollback(root, done)
	}
	return err
}

func (r *Run) sayRollback(root string, done provision.Upgraded) {
	r.sayChanges(done)
	r.sayTakenBack(done)
	r.sayOf(done.Conflicts, "Conflicts", "The operator's text stayed. conflicts shows them, and resolve settles one file.")
	r.sayDropped(done, "The earlier release lacks some %s", "They stay; the log says why.")
	r.sayOf(done.Stranded, "Nothing to go back to", "They stay on the release; the log gives the way for each, such as undo.")
	if o := done.Rollout; o != nil && !r.write.Preview() && (done.Wrote || !r.Quiet) {
		r.Say("Release %s is withdrawn.", rolloutName(o))
		r.sayGroups(o)
	}
	r.sayUndo(root, done)
}

func (r *Run) sayGroups(o *plan.Rollout) {
	for _, g := range o.Releases {
		on := "On"
		if g.Held {
			on = "Held on"
		}
		r.Say("%s %s: %s.", on, releaseName(g.Release, g.Version), sampleOf(g.Accounts))
	}
}

func (r *Run) sayChanges(done provision.Upgraded) {
	var changed []string
	for _, part := range provision.UpgradeParts() {
		if n := done.Parts[part]; n > 0 {
			changed = append(changed, fmt.Sprintf("%s in %d", part, n))
		}
	}
	if len(changed) > 0 {
		r.Say("Changes: %s.", strings.Join(changed, ", "))
	}
}

// sayDropped has a line for each kind of file, whose name fills in what.
func (r *Run) sayDropped(done provision.Upgraded, what, cure string) {
	for _, kind := range provision.UpgradeParts() {
		if accounts := done.Dropped[kind]; accounts != nil {
			r.sayOf(*accounts, fmt.Sprintf(what, kind), cure)
		}
	}
}

func (r *Run) sayUndo(root string, done provision.Upgraded) {
	if done.Wrote {
		r.Say("To take this run back: %s", undoCall(done.Program, root, done.Run))
	}
}

func (r *Run) sayOf(accounts plan.Sample, what, cure string) {
	if accounts.Count > 0 {
		r.Say("%s in %s. %s", what, sample(accounts), cure)
	}
}
