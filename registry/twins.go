package registry

import (
	"fmt"
	"slices"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/release"
	"github.com/sitedesk/sitedesk-account/internal/specialist"
)

// ReportRenames reports each specialist that is live while its twin is disabled.
func ReportRenames(d *plan.Draft, s release.Standing) { ReportTwins(d, s.Record) }

func ReportTwins(d *plan.Draft, r *release.Record) {
	var keys []string
	for key, f := range r.Files {
		if f.Twin != "" {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	for _, key := range keys {
		name, _ := release.SpecialistOf(key)
		old := r.Files[key].Twin
		// Whoever reads the specialists reports what is wrong with them.
		all, _ := Read(d)
		accept := "take " + text.Printable(old) + " out of " + specialist.StoreFile
		switch {
		case !all.Live.Has(name) || all.Live.Has(old):
			continue
		case all.Parked.Has(old):
			accept = "enable " + text.Printable(old)
		case !all.Store.Names.Has(old):
			continue
		}
		d.Report(plan.Renamed, key, 0, fmt.Sprintf(
			`it is new and live, but has the prompt of %q, which is disabled here and gone from the platform; run disable for %s, or add "renamed" to the platform's release.json; if it is meant to be on, %s`,
			old,
			name,
			accept,
		))
	}
}
