package status

import (
	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/release"
	"github.com/sitedesk/sitedesk-account/internal/state"
	"github.com/sitedesk/sitedesk-account/reconcile"
	"github.com/sitedesk/sitedesk-account/templates"
)

// ReleaseState says how an account's release compares with the one that it
// should be on: the named platform, or else its root's newest that is neither withdrawn nor failed.
type ReleaseState string

// The states of a release.
const (
	ReleaseCurrent ReleaseState = "current"
	ReleaseBehind  ReleaseState = "behind"
	ReleaseHeld    ReleaseState = "held"
	ReleaseUnknown ReleaseState = "unknown"
)

func (r *Report) readRelease(d *plan.Draft, releases *reconcile.Planners) {
	record, err := releases.Cache.Record(d)
	switch {
	case err != nil: // a release-missing finding says so
	case record.IsUnfinished(d):
		d.Report(plan.UpgradeUnfinished, state.ReleaseFile, 0,
			"an upgrade or rollback has reached only some of its files; run it again, or any other")
	default:
		r.Release, r.Version = record.Release, record.Version
		r.Edited, r.Deleted = releases.Edits(d)
	}
	releases.ReportRejected(d)
	releases.ReportTier(d)
	releases.ReportProfileChanged(d)
	index := releases.Root(d.Root()).IndexOrEmpty()
	wanted := index.Newest()
	if releases.Named != nil {
		wanted = releases.Named.ID()
	}
	switch {
	case release.IsHeld(d):
		r.ReleaseState = ReleaseHeld
	case r.Release == "" || wanted == "" && !index.IsRejected(r.Release):
		r.ReleaseState = ReleaseUnknown
	case r.Release == wanted:
		r.ReleaseState = ReleaseCurrent
	default:
		r.ReleaseState = ReleaseBehind
	}
}

// readProfile leaves the faults of account.json to the inspection of the fences.
// An account that lists no plugins has all of its platform's, if that is known.
func (r *Report) readProfile(d *plan.Draft, releases *reconcile.Planners, own *templates.Platform) {
	raw, _, errRead := d.Read(layout.AccountFile)
	profile, err := layout.ParseProfile(raw)
	if errRead != nil || err != nil || profile.IsEmpty() {
		r.Unknown = append(r.Unknown, "role", "tier", "plugins")
		return
	}
	r.Tier = releases.Tier(d, profile.Tier)
	names, all, err := profile.PluginNames()
	if err != nil || all && own == nil {
		r.Unknown = append(r.Unknown, "plugins")
		return
	}
	r.Plugins = releases.EnabledPlugins(d, own, names, all)
}
