package settings

import (
	"errors"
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

// Decision is what to write for a request.
type Decision struct {
	Subject  string // the key or keys, for the history
	Class    Class
	Value    *yamledit.Value // as it was read, or for Unset the default; nil if the class alone refused it
	Consents *string         // the new consent record, if it changes
	Values   *string         // the new settings file, if it changes
	Also     []string        // keys that share the value through an anchor
	Warnings []error
}

// Plan adds the decision's writes for the settings file at a path of the draft.
// No value is planned unless its consent can be recorded first.
func (d Decision) Plan(draft *plan.Draft, values string) error {
	draft.Subject = d.Subject
	if d.Consents != nil {
		record := plan.Put{Path: consentPath(values), Data: *d.Consents, Why: "consent", Phase: plan.Early}
		if err := draft.Write(record); err != nil {
			return err
		}
	}
	if d.Values == nil {
		return nil
	}
	return draft.Write(plan.Put{Path: values, Data: *d.Values, Why: "settings"})
}

// Set decides a request. With an error, the Decision may still have something
// to write: a no, and the return to the default that goes with it.
func (f Files) Set(req Request) (Decision, error) {
	e, err := f.edit(req.Key)
	if err == nil {
		e.Value, err = readValue(e.path, req.Value, e.defaults)
	}
	if err == nil {
		e.before, err = f.Values.optional().document()
	}
	if err == nil {
		err = e.set(req)
	}
	return e.Decision, err
}

// Unset returns a key to its default, which needs no consent.
func (f Files) Unset(key string) (Decision, error) {
	e, err := f.edit(key)
	if err == nil {
		e.Value = e.defaults.Get(e.path...)
		e.before, err = f.Values.optional().document()
	}
	if err == nil {
		err = e.reset([][]string{e.path})
	}
	return e.Decision, err
}

// edit is the change of one key that is not guarded.
type edit struct {
	Decision
	files    Files
	key      string
	path     []string
	row      *row
	contract *contract
	defaults *yamledit.Value
	before   document
	answers  *consentLog // nil until an answer is needed, so that a damaged record stops nothing else
}

func (f Files) edit(key string) (*edit, error) {
	c, err := f.Contract.contract()
	e := &edit{files: f, key: key, path: strings.Split(key, "."), contract: c}
	e.Subject, e.row = key, c.governing(e.path)
	e.Class = classOf(e.row)
	switch {
	case err != nil:
		return e, &GuardedError{Key: key, Reason: "there is no readable contract (" + err.Error() + ")"}
	case e.Class == guarded:
		return e, &GuardedError{Key: key, Reason: c.guardReason(key, e.row)}
	case slices.Contains(e.path, "") || text.HasControl(key):
		return e, &ValueError{fmt.Sprintf("%q is not a key; write names joined by single dots", key)}
	}
	defaults, err := f.Defaults.document()
	if err != nil {
		return e, err
	}
	e.defaults = defaults.Root
	return e, nil
}

func (e *edit) set(req Request) error {
	asked := change{key: e.key, path: e.path, row: e.row, to: e.Value}
	if e.Class == consent && req.Answer == No {
		return e.withdraw(req, asked)
	}
	after, changes, err := e.rewrite(e.before.Root.With(e.path, e.Value))
	if err == nil && e.Class == consent && req.Answer == Yes {
		err = e.record(req)
	}
	if err == nil {
		err = e.checkConsent(asked)
	}
	if err == nil {
		err = e.accept(after, changes)
	}
	return err
}

// withdraw records a no, and returns to their defaults the values that the
// answer covers. A key below with a row of its own has its own answer.
func (e *edit) withdraw(req Request, asked change) error {
	if err := e.record(req); err != nil {
		return err
	}
	var covered [][]string
	leaves(e.before.Root, nil, func(path []string, f yamledit.Field) {
		if related(join(path), e.key) && e.contract.governing(path) == e.row && !isDefault(f.Value, e.defaults.Get(path...)) {
			covered = append(covered, path)
		}
	})
	if err := e.reset(covered); err != nil {
		return err
	}
	return e.checkConsent(asked)
}

// reset deletes keys, and the maps that this leaves empty. Where an anchor or
// a merge key stands in the way, it writes null, which also means the default.
func (e *edit) reset(paths [][]string) error {
	deleted, nulled := e.before.Root, e.before.Root
	for _, path := range paths {
		if deleted.Get(path...) == nil {
			continue
		}
		deleted, nulled = deleted.With(path, nil), nulled.With(path, &yamledit.Value{})
		for parent := path[:len(path)-1]; len(parent) > 0 && !isBranch(deleted.Get(parent...)); parent = parent[:len(parent)-1] {
			deleted = deleted.With(parent, nil)
		}
	}
	after, changes, err := e.rewrite(deleted)
	if err != nil && !errors.As(err, new(*GuardedError)) {
		after, changes, err = e.rewrite(nulled)
	}
	if err != nil {
		return err
	}
	return e.accept(after, changes)
}

// rewrite checks the classes before the edit, so that a guarded key is reported
// even if the edit fails, and again after it, since aliases may have changed too.
func (e *edit) rewrite(want *yamledit.Value) (*yamledit.Doc, []change, error) {
	if err := e.contract.refuseGuarded(e.key, e.contract.changes(e.before.Root, want)); err != nil {
		return nil, nil, err
	}
	after, err := e.before.Rewrite(want, nil)
	if err != nil {
		return nil, nil, text.InFile(e.files.Values.Name, err)
	}
	changes := e.contract.changes(e.before.Root, after.Root)
	return after, changes, e.contract.refuseGuarded(e.key, changes)
}

// accept puts the new file in the decision, if every change has the consent that it needs.
func (e *edit) accept(after *yamledit.Doc, changes []change) error {
	if err := e.checkConsent(changes...); err != nil {
		return err
	}
	e.Warnings = e.files.valueWarnings(e.key, e.contract, e.defaults, after.Root)
	for _, ch := range changes {
		if !related(ch.key, e.key) {
			e.Also = append(e.Also, ch.key)
		}
	}
	if after.Source != e.before.Source {
		e.Values = new(e.before.enc.Encode(after.Source))
	}
	return nil
}

func (e *edit) readAnswers() error {
	if e.answers != nil {
		return nil
	}
	answers, err := e.files.Consents.consentLog()
	e.answers = &answers
	return err
}

// record notes the request's answer, unless it repeats the last one. An answer
// is about the key that was asked for alone.
func (e *edit) record(req Request) error {
	if err := e.readAnswers(); err != nil {
		return err
	}
	if last := e.answers.latest(e.key, e.row); last != nil && last.Answer == req.Answer {
		return nil
	}
	value, _ := e.Value.MarshalJSON() // it never fails
	file, err := e.answers.add(Consent{e.key, value, req.Answer, req.Now.UTC().Truncate(time.Second)})
	if err == nil {
		e.Consents = &file
	}
	return err
}

// checkConsent requires a yes for each change of a consent key, except one that switches it off.
func (e *edit) checkConsent(changes ...change) error {
	for _, ch := range changes {
		if classOf(ch.row) != consent || switchesOff(ch.to, e.defaults.Get(ch.path...)) {
			continue
		}
		if err := e.readAnswers(); err != nil {
			return err
		}
		if last := e.answers.latest(ch.key, ch.row); last == nil || last.Answer == No {
			return &ConsentError{Key: ch.key, Via: via(e.key, ch.key), Question: question(ch), Declined: last}
		}
	}
	return nil
}

// switchesOff reports whether v is the default, or is off where the default is
// on. Such a default is a lint defect, and must not keep a user from saying no.
func switchesOff(v, def *yamledit.Value) bool {
	return isDefault(v, def) || def != nil && !isBranch(def) && !def.IsZero() && v.IsZero()
}

// isDefault reports whether a value in the settings file leaves def in force.
func isDefault(v, def *yamledit.Value) bool {
	switch {
	case v == nil || v.Kind == yamledit.Null && v.Tag == "":
		return true
	case isBranch(def) && isHollow(v):
		return !slices.ContainsFunc(v.Fields, func(f yamledit.Field) bool { return !isDefault(f.Value, def.Get(f.Key)) })
	}
	return yamledit.Equal(v, def)
}
