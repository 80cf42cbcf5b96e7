package registry

import (
	"github.com/sitedesk/sitedesk-account/internal/fleet"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/release"
	"github.com/sitedesk/sitedesk-account/templates"
)

// Request disables or enables one specialist.
type Request struct {
	Name                string
	Disable, ResetStore bool
}

// Command is the name that the history knows the switch by.
func (s Request) Command() string {
	if s.Disable {
		return "disable"
	}
	return "enable"
}

// Planner returns what to run for a switch. The planner's result is why
// the routing lines could not be written, which does not fail the account.
func (s Request) Planner(write fleet.Write, named *templates.Platform) (fleet.Options, fleet.Planner[error]) {
	run, releases := write.As(s.Command()), release.NewResolver(named)
	run.Subject, run.Urgent = s.Name, s.Disable
	run.Account.Platform = templates.OrDefaults(named).Dir()
	return run, func(d *plan.Draft) error {
		// A specialist that the account's own release lacks may still come from the named platform.
		from := releases.Templates(d)
		if from.Specialists()[s.Name] == "" && releases.Named != nil {
			from = releases.Named
		}
		record, _ := releases.Cache.Record(d) // A damaged record must not stand in the way of a switch.
		errs := SwitchPlanner{
			Name: s.Name, Disable: s.Disable, ResetStore: s.ResetStore,
			Routing: RoutingFor(d, record, from), Templates: release.Specialists(d, from),
		}.Plan(d)
		if len(d.Errors) == 0 {
			release.RecordCreated(d, from)
		}
		for i, err := range errs {
			errs[i] = text.InDir(d.Dir(), err)
		}
		return text.Join(errs)
	}
}
