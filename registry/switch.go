// Package registry switches an account's specialists off and on, and reports
// their state. A specialist is live, or parked and named in the disabled store.
package registry

import (
	"cmp"
	"context"
	"path/filepath"
	"strings"
	"time"

	"github.com/sitedesk/sitedesk-account/internal/account"
	"github.com/sitedesk/sitedesk-account/internal/fleet"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/planner/specialists"
	"github.com/sitedesk/sitedesk-account/internal/planner/upgrade"
	"github.com/sitedesk/sitedesk-account/internal/platform"
	"github.com/sitedesk/sitedesk-account/templates"
)

// Options says how to switch a specialist.
type Options struct {
	// Platform supplies a specialist whose file is nowhere; nil is templates.Defaults.
	Platform    *templates.Platform
	DryRun      bool          // plan, report, and write nothing
	Diff        bool          // fill Result.Diff; implies DryRun
	LockTimeout time.Duration // 0 is five seconds; below 0 does not wait
	// ResetStore rebuilds an unreadable store from the parked files, and keeps
	// its broken bytes. Without it, such a store is refused.
	ResetStore bool
}

// Switch is what Disable or Enable came to.
type Switch struct {
	Slug     string // the specialist's name
	Disabled bool   // what the store says afterwards
	// RoutingErr is why the routing lines are not reconciled although the store
	// and the file are in place. Any later reconcile tries again.
	RoutingErr error
	Result     plan.Result // a reconcile.Result
}

// Disable names a specialist in the store, parks its file and withholds its
// routing line. Repeating it is harmless, and finishes an interrupted call.
func Disable(ctx context.Context, dir, name string, opts Options) (Switch, error) {
	return opts.flip(ctx, dir, name, true)
}

// Enable is the reverse of Disable. The routing line comes back as it was.
func Enable(ctx context.Context, dir, name string, opts Options) (Switch, error) {
	return opts.flip(ctx, dir, name, false)
}

func (o Options) flip(ctx context.Context, dir, name string, disable bool) (Switch, error) {
	name = strings.TrimSuffix(name, ".md")
	if err := specialists.CheckName(name); err != nil {
		abs, _ := filepath.Abs(dir)
		return Switch{Slug: name, Result: fleet.Failure(abs, err)}, err
	}
	from := resolve(o.Platform)
	run := fleet.Options{
		Command: "enable", DryRun: o.DryRun, Diff: o.Diff, LockTimeout: o.LockTimeout,
		AnyDir: true, LockFirst: true, Account: account.Options{Platform: from.Dir()},
	}
	if disable {
		run.Command = "disable"
	}
	result, routingErrs := fleet.One(ctx, dir, run, func(d *plan.Draft) []error {
		return specialists.Switch{
			Name: name, Disable: disable, ResetStore: o.ResetStore,
			Routing: specialists.Routing{Template: from.Admin()}, Templates: upgrade.Specialists(d, from),
		}.Plan(d)
	})
	if result.Outcome == plan.Skipped {
		result = fleet.Failure(result.Dir, &text.Error{File: result.Dir, Cause: result.Note, Cure: "check the path"})
	}
	disabled := disable
	if result.Err != nil {
		disabled = storedAsDisabled(ctx, dir, name)
	}
	for i, err := range routingErrs {
		routingErrs[i] = text.InDir(result.Dir, err)
	}
	return Switch{name, disabled, fleet.Join(routingErrs), result}, result.Err
}

// storedAsDisabled looks again after a failure, which may have come at any step.
func storedAsDisabled(ctx context.Context, dir, name string) bool {
	_, disabled := fleet.One(context.WithoutCancel(ctx), dir, fleet.Options{DryRun: true, AnyDir: true}, func(d *plan.Draft) bool {
		store, _ := specialists.ReadStore(d)
		return store.Names.Has(name)
	})
	return disabled
}

func resolve(p *templates.Platform) *platform.Platform {
	return (*platform.Platform)(cmp.Or(p, templates.Defaults()))
}
