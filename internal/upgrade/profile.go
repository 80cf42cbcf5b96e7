package upgrade

import (
	"maps"
	"slices"

	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/release"
	"github.com/sitedesk/sitedesk-account/templates"
)

// FollowProfile brings the files that depend on an account's tier and values in line with its
// account.json. It renders the account's own release, so the account stays where it is, and
// keeps the rows that it has taken from other platforms.
func FollowProfile(d *plan.Draft, releases *release.Resolver) release.Result {
	stored, err := releases.Cache.Record(d)
	if err != nil || stored.ProfileDigest == "" || stored.Release == "" {
		return release.Result{} // The reconcile that follows reports a damaged record.
	}
	record, err := release.OpenRecord(d, releases.Cache)
	var own *templates.Platform
	if err == nil {
		own, err = releases.Load(releases.Root(d.Root()), record.Release)
	}
	var m *accountMerge
	if err == nil {
		m, err = Options{Platform: own, Cache: releases.Cache}.start(d, record, false)
	}
	if err != nil {
		d.Fail(err)
		return release.Result{}
	}
	m.to = record.Position
	m.withholdUnfinished(releases)
	m.only = m.profileKeys(stored)
	return m.mergeAll()
}

// NeedsProfile reports whether FollowProfile has anything to do.
func NeedsProfile(d *plan.Draft, releases *release.Resolver) bool {
	record, _ := releases.Cache.Record(d) // An unreadable record is empty, and reconcile reports it.
	if record.ProfileChanged(d) {
		return true
	}
	// An older script, or a restore, may have put back what the tier takes away.
	isBack := func(name string) bool { return d.Has(release.SpecialistKey(name)) }
	return slices.ContainsFunc(record.Withheld(), isBack)
}

// withholdUnfinished also takes away what the tier lacks in the releases that have reached
// only some files. Those may have added a specialist, or given one another name.
func (m *accountMerge) withholdUnfinished(releases *release.Resolver) {
	profile := &m.record.Profile
	for _, id := range m.record.Unfinished {
		other, err := releases.Load(releases.Root(m.d.Root()), id)
		if err != nil {
			continue // Nothing can be known of a release that is lost.
		}
		names := other.Resolve(*profile).Limits.Withheld()
		profile.Limits = profile.Limits.AlsoWithout(names)
		m.wanted = maps.Clone(m.wanted)
		for _, name := range names {
			key := release.SpecialistKey(name)
			m.wanted[key] = templates.Entry{Kind: templates.KindOf(key), Withheld: true}
		}
	}
}

// profileKeys lists the files that a change of profile may touch.
func (m *accountMerge) profileKeys(before *release.Record) []string {
	keys := m.Platform.ProfileFiles()
	for _, name := range slices.Concat(before.Withheld(), m.record.Withheld()) {
		keys = append(keys, release.SpecialistKey(name))
	}
	for key, entry := range m.wanted {
		isLost := entry.Kind.Required && !m.d.Has(key)
		if isLost || m.record.Files[key].Withheld != "" {
			keys = append(keys, key)
		}
	}

	// Between two releases, a merge of the earlier one would take back what has come of the later.
	isBetween := len(m.record.Unfinished) > 0
	if isBetween {
		m.record.MarkProfileUnfinished()
		m.d.Note("an upgrade has reached only some of its files, so it gets new values and specialists once that is finished")
	}
	keys = slices.DeleteFunc(keys, func(key string) bool {
		entry, wanted := m.wanted[key]
		return !wanted || isBetween && !entry.Withheld
	})
	templates.SortPaths(keys)
	return append([]string{}, slices.Compact(keys)...)
}
