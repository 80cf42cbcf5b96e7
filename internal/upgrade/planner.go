// Package upgrade brings an account to a tree of wanted files, and keeps its edits. An upgrade,
// a rollback and a change of tier or values are that one merge.
package upgrade

import (
	"cmp"
	"maps"
	"slices"

	"github.com/sitedesk/sitedesk-account/internal/format/merge"
	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/release"
	"github.com/sitedesk/sitedesk-account/internal/settings"
	"github.com/sitedesk/sitedesk-account/internal/specialist"
	"github.com/sitedesk/sitedesk-account/registry"
	"github.com/sitedesk/sitedesk-account/templates"
)

// Options says what to bring in, and how.
type Options struct {
	Platform *templates.Platform
	// Base is an older platform's files. They stand in where the account has recorded no base.
	Base  map[string]templates.Entry
	Side  merge.Side
	Prune bool
	// Provision says that the account may be new, and gets the files back that were deleted.
	Provision bool
	Cache     release.Cache
}

// accountMerge brings one account to a tree of wanted files.
type accountMerge struct {
	Options
	d      *plan.Draft
	record *release.RecordDraft
	wanted map[string]templates.Entry // by key
	to     release.Position           // where the account is once every wanted file is merged
	arrive func()                     // records that move

	// only, unless it is nil, lists the files to plan. The account then stays on its release, and nothing is renamed.
	only []string

	// For a rollback.
	goesBack    bool
	leaving     []string            // the releases whose additions are taken back
	formerNames map[string][]string // what those releases say a specialist was called before

	specialists   specialistFiles
	heldBack      map[string]bool                 // the keys that an earlier step has failed
	conflicts     map[string]release.OpenConflict // by key
	wantedFolders map[string]bool                 // once they have been needed
	removed       []string                        // the keys of dropped files that are gone
	unrouted      specialist.Names
	givesBack     bool // a withheld file returns
	reached       bool // the release has changed a file or a base
}

// start renders the platform for the account.
func (o Options) start(d *plan.Draft, record *release.RecordDraft, goesBack bool) (*accountMerge, error) {
	wanted, err := record.Render(o.Platform, goesBack)
	if err != nil {
		return nil, err
	}
	for _, entry := range wanted {
		record.AddText(entry.Data)
	}
	return &accountMerge{
		Options: o, d: d, record: record, wanted: wanted, goesBack: goesBack,
		to:       release.PositionOf(o.Platform),
		arrive:   func() { record.UpgradeTo(o.Platform) },
		leaving:  record.Unfinished,
		heldBack: map[string]bool{}, conflicts: map[string]release.OpenConflict{},
	}, nil
}

// Plan merges the templates into an account. A file that fails stops no other.
func (o Options) Plan(d *plan.Draft) release.Result {
	record, err := release.OpenRecord(d, o.Cache)
	var m *accountMerge
	if err == nil {
		m, err = o.start(d, record, false)
	}
	if err != nil {
		d.Fail(err)
		return release.Result{}
	}
	isNew := o.Provision && record.Source == "" && IsBlank(d)
	if o.Platform.IsBuiltIn() && record.Source != release.FromBuiltIn && !isNew {
		m.withoutPlatform()
		return release.Result{}
	}
	if err := m.checkStandIns(); err != nil {
		d.Fail(err)
		return release.Result{}
	}
	record.KeepInitialBases()
	record.Created = record.Created || isNew
	return m.mergeAll()
}

// mergeAll plans every file. The records follow when the result is finished,
// since reconcile still changes the schema and the routing lines.
func (m *accountMerge) mergeAll() release.Result {
	m.reopenConflicts()
	renamed, errRenames := m.followRenames()
	errParking := m.parkDisabled()
	described := m.describeSpecialists()

	errs := []error{errRenames, errParking}
	for _, key := range m.keys() {
		errs = append(errs, m.planFile(key))
	}
	if m.covers(settings.DefaultsPath) || m.covers(settings.ContractPath) {
		errs = append(errs, m.mergeSettings())
	}
	errs = append(errs, registry.RenameLines(m.d, renamed))
	errs = append(errs, registry.FollowDescriptions(m.d, described))

	allMerged := true
	for _, err := range errs {
		m.d.Fail(err)
		allMerged = allMerged && err == nil
	}
	slices.Sort(m.unrouted)
	return release.Result{
		SchemaMerged: m.covers(layout.SchemaFile), Unrouted: m.unrouted,
		Record: m.record, Save: func() { m.finish(allMerged) },
	}
}

// covers reports whether a file is among those to plan.
func (m *accountMerge) covers(key string) bool { return m.only == nil || slices.Contains(m.only, key) }

// keys lists the files that the account was given and should no longer have, and then
// the wanted ones. In that order, a file can take the place of a folder, and the reverse.
func (m *accountMerge) keys() []string {
	if m.only != nil {
		return m.only
	}
	var dropped []string
	for _, key := range slices.AppendSeq(m.record.Keys(), maps.Keys(m.Base)) {
		if _, wanted := m.wanted[key]; !wanted {
			dropped = append(dropped, key)
		}
	}
	wanted := slices.Collect(maps.Keys(m.wanted))
	templates.SortPaths(dropped)
	templates.SortPaths(wanted)
	return append(slices.Compact(dropped), wanted...)
}

// planFile creates, merges, withholds or drops one file.
func (m *accountMerge) planFile(key string) error {
	entry, wanted := m.wanted[key]
	switch {
	case m.heldBack[key]:
		return nil
	case !wanted:
		return m.drop(key)
	case entry.Withheld:
		return m.withhold(key)
	case entry.Err != nil:
		return entry.Err
	case entry.Kind.Paired:
		return nil
	}
	return m.mergeFile(key, entry)
}

// finish plans the records.
func (m *accountMerge) finish(allMerged bool) {
	d, record := m.d, m.record
	linesAreFinal := d.Routing != nil
	for _, key := range m.removed {
		// While its routing line may be left, the record says that the next run must remove it.
		if linesAreFinal || !templates.KindOf(key).Switchable {
			record.Forget(key)
		}
	}
	if m.reached {
		m.recordAliases()
	}
	// If anything failed, a rollback keeps the recorded release, so that the next one tries this account again.
	needsLines := len(m.unrouted) > 0 || m.givesBack
	complete := allMerged && (linesAreFinal || !needsLines) && (!m.goesBack || len(d.Errors) == 0)
	continuesARun := record.Interruption != nil || len(record.Unfinished) > 0 || m.only != nil
	switch {
	case m.only != nil:
		// A specialist that came back may have left its saved lines, which the next run then removes.
		if !complete || !linesAreFinal {
			record.MarkProfileUnfinished()
		}
	case complete:
		for key, f := range record.Files {
			if slices.Contains(record.Unfinished, f.Since) {
				record.Update(key, func(f *release.FileRecord) { f.Since = m.to.Release })
			}
		}
		m.arrive()
	case m.to.Release == record.Release && record.ProfileDigest != "":
		record.MarkProfileUnfinished()
	case m.reached && m.to.Release != record.Release:
		record.MarkUnfinished(m.to.Release)
		record.Source = cmp.Or(record.Source, release.PositionOf(m.Platform).Source)
	}
	d.Release = record.Release
	if continuesARun && linesAreFinal {
		d.Abandon(registry.ForgetRestoredLines(d))
	}
	d.Fail(release.SaveConflicts(d, m.conflicts))
	// Without the record, what this run writes would pass for the operator's edits.
	d.Abandon(record.Save(plan.Late))
}

// reopenConflicts starts with the last run's conflicts, which stay for each file
// that this one cannot merge. Where an edit has settled one since, the base
// moves on, or the template's own text would count as the operator's.
func (m *accountMerge) reopenConflicts() {
	open, _ := release.ReadConflicts(m.d) // this run writes a damaged record again
	for key, c := range open {
		m.conflicts[key] = c
		ours, _, err := m.d.Read(c.Path)
		if err != nil || c.Link || c.IsUnchanged(ours) {
			continue
		}
		base, _ := m.record.Base(key)
		if base != string(c.Base) {
			continue
		}
		result, err := c.Merge(m.d, key, merge.Report)
		if err == nil && result.Text == ours && result.Base != "" {
			m.record.SetBase(key, result.Base)
		}
	}
}

// IsBlank reports whether the account has neither a schema nor specialists.
func IsBlank(d *plan.Draft) bool { return !hasFile(d, layout.SchemaFile) && !registry.Present(d) }

func hasFile(d *plan.Draft, path string) bool {
	_, exists, _ := d.Read(path)
	return exists
}
