package settings

import (
	"cmp"
	"context"
	"errors"
	"io"
	"path/filepath"
	"time"

	"github.com/sitedesk/sitedesk-account/internal/account"
	"github.com/sitedesk/sitedesk-account/internal/fleet"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/format/yamledit"
	"github.com/sitedesk/sitedesk-account/internal/guard"
	"github.com/sitedesk/sitedesk-account/internal/guard/effect"
	"github.com/sitedesk/sitedesk-account/internal/plan"
)

// Outcome is how a change of settings ended.
type Outcome string

// The outcomes. In a preview, SettingChanged means that the file would change.
const (
	SettingChanged      Outcome = "changed"
	SettingUnchanged    Outcome = "unchanged"
	SettingFailed       Outcome = "failed"
	SettingGuarded      Outcome = "guarded"
	SettingNeedsConsent Outcome = "needs-consent"
	SettingDeclined     Outcome = "declined"
)

// Change is the result of setting or unsetting one key.
type Change struct {
	Run      string          `json:"run"`
	Key      string          `json:"key"`
	Class    Class           `json:"class,omitempty"`
	Value    *yamledit.Value `json:"value,omitempty"`
	Outcome  Outcome         `json:"outcome"`
	Changes  []plan.Change   `json:"changes"`
	Also     []string        `json:"also,omitempty"` // keys that changed too, through a YAML anchor
	Diff     string          `json:"diff,omitempty"`
	Findings []plan.Finding  `json:"findings,omitempty"`

	RefusedKey string         `json:"refusedKey,omitempty"` // the key that is guarded or needs consent
	Reason     string         `json:"reason,omitempty"`     // why it is guarded
	Question   string         `json:"question,omitempty"`   // what to ask the user
	Error      string         `json:"error,omitempty"`
	Code       text.ErrorCode `json:"code,omitempty"`

	ValueChanged bool        `json:"-"` // and not just the consent record
	Result       plan.Result `json:"-"`
	Warnings     []error     `json:"-"`
}

// Set changes one key, if its class allows. consent is the user's
// answer: "yes", "no" or "". A refusal is an error, and is described in the result.
func Set(ctx context.Context, paths Paths, write fleet.Write, key, value, consent string) (Change, error) {
	req := Request{Key: key, Value: value, Answer: Answer(consent), Now: time.Now()}
	return changeSetting(ctx, paths, write.As("settings set"), key,
		func(f Files) (Decision, error) { return f.Set(req) })
}

// Unset returns one key to its default, and reports as Set does.
func Unset(ctx context.Context, paths Paths, write fleet.Write, key string) (Change, error) {
	return changeSetting(ctx, paths, write.As("settings unset"), key,
		func(f Files) (Decision, error) { return f.Unset(key) })
}

func changeSetting(ctx context.Context, paths Paths, opts fleet.Options, key string, decide decider) (Change, error) {
	done, err := writeSettings(ctx, paths, opts, decide)
	c := Change{
		Run: done.Run, Key: key, Class: done.Class, Value: done.Value, Outcome: done.outcome(err),
		Changes: append([]plan.Change{}, done.Changes...), Also: done.Also, Diff: done.Diff, Findings: done.Findings,
		ValueChanged: done.Values != nil && done.Err == nil, Result: done.Result, Warnings: done.Warnings,
	}
	if err != nil {
		c.Error, c.Code = err.Error(), text.CodeOf(err)
	}
	if guarded, ok := errors.AsType[*GuardedError](err); ok {
		c.RefusedKey, c.Reason = guarded.Key, guarded.Reason
	} else if ask, ok := errors.AsType[*ConsentError](err); ok {
		c.Outcome, c.RefusedKey = SettingDeclined, ask.Key
		if ask.Declined == nil {
			c.Outcome, c.Question = SettingNeedsConsent, ask.Question
		}
	}
	return c, err
}

// Applied is the result of replacing a settings file.
type Applied struct {
	Run      string         `json:"run"`
	Outcome  Outcome        `json:"outcome"`
	Keys     []string       `json:"keys"`    // the settings whose values differ, sorted
	Guarded  []string       `json:"guarded"` // those of them that are guarded and were not confirmed
	Changes  []plan.Change  `json:"changes"`
	Diff     string         `json:"diff,omitempty"`
	Findings []plan.Finding `json:"findings,omitempty"`
	Error    string         `json:"error,omitempty"`
	Code     text.ErrorCode `json:"code,omitempty"`

	Result   plan.Result `json:"-"`
	Warnings []error     `json:"-"`
}

// Apply replaces the settings file by another, or for "-" by stdin.
// It writes nothing unless every guarded key that changes is in confirmed.
func Apply(
	ctx context.Context,
	paths Paths,
	write fleet.Write,
	file string,
	stdin io.Reader,
	confirmed []string,
) (Applied, error) {
	proposed := readFileOrStdin(file, stdin)
	var r Replacement
	done, err := writeSettings(ctx, paths, write.As("settings apply"), func(f Files) (_ Decision, err error) {
		r, err = f.Apply(proposed, confirmed)
		return r.Decision, err
	})
	a := Applied{
		Run:      done.Run,
		Outcome:  done.outcome(err),
		Keys:     append([]string{}, r.Keys...),
		Guarded:  append([]string{}, r.Unconfirmed...),
		Changes:  append([]plan.Change{}, done.Changes...),
		Diff:     done.Diff,
		Findings: done.Findings,
		Result:   done.Result,
		Warnings: done.Warnings,
	}
	if err != nil {
		a.Error, a.Code = err.Error(), text.CodeOf(err)
	}
	return a, err
}

type decider func(Files) (Decision, error)

// pendingWrite is a decision and the result of writing it.
type pendingWrite struct {
	plan.Result
	Decision
}

func (w pendingWrite) outcome(err error) Outcome {
	switch {
	case err == nil:
		return Outcome(w.Outcome)
	case text.CodeOf(err) == text.CodeGuarded:
		return SettingGuarded
	}
	return SettingFailed
}

// writeSettings decides and writes under the lock of the settings file's account or folder.
func writeSettings(ctx context.Context, paths Paths, opts fleet.Options, decide decider) (done pendingWrite, err error) {
	l, err := paths.locate()
	if err != nil {
		return done, err
	}
	dir, name, err := l.writeTarget()
	if err != nil {
		return done, err
	}
	opts.AnyDir, opts.Account.Plain = l.inside == "", l.inside == ""
	done.Result, _ = fleet.One(ctx, dir, opts, fleet.Plain(func(d *plan.Draft) {
		var files Files
		if l.inside != "" {
			files = l.readFrom(d)
		} else {
			files = l.read()
			files.readValues(d, name, l.outside)
		}
		done.Decision, err = decide(files)
		d.Fail(done.Plan(d, name))
	}))
	done.Warnings = append(l.warnings, done.Warnings...)
	if done.Outcome == plan.Skipped {
		return done, &text.Error{File: done.Dir, Cause: done.Note, Code: text.CodeUnknownAccount}
	}
	return done, cmp.Or(done.Err, err)
}

// writeTarget is the directory to lock, and the settings file in it.
func (l location) writeTarget() (dir, name string, err error) {
	switch {
	case l.inside == ValuesPath:
		return l.account, l.inside, nil
	case l.inside != "":
		return l.account, l.inside, l.checkOpenToAgents()
	case l.outside == "":
		return "", "", &text.Error{Cause: "name the settings file with --file, or an account with --account", Code: text.CodeUsage}
	}
	if dir, name, err = account.Locate(l.outside); err != nil {
		return "", "", err
	}
	record := filepath.Join(dir, consentPath(name))
	if holder, _ := AccountHolding(record); holder != "" {
		return "", "", &text.Error{
			File:  record,
			Cause: "it is a link into an account",
			Cure:  "replace the link with a real file",
			Code:  text.CodeLinkRefused,
		}
	}
	return dir, name, nil
}

// checkOpenToAgents keeps --file from writing what an agent could not write itself.
func (l location) checkOpenToAgents() error {
	g, err := guard.New(guard.Place{Account: l.account})
	if err != nil {
		return err
	}
	refusal := &text.Error{
		File: l.valuesName(),
		Cure: "leave out --file to change the account's own settings",
		Code: text.CodeGuarded,
	}
	if ext := filepath.Ext(l.inside); ext != ".yml" && ext != ".yaml" || l.inside == DefaultsPath {
		refusal.Cause = "it is not a settings file"
		return refusal
	}
	decision := g.Files([]effect.Write{{Path: l.inside}, {Path: consentPath(l.inside)}})
	if !decision.Blocked() {
		return nil
	}
	refusal.Cause = decision.Why()
	return refusal
}
