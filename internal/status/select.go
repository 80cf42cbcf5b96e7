package status

import (
	"sync"

	"github.com/sitedesk/sitedesk-account/internal/fleet"
	"github.com/sitedesk/sitedesk-account/internal/plan"
)

// WithFindings returns a selector that judges finding=KIND by what status reports.
func WithFindings(s fleet.Selector) fleet.Selector {
	survey := sync.OnceValue(func() fleet.Planner[Report] {
		_, survey := Options{}.prepare()
		return survey
	})
	s.Inspect = func(d *plan.Draft) { survey()(d) }
	return s
}
