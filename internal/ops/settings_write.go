package ops

import (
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
	"github.com/sitedesk/sitedesk-account/internal/planner/settings"
)

// SettingOutcome is how a change of settings ended.
type SettingOutcome string

// The outcomes. In a preview, SettingChanged means that the file would change.
const (
	SettingChanged      SettingOutcome = "changed"
	SettingUnchanged    SettingOutcome = "unchanged"
	SettingFailed       SettingOutcome = "failed"
	SettingGuarded      SettingOutcome = "guarded"
	SettingNeedsConsent SettingOutcome = "needs-consent"
	SettingDeclined     SettingOutcome = "declined"
)

// SettingChange is the result of setting or unsetting one key.
type SettingChange struct {
	Run      string          `json:"run"`
	Key      string          `json:"key"`
	Class    settings.Class  `json:"class,omitempty"`
	Value    *yamledit.Value `json:"value,omitempty"`
	Outcome  SettingOutcome  `json:"outcome"`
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

// SetSetting changes one key, if its class allows. consent is the user's
// answer: "yes", "no" or "". A refusal is an error, and is described in the result.
func SetSetting(ctx context.Context, paths SettingsPaths, write fleet.Write, key, value, consent string) (SettingChange, error) {
	req := settings.Request{Key: key, Value: value, Answer: settings.Answer(consent), Now: time.Now()}
	return changeSetting(
		ctx,
		paths,
		write.As("settings set"),
		key,
		func(f settings.Files) (settings.Decision, error) { return f.Set(req) },
	)
}

// UnsetSetting returns one key to its default, and reports as SetSetting does.
func UnsetSetting(ctx context.Context, paths SettingsPaths, write fleet.Write, key string) (SettingChange, error) {
	return changeSetting(
		ctx,
		paths,
		write.As("settings unset"),
		key,
		func(f settings.Files) (settings.Decision, error) { return f.Unset(key) },
	)
}

func changeSetting(
	ctx context.Context,
	paths SettingsPaths,
	opts fleet.Options,
	key string,
	decide settingsDecider,
) (SettingChange, error) {
	done, err := writeSettings(ctx, paths, opts, decide)
	c := SettingChange{
		Run: done.Run, Key: key, Class: done.Class, Value: done.Value, Outcome: done.outcome(err),
		Changes: append([]plan.Change{}, done.Changes...), Also: done.Also, Diff: done.Diff, Findings: done.Findings,
		ValueChanged: done.Values != nil && done.Err == nil, Result: done.Result, Warnings: done.Warnings,
	}
	if err != nil {
		c.Error, c.Code = err.Error(), text.CodeOf(err)
	}
	if guarded, ok := errors.AsType[*settings.GuardedError](err); ok {
		c.RefusedKey, c.Reason = guarded.Key, guarded.Reason
	} else if ask, ok := errors.AsType[*settings.ConsentError](err); ok {
		c.Outcome, c.RefusedKey = SettingDeclined, ask.Key
		if ask.Declined == nil {
			c.Outcome, c.Question = SettingNeedsConsent, ask.Question
		}
	}
	return c, err
}

// SettingsApplied is the result of replacing a settings file.
type SettingsApplied struct {
	Run      string         `json:"run"`
	Outcome  SettingOutcome `json:"outcome"`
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

// ApplySettings replaces the settings file by another, or for "-" by stdin.
// It writes nothing unless every guarded key that changes is in confirmed.
func ApplySettings(
	ctx context.Context,
	paths SettingsPaths,
	write fleet.Write,
	file string,
	stdin io.Reader,
	confirmed []string,
) (SettingsApplied, error) {
	proposed := readFileOrStdin(file, stdin)
	var r settings.Replacement
	done, err := writeSettings(
		ctx,
		paths,
		write.As("settings apply"),
		func(f settings.Files) (_ settings.Decision, err error) {
			r, err = f.Apply(proposed, confirmed)
			return r.Decision, err
		},
	)
	a := SettingsApplied{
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

type settingsDecider func(settings.Files) (settings.Decision, error)

// settingsWrite is a decision and the result of writing it.
type settingsWrite struct {
	plan.Result
	settings.Decision
}

func (w settingsWrite) outcome(err error) SettingOutcome {
	switch {
	case err == nil:
		return SettingOutcome(w.Outcome)
	case text.CodeOf(err) == text.CodeGuarded:
		return SettingGuarded
	}
	return SettingFailed
}

// writeSettings decides and writes under the lock of the settings file's account or folder.
func writeSettings(
	ctx context.Context,
	paths SettingsPaths,
	opts fleet.Options,
	decide settingsDecider,
) (done settingsWrite, err error) {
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
		var files settings.Files
		if l.inside != "" {
			files = l.readFrom(d)
		} else {
			files = l.read()
			files.ReadValues(d, name, l.outside)
		}
		done.Decision, err = decide(files)
		d.Fail(done.Plan(d, name))
	}))
	done.Warnings = append(l.warnings, done.Warnings...)
	if done.Outcome == plan.Skipped {
		return done, &text.Error{File: done.Dir, Cause: done.Note, Code: text.CodeUnknownAccount}
	} else if done.Err != nil {
		return done, done.Err
	}
	return done, err
}

// writeTarget is the directory to lock, and the settings file in it.
func (l settingsLocation) writeTarget() (dir, name string, err error) {
	switch {
	case l.inside == settings.ValuesPath:
		return l.account, l.inside, nil
	case l.inside != "":
		return l.account, l.inside, l.checkOpenToAgents()
	case l.outside == "":
		return "", "", &text.Error{Cause: "name the settings file with --file, or an account with --account", Code: text.CodeUsage}
	}
	if dir, name, err = account.Locate(l.outside); err != nil {
		return "", "", err
	}
	record := filepath.Join(dir, settings.ConsentPath(name))
	if holder, _ := accountHolding(record); holder != "" {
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
func (l settingsLocation) checkOpenToAgents() error {
	g, err := guard.New(guard.Place{Account: l.account})
	if err != nil {
		return err
	}
	refusal := &text.Error{
		File: l.valuesName(),
		Cure: "leave out --file to change the account's own settings",
		Code: text.CodeGuarded,
	}
	if ext := filepath.Ext(l.inside); ext != ".yml" && ext != ".yaml" || l.inside == settings.DefaultsPath {
		refusal.Cause = "it is not a settings file"
	} else if v := g.Files([]effect.Write{{Path: l.inside}, {Path: settings.ConsentPath(l.inside)}}); v.Blocked() {
		refusal.Cause = v.Why()
	} else {
		return nil
	}
	return refusal
}
