package registry

import (
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/specialist"
)

func reportMisreadings(d *plan.Draft, name, raw string) {
	for _, m := range specialist.Misreadings(name, raw) {
		d.Report(m.Kind, specialist.PathIn(specialist.LiveDir, name), m.Line, m.Cause+"; "+m.Cure)
	}
}
