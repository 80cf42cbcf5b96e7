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

	NotIsolated        Reason = "not-isolated"
	Suspended          Reason = "suspended"
	DisabledSpecialist Reason = "disabled-specialist"
	ToolNotGranted     Reason = "tool-not-granted"
)

// Decision is the answer for one path.
type Decision struct {
	Path   string // from the account or the agent's home; absolute outside both
	Reason Reason // empty when the write is allowed
	Rule   string // why, as a clause
	Cure   string // what to do instead, as a sentence
	Schema string // the SCHEMA.md that decided, if one did
	Line   int    // the rule's line there, if it has one
	Via    string // the path as written, when a link led from there to Path
}

// Blocked reports whether the write must not happen.
func (d Decision) Blocked() bool { return d.Reason != "" }

// Why is Rule, with the link that led there.
func (d Decision) Why() string {
	if d.Via != "" {
		return d.Via + " leads to " + d.Path + " through a link, and " + d.Rule
	}
	return d.Rule
}

// Message is the two lines that a blocked agent is shown.
func (d Decision) Message() string {
	return "[fs-guard] blocked path=" + text.Printable(d.Path) + " reason=" + string(d.Reason) +
		"\nBlocked: " + text.Printable(d.Why()+". "+d.Cure) + "\n"
}

// Failure is the decision when the guard cannot tell: the write does not happen.
func Failure(err error) Decision { return failureAt("-", err) }

func failureAt(path string, err error) Decision {
	return Decision{Path: path}.block(BadInput, 0, "the write guard cannot check this call: "+err.Error(),
		"Correct the call if the fault is in it; otherwise tell the operator.")
}

func (d Decision) allow(line int, rule string) Decision { return d.block("", line, rule, "") }

func (d Decision) block(reason Reason, line int, rule, cure string) Decision {
	d.Reason, d.Line, d.Rule, d.Cure = reason, line, rule, cure
	return d
}
