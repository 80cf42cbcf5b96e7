package upgrade

import (
	"maps"
	"slices"

	"github.com/sitedesk/sitedesk-account/internal/format/schema"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/release"
	"github.com/sitedesk/sitedesk-account/internal/state"
	"github.com/sitedesk/sitedesk-account/templates"
)

// Rollback takes accounts off withdrawn releases, by merging the one that each had before.
type Rollback struct {
	Withdrawn []string // no account stays on one of these, or goes back to one
	Index     release.Index
	Load      func(id string) (*templates.Platform, error)
	Cache     release.Cache

	From string // the one that the account in hand leaves; Plan sets it
}

// releaseToLeave returns the first withdrawn release that an account has anything of, or "".
func (r Rollback) releaseToLeave(record *release.RecordDraft) string {
	ids := slices.Concat(record.Releases(), record.Unfinished)
	if record.Interruption != nil {
		ids = append(ids, record.FormerReleases...)
	}
	for _, id := range ids {
		if slices.Contains(r.Withdrawn, id) {
			return id
		}
	}
	return ""
}

// Plan makes the release that the account leaves the draft's Subject. It reports false for an
// account that it leaves alone: one that has nothing withdrawn, or that it skips or fails.
func (r Rollback) Plan(d *plan.Draft) (release.Result, bool) {
	record, err := release.OpenRecord(d, r.Cache)
	if err != nil {
		d.Fail(err)
		return release.Result{}, false
	}
	d.Release, r.From = record.Release, r.releaseToLeave(record)
	if r.From == "" {
		return release.Result{}, false
	}
	d.Subject = r.From
	if release.IsHeld(d) {
		release.SkipHeld(d)
		return release.Result{}, false
	}
	to, previous, ok := r.target(record)
	hasNoTemplates := to.Release == "" && record.InitialBases == nil
	if !ok || hasNoTemplates && slices.Contains(record.Unfinished, r.From) {
		r.skipStranded(d, record)
		return release.Result{}, false
	}
	if good := r.standIn(to.Release); good != "" {
		to, previous = release.Position{Release: good}, nil
	}
	to = to.WithoutRows(r.Withdrawn)
	var regions *release.Regions
	if to.HeldTo() == "" {
		regions = record.InitialRegions
	}
	var result release.Result
	if hasNoTemplates {
		err = dropRows(d, record, to)
		d.Abandon(err)
	} else {
		result, err = r.mergeBack(d, record, to, previous)
		d.Fail(err)
	}
	result.HeldTo, result.Regions = to.HeldTo(), regions
	return result, err == nil
}

// mergeBack merges the templates of an earlier position.
func (r Rollback) mergeBack(
	d *plan.Draft, record *release.RecordDraft, to release.Position, previous []release.Position,
) (release.Result, error) {
	var earlier *templates.Platform
	var err error
	if to.Release == "" {
		earlier, err = record.InitialPlatform(r.Withdrawn)
	} else {
		earlier, err = r.Load(to.Release)
	}
	if err != nil {
		return release.Result{}, err
	}
	if to.Release != "" {
		to.Version, to.Source = earlier.Version(), release.PositionOf(earlier).Source
	}
	m, err := Options{Platform: earlier, Cache: r.Cache}.start(d, record, true)
	if err != nil {
		return release.Result{}, err
	}
	m.to = to
	m.leaving = slices.Concat(r.Withdrawn, record.Unfinished)
	m.formerNames = r.formerNames(record, len(previous))
	m.arrive = func() {
		record.MoveTo(to, previous)
		if to.Release == "" {
			record.InitialBases, record.InitialRegions = nil, nil
		}
	}
	return m.mergeAll(), nil
}

// formerNames reverses the renames that the releases being left declare. An account that was made
// on one of them has no record of those. It keeps the first kept entries of its way back.
func (r Rollback) formerNames(record *release.RecordDraft, kept int) map[string][]string {
	ids := []string{r.From}
	for _, passedOver := range record.Previous[min(kept+1, len(record.Previous)):] {
		ids = append(ids, passedOver.Release)
	}
	former := map[string][]string{}
	for _, id := range ids {
		left, err := r.Load(id)
		if err != nil {
			continue // a release that is lost can still be left
		}
		for _, from := range slices.Sorted(maps.Keys(left.Renamed())) {
			to := left.Renamed()[from]
			former[to] = append(former[to], from)
		}
	}
	return former
}

// target returns where the account goes, and the way back that is left from there.
func (r Rollback) target(record *release.RecordDraft) (to release.Position, previous []release.Position, ok bool) {
	if record.Release != r.From {
		return record.Position, record.Previous, true
	}
	for i, p := range slices.Backward(record.Previous) {
		if !slices.Contains(r.Withdrawn, p.Release) {
			return p, record.Previous[:i], true
		}
	}
	before := r.Index.Before(r.From)
	return release.Position{Release: before}, nil, record.Created && before != ""
}

// standIn returns where an account from an old backup goes if the root has dropped the
// release that it had before, and else "". The loss of the root's own way back is an error.
func (r Rollback) standIn(id string) string {
	good := r.Index.Current()
	if good == r.From { // A preview has not withdrawn it.
		good = r.Index.Before(r.From)
	}
	if id == "" || id == good {
		return ""
	}
	if _, err := r.Load(id); text.CodeOf(err) != text.CodeUnknownRelease {
		return ""
	}
	return good
}

// skipStranded says what else can be done for an account that has no way back.
func (r Rollback) skipStranded(d *plan.Draft, record *release.RecordDraft) {
	d.Stranded = true
	if record.Created {
		d.Skip("it was created on release " + r.From + ", and the root has no earlier one; upgrade it to another")
		return
	}
	run := "RUN"
	names, _ := state.History(d) // the history command reports what is wrong with it
	for _, name := range names {
		if name.Command == "upgrade" || name.Command == "provision" {
			run = name.Run
		}
	}
	d.Skip("it had no release before " + r.From + "; take its upgrade back with undo --run " + run)
}

// dropRows is the rollback of an account that has only taken rows from the release.
func dropRows(d *plan.Draft, record *release.RecordDraft, to release.Position) error {
	raw, exists, err := d.Read(layout.SchemaFile)
	if exists && err == nil {
		raw = record.Backfilled.Strip(raw, func(row schema.Row) bool { return layout.IsProtected(row.Name) })
		err = d.Write(plan.Put{Path: layout.SchemaFile, Data: raw, Why: "deny-fence"})
	}
	if err != nil {
		return err
	}
	record.MoveTo(to, nil)
	if to.HeldTo() == "" {
		record.InitialRegions = nil
	}
	return record.Save(plan.Late)
}
