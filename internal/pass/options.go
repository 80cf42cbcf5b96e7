// Package pass has what the passes of reconcile, provision and upgrade share.
package pass

import (
	"cmp"
	"time"

	"github.com/sitedesk/sitedesk-account/internal/account"
	"github.com/sitedesk/sitedesk-account/internal/fleet"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/platform"
	"github.com/sitedesk/sitedesk-account/internal/root"
	"github.com/sitedesk/sitedesk-account/templates"
)

// Options is reconcile.Options, which converts to it. Methods there would be public.
type Options struct {
	Platform             *templates.Platform
	DryRun, Diff         bool
	Program              string
	Actor, Why           string
	Exclude, Only, Where []string
	Jobs                 int
	LockTimeout          time.Duration
	Report               func(plan.Result)
	Progress             func(done, total int)
}

// From is the platform that was named, or else the built-in one.
func (o Options) From() *platform.Platform {
	return (*platform.Platform)(cmp.Or(o.Platform, templates.Defaults()))
}

// Root lists the accounts under a root that the options choose.
func (o Options) Root(dir string) (fleet.Targets, error) {
	return Choose(dir, fleet.Selector{Exclude: o.Exclude, Only: o.Only, Where: o.Where})
}

// Fleet returns the options of a run that the history knows by this command.
func (o Options) Fleet(command string) fleet.Options {
	return fleet.Options{
		Command: command, Actor: o.Actor, Why: o.Why,
		DryRun: o.DryRun, Diff: o.Diff, Jobs: o.Jobs, LockTimeout: o.LockTimeout,
		Progress: o.Progress, Account: account.Options{Platform: o.From().Dir()},
		BeforeMigration: root.ReplaceOutdatedCopy(o.Program),
	}
}
