package view

import "github.com/sitedesk/sitedesk-account/provision"

// sayPrivate says which accounts an upgrade makes private, and what their agents must then do.
func (r *Run) sayPrivate(done provision.Upgraded) {
	say, verb := r.sayBesideDiff, "Made private"
	if r.write.Preview() {
		verb = "To be made private"
	}
	if done.MadePrivate.Count > 0 {
		say("%s: %s.", verb, sample(done.MadePrivate))
	}
	if done.NeedRun.Count > 0 {
		say("The agents of %s must now start through run: %s run --account DIR -- COMMAND",
			sample(done.NeedRun), shellWord(done.Program))
	}
}

// sayTakenBack says where a rollback takes the private defaults back.
func (r *Run) sayTakenBack(done provision.Upgraded) {
	if done.TakenBack.Count > 0 {
		r.Say("No longer private: %s.", sample(done.TakenBack))
	}
	if done.Rollout == nil && done.Failed == 0 && (done.Wrote || !r.Quiet) {
		r.Say("The last upgrade only made accounts private, so no release is withdrawn. To withdraw one, give --from.")
	}
}
