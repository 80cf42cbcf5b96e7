// Package registry switches an account's specialists off and on, and keeps
// their routing lines. A specialist is live, or parked and named in the disabled store.
package registry

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/fleet"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/specialist"
	"github.com/sitedesk/sitedesk-account/templates"
)

// Options says how to switch a specialist.
type Options struct {
	// Platform supplies a specialist whose file is nowhere; nil is templates.Defaults.
	Platform *templates.Platform
	fleet.Write
	// ResetStore rebuilds an unreadable store from the parked files, and keeps
	// its broken bytes. Without it, such a store is refused.
	ResetStore bool
}

// Switched is the result of Disable or Enable.
type Switched struct {
	Account  string `json:"account"`  // the directory's name
	Slug     string `json:"slug"`     // the specialist's name
	Disabled bool   `json:"disabled"` // what the store says afterwards
	// RoutingReconciled is false if the routing lines could not be written,
	// even when the specialist was switched. Any later reconcile tries again.
	RoutingReconciled bool           `json:"routingReconciled"`
	RoutingError      string         `json:"routingError,omitempty"` // why not, if the specialist was switched
	RoutingCode       text.ErrorCode `json:"routingCode,omitempty"`
	Run               string         `json:"run,omitempty"`
	Changes           []plan.Change  `json:"changes"`
	Findings          []plan.Finding `json:"findings"`
	Diff              string         `json:"diff,omitempty"`
	Error             string         `json:"error,omitempty"`
	Code              text.ErrorCode `json:"code,omitempty"`

	RoutingErr error       `json:"-"` // RoutingError as an error
	Result     plan.Result `json:"-"` // a reconcile.Result
}

func newSwitch(name string, disabled bool, r plan.Result, routingErr error) (Switched, error) {
	s := Switched{
		Account: r.Account, Slug: name, Disabled: disabled, RoutingReconciled: r.Err == nil && routingErr == nil,
		Run: r.Run, Changes: r.Changes, Findings: r.Findings, Diff: r.Diff, Error: r.Error, Code: text.CodeOf(r.Err),
		RoutingErr: routingErr, Result: r,
	}
	if r.Err == nil && routingErr != nil {
		s.RoutingError, s.RoutingCode = routingErr.Error(), text.CodeOf(routingErr)
	}
	return s, r.Err
}

// Disable names a specialist in the store, parks its file and withholds its
// routing line. Repeating it is harmless, and finishes an interrupted call.
func Disable(ctx context.Context, dir, name string, opts Options) (Switched, error) {
	return opts.setDisabled(ctx, dir, name, true)
}

// Enable is the reverse of Disable. The routing line comes back as it was.
func Enable(ctx context.Context, dir, name string, opts Options) (Switched, error) {
	return opts.setDisabled(ctx, dir, name, false)
}

func (o Options) setDisabled(ctx context.Context, dir, name string, disable bool) (Switched, error) {
	name = strings.TrimSuffix(name, ".md")
	if err := specialist.CheckName(name); err != nil {
		abs, _ := filepath.Abs(dir)
		return newSwitch(name, false, fleet.Failure(abs, text.WithCode(text.CodeUnknownSpecialist, err)), nil)
	}
	request := Request{Name: name, Disable: disable, ResetStore: o.ResetStore}
	run, planner := request.Planner(o.Write, o.Platform)
	run.AnyDir, run.LockFirst = true, true
	result, routingErr := fleet.One(ctx, dir, run, planner)
	if result.Outcome == plan.Skipped {
		fault := &text.Error{File: result.Dir, Cause: result.Note, Cure: "check the path", Code: text.CodeUnknownAccount}
		result = fleet.Failure(result.Dir, fault)
	}
	disabled := disable
	if result.Err != nil {
		disabled = storedAsDisabled(ctx, dir, name)
	}
	return newSwitch(name, disabled, result, routingErr)
}

// storedAsDisabled looks again after a failure, which may have come at any step.
func storedAsDisabled(ctx context.Context, dir, name string) bool {
	opts := fleet.Options{Write: fleet.ReadOnly, AnyDir: true}
	_, disabled := fleet.One(context.WithoutCancel(ctx), dir, opts, func(d *plan.Draft) bool {
		store, _ := ReadStore(d)
		return store.Names.Has(name)
	})
	return disabled
}
