package plan

import "github.com/sitedesk/sitedesk-account/internal/format/text"

// Outcome is how a run ended for one account.
type Outcome string

// The outcomes. In a dry run, Changed means that the account would change.
const (
	Unchanged Outcome = "unchanged"
	Changed   Outcome = "changed"
	Skipped   Outcome = "skipped"
	Failed    Outcome = "failed"
)

// Routing counts an account's routing lines after a run.
type Routing struct {
	Specialists     int      `json:"specialists"` // live and not withheld: Appended + Existing
	Appended        int      `json:"appended"`
	Existing        int      `json:"existing"`
	Kept            int      `json:"kept"`     // lines in the file
	Withheld        []string `json:"withheld"` // the disabled store's names, sorted
	StoreUnreadable bool     `json:"storeUnreadable,omitempty"`
}

// Facts is what a run learned about an account besides changes and findings.
type Facts struct {
	Routing   *Routing `json:"routing,omitempty"`   // nil if the lines were not reconciled
	Fenced    bool     `json:"fenced,omitempty"`    // its deny fence has rows
	Guarded   bool     `json:"guarded,omitempty"`   // this tool's hooks are registered
	Suspended bool     `json:"suspended,omitempty"` // no agent may work in it
	Defaults  Defaults `json:"defaults,omitempty"`  // if the run made the account private, or took that back
	Release   string   `json:"release,omitempty"`   // the one that its text is on, if that is recorded

	Created bool `json:"created,omitempty"` // the run made the account

	NotRefreshed bool `json:"-"` // an upgrade had no platform for it
	Stranded     bool `json:"-"` // a rollback had nothing to take it back to
}

// Result is what a run did to one account, or in a dry run would do.
type Result struct {
	Account  string         `json:"account"` // the directory's name
	Outcome  Outcome        `json:"outcome"`
	Changes  []Change       `json:"changes"`
	Findings []Finding      `json:"findings"`
	Error    string         `json:"error,omitempty"` // Err as text
	Code     text.ErrorCode `json:"code,omitempty"`  // the kind of the error, for programs
	Note     string         `json:"note,omitempty"`  // why it was skipped, wholly or in part
	Diff     string         `json:"diff,omitempty"`
	Facts

	Dir string `json:"-"` // absolute, with links as they were given
	Run string `json:"-"` // the id that history and undo know the run by
	Err error  `json:"-"` // not nil exactly when Outcome is Failed
}

// Summary counts the accounts of a run by outcome.
type Summary struct {
	Run       string `json:"-"`
	Accounts  int    `json:"accounts"`
	Changed   int    `json:"changed"`
	Unchanged int    `json:"unchanged"`
	Skipped   int    `json:"skipped"`
	Failed    int    `json:"failed"`

	Rollout *Rollout `json:"rollout,omitempty"` // after an upgrade or a rollback, or while a rollout is open
	// Rollback is the second half of an upgrade that took its stopped rollout back.
	Rollback *Summary `json:"-"`
}

// Count adds an account to a summary. Without an outcome it was none, and Count
// reports false. As a method it would be public, through reconcile's alias.
func Count(s *Summary, o Outcome) bool {
	switch o {
	case Changed:
		s.Changed++
	case Unchanged:
		s.Unchanged++
	case Skipped:
		s.Skipped++
	case Failed:
		s.Failed++
	default:
		return false
	}
	s.Accounts++
	return true
}
