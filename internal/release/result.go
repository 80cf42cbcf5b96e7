package release

import (
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/specialist"
)

const WhyTemplate = "template"

// Result is what the reconcile that follows needs to know. The zero value is
// that of a run that merged no template.
type Result struct {
	Schema bool // SCHEMA.md was compared with the template
	Pruned specialist.Names
	// After a rollback, Own is the release to reconcile with. If the account had
	// none, Regions may say what the plugins' rows were.
	Own     string
	Regions *Regions
	// Bases and Save are nil unless every template was compared. Save writes the records.
	Bases *Bases
	Save  func()
}

// Merged reports whether the account took the platform's templates.
func (r Result) Merged() bool { return r.Bases != nil }

// Finish reports the conflicts that are left, and after an upgrade saves its
// records. It comes last, when the files and the routing lines are final.
func (r Result) Finish(d *plan.Draft) {
	if !r.Merged() {
		ReportConflicts(d)
		return
	}
	r.Save()
}
