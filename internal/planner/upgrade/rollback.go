package upgrade

import (
	"cmp"
	"maps"
	"slices"

	"github.com/sitedesk/sitedesk-account/internal/format/schema"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/planner/settings"
	"github.com/sitedesk/sitedesk-account/internal/platform"
	"github.com/sitedesk/sitedesk-account/internal/state"
)

// Rollback takes accounts off a release, by merging the one that each had before.
type Rollback struct {
	From      string
	Withdrawn []string // no account goes back to one of these, From among them
	Fallback  string   // where an account that was created on From goes, or ""
	Load      func(id string) (*platform.Platform, error)
	Cache     Cache
}

// Plan reports false for an account that it leaves alone: one that has nothing
// of the release, or that it skips or fails.
func (r Rollback) Plan(d *plan.Draft) (Result, bool) {
	b, err := readBases(d, r.Cache)
	if err != nil {
		d.Fail(err)
		return Result{}, false
	}
	d.Release = b.Release
	unfinished := slices.Contains(b.Unfinished, r.From)
	if !slices.Contains(b.releases(), r.From) && !unfinished && (!b.cutShort || !slices.Contains(b.Left, r.From)) {
		return Result{}, false
	}
	if IsHeld(d) {
		SkipHeld(d)
		return Result{}, false
	}
	to, previous, ok := r.target(b)
	if !ok || to.Release == "" && b.Format1 == nil && unfinished {
		r.skipStranded(d, b)
		return Result{}, false
	}
	to.Rows = without(to.Rows, r.Withdrawn...)
	result := Result{Own: to.own()}
	if result.Own == "" {
		result.Regions = b.Regions
	}
	if to.Release == "" && b.Format1 == nil {
		return result, dropRows(b, to)
	}

	var from *platform.Platform
	if to.Release == "" {
		from, err = b.format1Platform(r.Withdrawn)
	} else if from, err = r.Load(to.Release); err == nil {
		to.Version, to.Source = from.Version(), sourceOf(from)
	}
	if err != nil {
		d.Fail(err)
		return Result{}, false
	}
	p := Options{Platform: from, Cache: r.Cache}.start(b)
	p.release, p.back, p.leaving = to.Release, true, slices.Concat(r.Withdrawn, b.Unfinished)
	merged := p.mergeAll(func() {
		b.moveTo(to, previous)
		if to.Release == "" {
			b.Format1, b.Regions = nil, nil
		}
	})
	merged.Own, merged.Regions = result.Own, result.Regions
	return merged, true
}

// target returns where the account goes, and the way back that is left from there.
func (r Rollback) target(b *bases) (to position, previous []position, ok bool) {
	to, previous = b.position, b.Previous
	if to.Release != r.From {
		return to, previous, true
	}
	for i, p := range slices.Backward(previous) {
		if !slices.Contains(r.Withdrawn, p.Release) {
			return p, previous[:i], true
		}
	}
	return position{Release: r.Fallback}, nil, b.Created && r.Fallback != ""
}

// skipStranded says what else can be done for an account that has no way back.
func (r Rollback) skipStranded(d *plan.Draft, b *bases) {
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
func dropRows(b *bases, to position) bool {
	raw, exists, err := b.d.Read(layout.SchemaFile)
	if exists && err == nil {
		raw = b.Backfilled.strip(raw, func(row schema.Row) bool { return layout.IsProtected(row.Name) })
		err = b.d.Write(plan.Put{Path: layout.SchemaFile, Data: raw, Why: "deny-fence"})
	}
	if err == nil {
		b.moveTo(to, nil)
		if to.own() == "" {
			b.Regions = nil
		}
		err = b.save(plan.Late)
	}
	b.d.Abandon(err)
	return err == nil
}

// format1Platform is a platform of the templates that format 1 had recorded. A
// file for which it had none keeps its base, unless a withdrawn release added it.
func (b *bases) format1Platform(withdrawn []string) (*platform.Platform, error) {
	ids := maps.Clone(b.Format1)
	for key, f := range b.Files {
		renamed := slices.ContainsFunc(f.formerKeys(), func(former string) bool { return b.Format1[former] != "" })
		if ids[key] == "" && !renamed && (isPart(key) || key == settings.DefaultsPath || !slices.Contains(withdrawn, f.Since)) {
			ids[key] = f.Base
		}
	}
	files := platform.Files{}
	files[platform.SchemaFile], _, _ = b.d.Read(layout.SchemaFile)
	for key, id := range ids {
		files[templatePath(key)] = b.text(id)
		if files[templatePath(key)] == "" {
			return nil, &text.Error{
				File: state.BaseTextsFile, Cause: "it has lost the earlier template of " + text.Printable(key),
				Cure: "restore it from a backup, or upgrade to the earlier platform", Code: text.CodeDamagedState,
			}
		}
	}
	return platform.FromFiles(files)
}

// prunes reports whether a file that the platform lacks goes, if it is unedited.
func (p *pass) prunes(key string) bool {
	return p.Prune || slices.Contains(p.leaving, p.bases.Files[key].Since)
}

// renames maps specialists' names in the account to those in the platform: its
// own renames, and the reverse of those of a release that is being left.
func (p *pass) renames() map[string]string {
	renames := map[string]string{}
	maps.Copy(renames, p.Platform.Renamed())
	bundled := p.Platform.Texts().Specialists
	for key, f := range p.bases.Files {
		name, _ := specialistOf(key)
		for _, former := range f.formerKeys() {
			was, ok := specialistOf(former)
			if to := cmp.Or(p.Platform.Renamed()[was], was); ok && bundled[to] != "" && bundled[name] == "" &&
				p.Platform.Renamed()[name] == "" {
				renames[name] = to
			}
		}
	}
	return renames
}
