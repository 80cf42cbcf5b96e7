package pass

import (
	"github.com/sitedesk/sitedesk-account/internal/fleet"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/planner/specialists"
	"github.com/sitedesk/sitedesk-account/internal/planner/upgrade"
	"github.com/sitedesk/sitedesk-account/templates"
)

// Switch disables or enables one specialist.
type Switch struct {
	Name                string
	Disable, ResetStore bool
}

// Command is the name that the history knows the switch by.
func (s Switch) Command() string {
	if s.Disable {
		return "disable"
	}
	return "enable"
}

// Planner returns what to run for a switch. The planner's result is why
// the routing lines could not be written, which does not fail the account.
func (s Switch) Planner(write fleet.Write, named *templates.Platform) (fleet.Options, fleet.Planner[error]) {
	run, releases := write.As(s.Command()), NewReleases(named)
	run.Subject = s.Name
	run.Account.Platform = OrDefaults(named).Dir()
	return run, func(d *plan.Draft) error {
		// A specialist that the account's own release lacks may still come from the named platform.
		from := releases.Templates(d)
		if from.Texts().Specialists[s.Name] == "" && releases.Named != nil {
			from = releases.Named
		}
		errs := specialists.Switch{
			Name: s.Name, Disable: s.Disable, ResetStore: s.ResetStore,
			Routing: specialists.Routing{Template: from.Admin()}, Templates: upgrade.Specialists(d, from),
		}.Plan(d)
		if len(d.Errors) == 0 {
			upgrade.RecordCreated(d, from)
		}
		for i, err := range errs {
			errs[i] = text.InDir(d.Dir(), err)
		}
		return text.Join(errs)
	}
}
