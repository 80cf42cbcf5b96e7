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
			d.Report(plan.MissingFile, specialist.RoutingFile, line.Number,
				"it routes to "+specialist.PathIn(specialist.LiveDir, line.Name)+", which is missing; put the file back, or disable the specialist")
		}
	}
}
