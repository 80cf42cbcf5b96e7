// Package provision creates accounts from a platform's templates, and brings
// newer templates to existing ones without losing an operator's edits.
package provision

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/fleet"
	"github.com/sitedesk/sitedesk-account/internal/format/merge"
	"github.com/sitedesk/sitedesk-account/internal/pass"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/planner/fences"
	"github.com/sitedesk/sitedesk-account/internal/planner/hooks"
	"github.com/sitedesk/sitedesk-account/internal/planner/upgrade"
	"github.com/sitedesk/sitedesk-account/internal/platform"
	"github.com/sitedesk/sitedesk-account/internal/root"
	"github.com/sitedesk/sitedesk-account/reconcile"
)

// Options says how to bring the templates in, besides how to run the reconcile
// that follows. Hooks are installed if there is a program for them to run:
// Program, GuardBin, or a copy that is beside the accounts already. Otherwise
// the account has a guard-unregistered finding.
type Options struct {
	reconcile.Options

	// Base is the directory of the platform that the older scripts made the
	// accounts from. It stands in where no last-written template is recorded.
	Base string
	// Where the operator and the template changed the same place, the
	// operator's text stays and is reported as a conflict. Overwrite takes the
	// template's text instead; KeepEdits keeps the operator's for good.
	Overwrite, KeepEdits bool
	// Prune removes unedited specialists that the platform has dropped.
	Prune bool
	// GuardBin is a program for the hooks to run in place of a copy of Program.
	GuardBin string
	// Sandbox switches the sandbox for the agents' shells; nil leaves it as it is.
	Sandbox *bool
}

// Account creates the account at dir, or completes and upgrades it, and then
// reconciles it. A new account appears whole or not at all. If the account
// fails, the error is the result's.
func Account(ctx context.Context, dir string, profile Profile, opts Options) (reconcile.Result, error) {
	targets, err := fleet.Dirs(dir)
	if err = errors.Join(err, profile.check()); err != nil {
		return reconcile.Result{}, err
	}
	var result reconcile.Result
	report := opts.Report
	opts.Report = func(r reconcile.Result) {
		if result = r; report != nil {
			report(r)
		}
	}
	_, err = opts.run(ctx, targets, &profile)
	return result, cmp.Or(err, result.Err)
}

// Upgrade brings the templates and the hooks to every account under a root, and
// reconciles each. It reports as reconcile.Root does.
func Upgrade(ctx context.Context, root string, opts Options) (reconcile.Summary, error) {
	targets, err := pass.Options(opts.Options).Root(root)
	if err != nil {
		return reconcile.Summary{}, err
	}
	return opts.run(ctx, targets, nil)
}

// run provisions with a profile, and upgrades without.
func (o Options) run(ctx context.Context, targets fleet.Targets, profile *Profile) (reconcile.Summary, error) {
	merging, err := o.mergeOptions()
	if err != nil {
		return reconcile.Summary{}, err
	}
	guardBin, err := hooks.CheckProgram(o.GuardBin)
	if err = cmp.Or(err, hooks.CheckSandbox(o.Sandbox)); err != nil {
		return reconcile.Summary{}, err
	}
	install := func(host *hooks.Host, d *plan.Draft) bool {
		return host.Install(d, hooks.Options{GuardBin: guardBin, Sandbox: o.Sandbox})
	}
	run := pass.Options(o.Options).Fleet("upgrade")
	if profile != nil {
		run.Command, run.AnyDir, run.Create, merging.Provision = "provision", true, true, true
	}
	planner := fences.New(merging.Platform)
	planAccount := func(host *hooks.Host, d *plan.Draft) (usesCopy bool) {
		if profile != nil {
			if err := refuseRoot(d); err != nil {
				d.Fail(err)
				return false
			}
			if strings.HasPrefix(d.Name(), ".") {
				d.Note("its name starts with a dot, so no run over its root will reach it")
			}
			d.Fail(mend(d))
			d.Fail(profile.plan(d))
			d.Fail(planFolders(d))
		} else {
			planIgnores(d)
		}
		planner.Plan(d, merging.Plan(d), func(d *plan.Draft) { usesCopy = install(host, d) })
		return usesCopy
	}
	guard := root.GuardCopy{Source: o.Program, Replace: true, Needs: install}
	if profile != nil {
		guard.Needs = planAccount // whether there will be an account at all takes the whole plan
	}
	placed := guard.Place(ctx, targets, run)
	return placed.Run(ctx, targets, run, func(d *plan.Draft) { planAccount(placed.Host, d) }, o.Report)
}

func (o Options) mergeOptions() (r upgrade.Options, err error) {
	r = upgrade.Options{Platform: pass.Options(o.Options).From(), Prune: o.Prune}
	switch {
	case o.Overwrite && o.KeepEdits:
		return r, errors.New("conflicts cannot be both overwritten and kept; choose one")
	case o.Overwrite:
		r.Side = merge.Theirs
	case o.KeepEdits:
		r.Side = merge.Ours
	}
	if o.Base != "" {
		r.Base, err = platform.LoadBase(o.Base)
	}
	return r, err
}
