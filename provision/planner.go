package provision

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"github.com/sitedesk/sitedesk-account/internal/format/merge"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/release"
	"github.com/sitedesk/sitedesk-account/internal/settings"
	"github.com/sitedesk/sitedesk-account/internal/specialist"
	"github.com/sitedesk/sitedesk-account/registry"
	"github.com/sitedesk/sitedesk-account/templates"
)

// mergeOptions says what to bring in, and how.
type mergeOptions struct {
	Platform  *templates.Platform
	Base      templates.Texts // stands in where the account has recorded no base
	Side      merge.Side
	Prune     bool
	Provision bool // the account is being provisioned, and may be new
	Cache     release.Cache
}

// accountMerge is the upgrade of one account.
type accountMerge struct {
	mergeOptions
	d       *plan.Draft
	bases   *release.Bases
	release string                          // the id that the account is to have, if any
	back    bool                            // this is a rollback
	leaving []string                        // the releases whose additions are taken back
	arrive  func()                          // records the move, once every template is merged
	found   release.Record                  // before the run
	steps   map[string]release.MergeStep    // by key, where the base changes
	open    map[string]release.OpenConflict // by key
}

func (o mergeOptions) start(b *release.Bases) *accountMerge {
	for _, template := range templatesOf(o.Platform) {
		b.Add(template)
	}
	return &accountMerge{
		mergeOptions: o, d: b.Draft, bases: b, release: o.Platform.ID(), leaving: b.Unfinished,
		found: b.Clone(), steps: map[string]release.MergeStep{}, open: map[string]release.OpenConflict{},
	}
}

// templatesOf lists the texts that can become bases.
func templatesOf(p *templates.Platform) []string {
	t := p.Texts()
	all := slices.AppendSeq([]string{t.Schema, t.Settings.Contract, t.Settings.Defaults}, maps.Values(t.Specialists))
	return slices.AppendSeq(all, maps.Values(t.Agents))
}

// Plan merges the templates into an account. A file that fails stops no other.
func (o mergeOptions) Plan(d *plan.Draft) release.Result {
	b, err := release.ReadBases(d, o.Cache)
	if err != nil {
		d.Fail(err)
		return release.Result{}
	}
	p := o.start(b)
	isNew := o.Provision && b.Source == "" && isBlank(d)
	if o.Platform.IsBuiltIn() && b.Source != release.FromBuiltIn && !isNew {
		// A wrong schema locks agents out, so a forgotten --platform must not bring the built-in one.
		d.Note("its templates were not refreshed, since it was not made from the embedded defaults; give --platform")
		d.NotRefreshed = true
		if o.Provision && !release.HasFile(d, settings.ContractPath) && !release.HasFile(d, settings.DefaultsPath) {
			p.release = ""
			p.settings()
			d.Abandon(b.Save(plan.Late))
		}
		return release.Result{}
	}
	if err := errors.Join(p.refuseBuiltIn(layout.SchemaFile), p.refuseBuiltIn(settings.ContractPath)); err != nil {
		d.Fail(err)
		return release.Result{}
	}
	b.RememberFormat1()
	b.Created = b.Created || isNew
	return p.mergeAll(func() { b.UpgradeTo(o.Platform) })
}

// mergeAll leaves it to Finish to call arrive, if the release has reached the whole account by then.
func (p *accountMerge) mergeAll(arrive func()) release.Result {
	failures := len(p.d.Errors)
	p.reopenConflicts()
	p.file(layout.SchemaFile, layout.SchemaFile, p.Base.Schema, p.Platform.Texts().Schema)
	pruned := p.agents()
	p.settings()
	if len(p.d.Errors) == failures {
		p.arrive = arrive
	}
	return release.Result{Schema: true, Pruned: pruned, Bases: p.bases, Save: func() { p.finish(pruned) }}
}

// conclude moves the account to the release, or notes that it is between two. A
// rollback passes over an account that has moved, so it moves none that failed.
func (p *accountMerge) conclude(pruned specialist.Names) {
	b, d := p.bases, p.d
	if d.Routing != nil { // otherwise their routing lines are still there, for the next prune
		for _, name := range pruned {
			b.Set(release.SpecialistKey(name), "")
		}
	}
	switch {
	case p.arrive != nil && (d.Routing != nil || len(pruned) == 0) && (!p.back || len(d.Errors) == 0):
		for key, f := range b.Files {
			if slices.Contains(b.Unfinished, f.Since) {
				f.Since = p.release
				b.Files[key] = f
			}
		}
		p.arrive()
	case len(p.steps)+len(pruned) > 0 && p.release != b.Release:
		b.Unfinished, b.Source = release.AppendLast(b.Unfinished, release.MaxUnfinished, p.release), cmp.Or(b.Source, release.SourceOf(p.Platform))
	}
	d.Release = b.Release
}

// refuseBuiltIn fails an account whose schema or contract came from a platform, if this one lacks it.
func (p *accountMerge) refuseBuiltIn(key string) error {
	path, f := release.TemplatePath(key), p.bases.Files[key]
	if p.Platform.IsBuiltIn() || !p.Platform.Lacks(path) || f.BuiltIn {
		return nil
	}
	builtIn := p.Platform.Files().Plain()[path]
	if ours, _, _ := p.d.Read(key); f.Base == p.Cache.TextID(builtIn) ||
		f.Base == "" && p.bases.SameTemplateText(key, builtIn, ours) {
		return nil
	}
	// With no base, the merge itself replaces nothing unless it is told to.
	olderBase := map[string]string{layout.SchemaFile: p.Base.Schema, settings.ContractPath: p.Base.Settings.Contract}[key]
	if f.Base == "" && (!release.HasFile(p.d, key) || p.Side != merge.Theirs && olderBase == "") {
		return nil
	}
	return &text.Error{
		File: key, Cause: "it came from a platform, but this one has no " + path + ", and the built-in file must not replace it",
		Cure: "copy the platform directory again, whole", Code: text.CodeInvalidPlatform,
	}
}

func (p *accountMerge) finish(pruned specialist.Names) {
	d := p.d
	p.conclude(pruned)
	if p.bases.CutShort && d.Routing != nil {
		d.Abandon(registry.ForgetRestoredLines(d)) // the pending file must outlast them
	}
	d.Fail(p.saveUpgrade())
	d.Fail(release.SaveConflicts(d, p.open))
}

// isBlank reports whether the account has neither a schema nor specialists.
func isBlank(d *plan.Draft) bool {
	return !release.HasFile(d, layout.SchemaFile) && !registry.Present(d)
}
