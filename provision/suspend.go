package provision

import (
	"context"

	"github.com/sitedesk/sitedesk-account/internal/fleet"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/harness"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/privacy"
	"github.com/sitedesk/sitedesk-account/reconcile"
)

// Suspend stops an account's agents: none is started, and the guard refuses every prompt
// and tool call of one that is running. Upgrades go on. It reports as reconcile.Root does.
func Suspend(ctx context.Context, dir string, opts reconcile.Options) (reconcile.Summary, error) {
	return setSuspended(ctx, oneAccount(dir), opts, "suspend", suspender())
}

// SuspendAll is Suspend for the accounts under a root, as one run.
func SuspendAll(ctx context.Context, root string, opts reconcile.Options) (reconcile.Summary, error) {
	return setSuspended(ctx, accountsUnder(root, opts), opts, "suspend", suspender())
}

// Resume ends a suspension.
func Resume(ctx context.Context, dir string, opts reconcile.Options) (reconcile.Summary, error) {
	return setSuspended(ctx, oneAccount(dir), opts, "resume", privacy.Resume)
}

// ResumeAll is Resume for the accounts under a root, as one run.
func ResumeAll(ctx context.Context, root string, opts reconcile.Options) (reconcile.Summary, error) {
	return setSuspended(ctx, accountsUnder(root, opts), opts, "resume", privacy.Resume)
}

// suspender returns the planner of Suspend. It says where nothing would stop an agent that is running.
func suspender() func(*plan.Draft) {
	host := harness.NewHost()
	return func(d *plan.Draft) {
		privacy.Suspend(d)
		if holds, _ := privacy.Read(d); !holds.Private && len(d.Errors) == 0 {
			// Until its upgrade, an older account has hooks only for writes and commands.
			host.Repair(d)
			privacy.Suspend(d) // The repair may have planned the root's entry anew.
		}
		if guard := host.Guarded(d); guard.State != harness.Enforced {
			d.Report(plan.GuardUnregistered, ".claude/settings.json", 0,
				"an agent that is running may go on, because the guard is not enforced: "+guard.Detail)
		}
	}
}

func setSuspended(
	ctx context.Context, list listTargets, opts reconcile.Options, command string, planner func(*plan.Draft),
) (reconcile.Summary, error) {
	targets, err := list()
	if err != nil {
		return reconcile.Summary{}, err
	}
	run := opts.Fleet(command)
	run.Urgent = command == "suspend"
	run.AnyDir = true // An account that has lost files can still have an agent at work.
	return fleet.Run(ctx, targets, run, fleet.Plain(func(d *plan.Draft) {
		if !d.IsAccount() {
			d.Fail(&text.Error{
				File: d.Dir(), Code: text.CodeUnknownAccount, Cause: "it is not an account", Cure: "use --all for a root of accounts",
			})
			return
		}
		planner(d)
	}), reportTo(opts))
}
