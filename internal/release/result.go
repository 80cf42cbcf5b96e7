package release

import (
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/specialist"
)

// Result is what the reconcile that follows a merge needs to know. The zero
// value is that of a run that merged no template.
type Result struct {
	// SchemaMerged says that SCHEMA.md was compared with the template.
	SchemaMerged bool
	// Unrouted lists the specialists that the merge took away, and that lose their routing lines.
	Unrouted specialist.Names
	// After a rollback, HeldTo is the release to reconcile with. If the account
	// had none, Regions may say what the plugins' rows were.
	HeldTo  string
	Regions *Regions
	// Record and Save are nil unless every template was compared. Save plans the records.
	Record *RecordDraft
	Save   func()
}

// Merged reports whether the account took the platform's templates.
func (r Result) Merged() bool { return r.Record != nil }

// Finish reports the conflicts that are left, and after a merge saves its
// records. It comes last, when the files and the routing lines are final.
func (r Result) Finish(d *plan.Draft) {
	if !r.Merged() {
		ReportConflicts(d)
		return
	}
	r.Save()
}
