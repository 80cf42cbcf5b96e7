package provision

import (
	"cmp"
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

// rollbackPlanner takes accounts off withdrawn releases, by merging the one that each had before.
type rollbackPlanner struct {
	Withdrawn []string // no account stays on one of these, or goes back to one
	Index     release.Index
	Load      func(id string) (*templates.Platform, error)
	Cache     release.Cache

	From string // the one that the account in hand leaves; Plan sets it
}

// releaseToLeave returns the first withdrawn release that an account has anything of, or "".
func (r rollbackPlanner) releaseToLeave(b *release.Bases) string {
	ids := slices.Concat(b.Releases(), b.Unfinished)
	if b.CutShort {
		ids = append(ids, b.Left...)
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
func (r rollbackPlanner) Plan(d *plan.Draft) (release.Result, bool) {
	b, err := release.ReadBases(d, r.Cache)
	if err != nil {
		d.Fail(err)
		return release.Result{}, false
	}
	d.Release, r.From = b.Release, r.releaseToLeave(b)
	if r.From == "" {
		return release.Result{}, false
	}
	d.Subject = r.From
	unfinished := slices.Contains(b.Unfinished, r.From)
	if release.IsHeld(d) {
		release.SkipHeld(d)
		return release.Result{}, false
	}
	to, previous, ok := r.target(b)
	if !ok || to.Release == "" && b.Format1 == nil && unfinished {
		r.skipStranded(d, b)
		return release.Result{}, false
	}
	if r.wasDropped(to.Release) {
		to, previous = release.Position{Release: r.Index.Current()}, nil
	}
	to.Rows = release.Without(to.Rows, r.Withdrawn...)
	result := release.Result{Own: to.HeldTo()}
	if result.Own == "" {
		result.Regions = b.Regions
	}
	if to.Release == "" && b.Format1 == nil {
		return result, dropRows(b, to)
	}

	var from *templates.Platform
	if to.Release == "" {
		from, err = b.Format1Platform(r.Withdrawn)
	} else if from, err = r.Load(to.Release); err == nil {
		to.Version, to.Source = from.Version(), release.SourceOf(from)
	}
	if err != nil {
		d.Fail(err)
		return release.Result{}, false
	}
	p := mergeOptions{Platform: from, Cache: r.Cache}.start(b)
	p.release, p.back, p.leaving = to.Release, true, slices.Concat(r.Withdrawn, b.Unfinished)
	merged := p.mergeAll(func() {
		b.MoveTo(to, previous)
		if to.Release == "" {
			b.Format1, b.Regions = nil, nil
		}
	})
	merged.Own, merged.Regions = result.Own, result.Regions
	return merged, true
}

// target returns where the account goes, and the way back that is left from there.
func (r rollbackPlanner) target(b *release.Bases) (to release.Position, previous []release.Position, ok bool) {
	to, previous = b.Position, b.Previous
	if to.Release != r.From {
		return to, previous, true
	}
	for i, p := range slices.Backward(previous) {
		if !slices.Contains(r.Withdrawn, p.Release) {
			return p, previous[:i], true
		}
	}
	before := r.Index.Before(r.From)
	return release.Position{Release: before}, nil, b.Created && before != ""
}

// wasDropped reports whether the root has moved on and no longer stores a release. An account
// from an old backup then goes to the current one.
func (r rollbackPlanner) wasDropped(id string) bool {
	if id == "" || r.From == r.Index.Named || r.Index.Current() == "" || slices.Contains(r.Withdrawn, r.Index.Current()) {
		return false
	}
	_, err := r.Load(id)
	return text.CodeOf(err) == text.CodeUnknownRelease
}

// skipStranded says what else can be done for an account that has no way back.
func (r rollbackPlanner) skipStranded(d *plan.Draft, b *release.Bases) {
	d.Stranded = true
	if b.Created {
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
func dropRows(b *release.Bases, to release.Position) bool {
	raw, exists, err := b.Draft.Read(layout.SchemaFile)
	if exists && err == nil {
		raw = b.Backfilled.Strip(raw, func(row schema.Row) bool { return layout.IsProtected(row.Name) })
		err = b.Draft.Write(plan.Put{Path: layout.SchemaFile, Data: raw, Why: "deny-fence"})
	}
	if err == nil {
		b.MoveTo(to, nil)
		if to.HeldTo() == "" {
			b.Regions = nil
		}
		err = b.Save(plan.Late)
	}
	b.Draft.Abandon(err)
	return err == nil
}

// prunes reports whether a file that the platform lacks goes, if it is unedited.
func (p *accountMerge) prunes(key string) bool {
	return p.Prune || slices.Contains(p.leaving, p.bases.Files[key].Since)
}

// renames maps specialists' names in the account to those in the platform: its
// own renames, and the reverse of those of a release that is being left.
func (p *accountMerge) renames() map[string]string {
	renames := map[string]string{}
	maps.Copy(renames, p.Platform.Renamed())
	bundled := p.Platform.Texts().Specialists
	for key, f := range p.bases.Files {
		name, _ := release.SpecialistOf(key)
		for _, former := range f.FormerKeys() {
			was, ok := release.SpecialistOf(former)
			if to := cmp.Or(p.Platform.Renamed()[was], was); ok && bundled[to] != "" && bundled[name] == "" &&
				p.Platform.Renamed()[name] == "" {
				renames[name] = to
			}
		}
	}
	return renames
}
