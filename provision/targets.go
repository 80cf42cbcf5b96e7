package provision

import (
	"github.com/sitedesk/sitedesk-account/internal/fleet"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/reconcile"
)

// listTargets lists the accounts of an operation.
type listTargets func() (fleet.Targets, error)

func oneAccount(dir string) listTargets {
	return func() (fleet.Targets, error) { return fleet.Dirs(dir) }
}

func accountsUnder(root string, opts reconcile.Options) listTargets {
	return func() (fleet.Targets, error) { return opts.Targets(root) }
}

func reportTo(opts reconcile.Options) func(plan.Result, struct{}) {
	return func(result plan.Result, _ struct{}) {
		if opts.Report != nil {
			opts.Report(result)
		}
	}
}
