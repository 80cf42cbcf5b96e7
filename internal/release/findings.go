package release

import (
	"slices"

	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/state"
)

// ReportMissing reports why an account cannot have its release from the root, unless err is nil.
func ReportMissing(d *plan.Draft, err error) {
	if err != nil {
		report(d, plan.ReleaseMissing, "its release is not at hand, so it keeps the rows that it has: "+err.Error())
	}
}

// ReportRejected reports an account that has the text or the rows of a withdrawn or failed
// release, as one that was restored from a backup may. It comes after the account's other planners.
func (r *Resolver) ReportRejected(d *plan.Draft) {
	index := r.Root(d.Root()).IndexOrEmpty()
	if len(index.Withdrawn)+len(index.Failed) == 0 {
		return
	}
	record, _ := r.Cache.Record(d) // ReadRecord reports a record that cannot be read.
	for _, id := range []string{record.Release, record.HeldTo()} {
		if !index.IsRejected(id) {
			continue
		}
		kind := plan.ReleaseFailed
		if index.IsWithdrawn(id) {
			kind = plan.ReleaseWithdrawn
		}
		report(d, kind, "it is on release "+id+", "+whyRejected(index, id)+"; rollback --from "+id+" takes it back")
		return
	}
}

func whyRejected(index Index, id string) string {
	if index.IsWithdrawn(id) {
		return "which was withdrawn"
	}
	return "which failed its verification"
}

// DescribeStale says why a platform is stale for an account.
func DescribeStale(index Index, id string) string {
	why := "which it has been upgraded from"
	if index.IsRejected(id) {
		why = whyRejected(index, id)
	}
	return "the platform is release " + id + ", " + why
}

// ReportStaleProvision warns that provision is moving an existing account to a platform
// that was withdrawn or upgraded from, as a caller with an outdated setting would.
func (r *Resolver) ReportStaleProvision(d *plan.Draft, before *Record) {
	if r.Named == nil || r.Named.ID() == before.Release {
		return
	}
	index, id := r.Root(d.Root()).IndexOrEmpty(), r.Named.ID()
	if index.IsStale(id) || slices.Contains(before.FormerReleases, id) {
		const cure = "if that is not meant, run provision again with the present platform"
		report(d, plan.StalePlatform, DescribeStale(index, id)+", and the account takes its templates; "+cure)
	}
}

func report(d *plan.Draft, kind plan.Kind, message string) {
	d.Report(kind, state.ReleaseFile, 0, message)
}
