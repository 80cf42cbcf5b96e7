package registry

import (
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/specialist"
)

// ReportMissing reports each routing line that leads to no file. What cannot be
// read is left to whoever plans or surveys the lines.
func ReportMissing(d *plan.Draft) {
	r, errFiles := Read(d)
	file, _, errLines := readRouting(d, "")
	if errFiles != nil || errLines != nil {
		return
	}
	for _, line := range file.Lines {
		if !r.Live.Has(line.Name) && !r.Store.Names.Has(line.Name) {
			message := "it routes to " + specialist.PathIn(specialist.LiveDir, line.Name) +
				", which is missing; put the file back, or disable the specialist"
			d.Report(plan.MissingFile, specialist.RoutingFile, line.Number, message)
		}
	}
}

func reportMisreadings(d *plan.Draft, name, raw string) {
	for _, m := range specialist.Misreadings(name, raw) {
		d.Report(m.Kind, specialist.PathIn(specialist.LiveDir, name), m.Line, m.Cause+"; "+m.Cure)
	}
}
