package reconcile

import "github.com/sitedesk/sitedesk-account/internal/plan"

type (
	// Result is what a run did to one account, or in a dry run would do.
	Result = plan.Result
	// Summary counts the accounts of a run by outcome.
	Summary = plan.Summary
	// Outcome is how a run ended for one account.
	Outcome = plan.Outcome
	// Change is one thing that a run does to an account.
	Change = plan.Change
	// Op is what a change does to its path.
	Op = plan.Op
	// Finding is something that is reported and never acted on.
	Finding = plan.Finding
	// Kind names a sort of finding. Later releases may add kinds.
	Kind = plan.Kind
	// Facts is the part of a Result that says what the account is like afterwards.
	Facts = plan.Facts
	// Routing counts an account's routing lines.
	Routing = plan.Routing
)

// The outcomes. In a dry run, Changed means that the account would change.
const (
	Unchanged = plan.Unchanged
	Changed   = plan.Changed
	Skipped   = plan.Skipped
	Failed    = plan.Failed
)
