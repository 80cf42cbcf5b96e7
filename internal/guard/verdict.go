package guard

import "github.com/sitedesk/sitedesk-account/internal/format/text"

// Reason says which rule blocks a write. Log readers match these words.
type Reason string

// The reasons.
const (
	TopLevel         Reason = "top-level"
	AccountMachinery Reason = "account-machinery"
	DeclaredFile     Reason = "declared-file"
	OverDeep         Reason = "over-deep"
	BadName          Reason = "bad-name"
	OtherAccount     Reason = "other-account"
	HomeRoot         Reason = "home-root"
	BadInput         Reason = "bad-input"
)

// Verdict is the answer for one path.
type Verdict struct {
	Path   string // from the account or the agent's home; absolute outside both
	Reason Reason // empty when the write is allowed
	Rule   string // why, as a clause
	Cure   string // what to do instead, as a sentence
	Schema string // the SCHEMA.md that decided, if one did
	Line   int    // the rule's line there, if it has one
	via    string // the path as written, when a link led from there to the block
}

// Blocked reports whether the write must not happen.
func (v Verdict) Blocked() bool { return v.Reason != "" }

// Why is Rule, with the link that led there.
func (v Verdict) Why() string {
	if v.via != "" {
		return v.via + " leads to " + v.Path + " through a link, and " + v.Rule
	}
	return v.Rule
}

// Message is the two lines that a blocked agent is shown.
func (v Verdict) Message() string {
	return "[fs-guard] blocked path=" + text.Printable(v.Path) + " reason=" + string(v.Reason) +
		"\nBlocked: " + text.Printable(v.Why()+". "+v.Cure) + "\n"
}

// Failure is the verdict when the guard cannot tell: the write does not happen.
func Failure(err error) Verdict {
	return Verdict{
		Path: "-", Reason: BadInput, Rule: "the write guard cannot check this call: " + err.Error(),
		Cure: "Correct the call if the fault is in it; otherwise tell the operator.",
	}
}
