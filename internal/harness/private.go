package harness

import (
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/privacy"
)

// withPrivacy plans an account's hooks between the two halves of a request: what
// holds decides about the sandbox, and the modes cover what the hooks add.
func (host *Host) withPrivacy(d *plan.Draft, o Options, planHooks func(Options) (usesCopy bool)) bool {
	request := o.Privacy
	request.Sandbox, request.Isolation = o.Sandbox, o.Isolation
	holds, sandbox := request.Plan(d, request.Upgrade != nil && SandboxOn(d))
	switch {
	case sandbox == privacy.SandboxOff:
		o.Sandbox = new(false)
	case sandbox == privacy.SandboxOn, sandbox == privacy.SandboxIfPossible && host.kernel().Usable:
		o.Sandbox = new(true)
	default:
		o.Sandbox = nil
	}
	usesCopy := planHooks(o)
	request.PlanModes(d, holds)
	return usesCopy
}

// TakeBackDefaults is Repair for an account that a rollback makes as open as it was before its upgrade.
func (host *Host) TakeBackDefaults(d *plan.Draft) {
	o := Options{Privacy: privacy.Request{TakeBack: true}}
	host.withPrivacy(d, o, func(o Options) bool { return host.repair(d, o.Sandbox) })
}
