package settings

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
)

// GuardedError refuses a change that only a person may make.
type GuardedError struct {
	Key    string // the guarded key
	Via    string // the key that was asked for, if that is another
	Reason string
}

func (e *GuardedError) Error() string {
	const cure = "only a person may change it, by hand or on the platform's settings page"
	return text.Printable(fmt.Sprintf("%s is guarded: %s; %s", subject(e.Key, e.Via), e.Reason, cure))
}

// Unwrap gives the error its code.
func (*GuardedError) Unwrap() error { return &text.Error{Code: text.CodeGuarded} }

// ConsentError refuses a change that the user has not agreed to.
type ConsentError struct {
	Key      string // the key that needs consent
	Via      string // the key that was asked for, if that is another
	Question string
	Declined *Consent // the user's no, if there is one
}

func (e *ConsentError) Error() string {
	who := subject(e.Key, e.Via)
	if e.Declined != nil {
		const cure = "do not ask again, and use --consent yes only if they change their mind"
		when := e.Declined.Time.Format(time.RFC3339)
		return text.Printable(fmt.Sprintf("%s needs consent, and the user declined on %s; %s", who, when, cure))
	}
	next := "repeat this command"
	if e.Via != "" {
		next = "first set " + e.Key + " itself"
	}
	cure := fmt.Sprintf(`ask "%s" and %s with --consent yes or --consent no`, e.Question, next)
	return text.Printable(who + " needs the user's consent; " + cure)
}

// Unwrap gives the error its code.
func (*ConsentError) Unwrap() error { return &text.Error{Code: text.CodeNeedsConsent} }

func subject(key, via string) string {
	if via == "" {
		return key
	}
	return "setting " + via + " would also change " + key + ", which"
}

// refuseGuarded returns the error for the first guarded change.
func (c *contract) refuseGuarded(key string, changes []change) error {
	for _, ch := range changes {
		if classOf(ch.row) == guarded {
			return &GuardedError{Key: ch.key, Via: via(key, ch.key), Reason: c.guardReason(ch.key, ch.row)}
		}
	}
	return nil
}

func via(asked, changed string) string {
	if asked == changed {
		return ""
	}
	return asked
}

// guardReason is the reason that a key is guarded.
func (c *contract) guardReason(key string, r *row) string {
	switch {
	case r != nil && r.reason != "":
		return strings.TrimSuffix(r.reason, ".")
	case r != nil:
		return "its class is C"
	case c.below[key] != nil:
		return "it is a group with no row of its own (its keys, such as " + c.below[key].key + ", are set one by one)"
	}
	return "the contract has no row for it (" + c.keyHint(key) + ")"
}

// keyHint helps with a key that the contract does not know. One without a dot
// is compared with the last name of each key, since its group may be missing.
func (c *contract) keyHint(key string) string {
	const list = "`settings list` shows the keys"
	byName := map[string]string{}
	for _, r := range slices.Backward(c.rows) {
		byName[r.key] = r.key
		if !strings.Contains(key, ".") {
			byName[r.key[strings.LastIndexByte(r.key, '.')+1:]] = r.key
		}
	}
	if near := byName[text.Nearest(key, slices.Collect(maps.Keys(byName)))]; near != "" && near != key {
		return "the nearest key is " + text.Printable(near) + ", and " + list
	}
	return list
}

func question(ch change) string {
	q := fmt.Sprintf("May I set %s to %v", ch.key, ch.to)
	if ch.row.reason != "" {
		q += " (" + strings.TrimSuffix(ch.row.reason, ".") + ")"
	}
	return q + "?"
}
