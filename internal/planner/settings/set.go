package settings

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/format/yamledit"
	"github.com/sitedesk/sitedesk-account/internal/plan"
)

// Request is one call of set.
type Request struct {
	Key, Value string
	Answer     Answer
	Now        time.Time
}

// Decision is the result of a Request. An empty text leaves its file unchanged.
type Decision struct {
	Class    Class
	Value    *yamledit.Value // as it was read; nil if the class alone refused it
	Consents string          // the new consent record, to be durable before Values is written
	Values   string          // the new settings file
	Also     []string        // keys that share the value through an anchor
	Warnings []error
}

// Plan adds the decision's writes for the settings file at a path of the draft.
// No value is planned unless its consent can be recorded first.
func (d Decision) Plan(draft *plan.Draft, values string) error {
	if d.Consents != "" {
		if err := draft.Write(plan.Put{Path: ConsentPath(values), Data: d.Consents, Why: "consent", Phase: plan.Early}); err != nil {
			return err
		}
	}
	if d.Values == "" {
		return nil
	}
	return draft.Write(plan.Put{Path: values, Data: d.Values, Why: "settings"})
}

// GuardedError refuses a change that only a person may make.
type GuardedError struct {
	Key    string // the guarded key
	Via    string // the key that was asked for, if that is another
	Reason string
}

func (e *GuardedError) Error() string {
	return text.Printable(fmt.Sprintf("%s is guarded: %s; only a person may change it, by hand or on the platform's settings page", subject(e.Key, e.Via), e.Reason))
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
		return text.Printable(fmt.Sprintf("%s needs consent, and the user declined on %s; do not ask again, and use --consent yes only if they change their mind",
			who, e.Declined.Time.Format(time.RFC3339)))
	}
	next := "repeat this command"
	if e.Via != "" {
		next = "first set " + e.Key + " itself"
	}
	return text.Printable(fmt.Sprintf("%s needs the user's consent; ask \"%s\" and %s with --consent yes or --consent no", who, e.Question, next))
}

// Unwrap gives the error its code.
func (*ConsentError) Unwrap() error { return &text.Error{Code: text.CodeNeedsConsent} }

func subject(key, via string) string {
	if via == "" {
		return key
	}
	return "setting " + via + " would also change " + key + ", which"
}

// Set decides a request. With a ConsentError, the Decision may still hold a
// record to write: that of a no.
func (f Files) Set(req Request) (Decision, error) {
	path := strings.Split(req.Key, ".")
	c, err := f.Contract.contract()
	r := c.governing(path)
	d := Decision{Class: classOf(r)}
	switch {
	case err != nil:
		return d, &GuardedError{Key: req.Key, Reason: "there is no readable contract (" + err.Error() + ")"}
	case d.Class == guarded:
		return d, &GuardedError{Key: req.Key, Reason: c.guardReason(req.Key, r)}
	case slices.Contains(path, "") || text.HasControl(req.Key):
		return d, &ValueError{fmt.Sprintf("%q is not a key; write names joined by single dots", req.Key)}
	}
	defaults, err := f.Defaults.document()
	if err != nil {
		return d, err
	}
	if d.Value, err = readValue(path, req.Value, defaults.Root); err != nil {
		return d, err
	}
	before, err := f.Values.optional().document()
	if err != nil {
		return d, err
	}
	// Classes are checked before the edit, so that a guarded key is reported even
	// if the edit fails, and again after it, since aliases may have changed too.
	want := before.Root.With(path, d.Value)
	if err := c.refuseGuarded(req.Key, c.changes(before.Root, want)); err != nil {
		return d, err
	}
	after, err := before.Rewrite(want, nil)
	if err != nil {
		return d, text.InFile(f.Values.Name, err)
	}
	changes := c.changes(before.Root, after.Root)
	if err := c.refuseGuarded(req.Key, changes); err != nil {
		return d, err
	}
	if err := f.checkConsent(&d, req, r, changes); err != nil {
		return d, err
	}
	d.Warnings = f.valueWarnings(req.Key, c, defaults.Root, after.Root)
	for _, ch := range changes {
		if !related(ch.key, req.Key) {
			d.Also = append(d.Also, ch.key)
		}
	}
	if after.Source != before.Source {
		d.Values = before.enc.Encode(after.Source)
	}
	return d, nil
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
	return "the contract has no row for it (`settings list` shows the keys)"
}

// checkConsent records the request's answer, and checks that every B key that is
// asked for or changed has a yes. An answer is about the key asked for alone.
func (f Files) checkConsent(d *Decision, req Request, r *row, changes []change) error {
	needs := slices.DeleteFunc(append([]change{{key: req.Key, row: r, to: d.Value}}, changes...), func(ch change) bool {
		return classOf(ch.row) != consent
	})
	if len(needs) == 0 {
		return nil
	}
	l, err := f.Consents.consentLog()
	if err != nil {
		return err
	}
	if last := l.latest(req.Key, r); r.class == consent && req.Answer != "" && (last == nil || last.Answer != req.Answer) {
		value, _ := d.Value.MarshalJSON() // it never fails
		if d.Consents, err = l.add(Consent{req.Key, value, req.Answer, req.Now.UTC().Truncate(time.Second)}); err != nil {
			return err
		}
	}
	for _, ch := range needs {
		if last := l.latest(ch.key, ch.row); last == nil || last.Answer == No {
			return &ConsentError{Key: ch.key, Via: via(req.Key, ch.key), Question: question(ch), Declined: last}
		}
	}
	return nil
}

func question(ch change) string {
	q := fmt.Sprintf("May I set %s to %v", ch.key, ch.to)
	if ch.row.reason != "" {
		q += " (" + strings.TrimSuffix(ch.row.reason, ".") + ")"
	}
	return q + "?"
}
