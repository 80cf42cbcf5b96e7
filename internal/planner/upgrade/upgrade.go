// Package upgrade brings a platform's templates into an account, keeping what
// its operator changed, and records which release the account is on and which
// of its text is the template's.
package upgrade

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"github.com/sitedesk/sitedesk-account/internal/format/merge"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/planner/settings"
	"github.com/sitedesk/sitedesk-account/internal/planner/specialists"
	"github.com/sitedesk/sitedesk-account/internal/platform"
)

const why = "template"

// Options says what to bring in, and how.
type Options struct {
	Platform  *platform.Platform
	Base      platform.Texts // stands in where the account has recorded no base
	Side      merge.Side
	Prune     bool
	Provision bool // the account is being provisioned, and may be new
	Cache     Cache
}

// Result is what the reconcile that follows needs to know. The zero value is
// that of a run that merged no template.
type Result struct {
	Schema bool // SCHEMA.md was compared with the template
	Pruned specialists.Names
	// After a rollback, Own is the release to reconcile with. If the account had
	// none, Regions may say what the plugins' rows were.
	Own     string
	Regions *Regions
	pass    *pass // nil unless everything was compared
}

// Merged reports whether the account took the platform's templates.
func (r Result) Merged() bool { return r.pass != nil }

// pass is the upgrade of one account.
type pass struct {
	Options
	d       *plan.Draft
	bases   *bases
	release string                  // the id that the account is to have, if any
	back    bool                    // this is a rollback
	leaving []string                // the releases whose additions are taken back
	arrive  func()                  // records the move, once every template is merged
	found   record                  // before the run
	steps   map[string]step         // by key, where the base changes
	open    map[string]openConflict // by key
}

func (o Options) start(b *bases) *pass {
	for _, template := range templatesOf(o.Platform) {
		b.add(template)
	}
	return &pass{
		Options: o, d: b.d, bases: b, release: o.Platform.ID(), leaving: b.Unfinished,
		found: b.clone(), steps: map[string]step{}, open: map[string]openConflict{},
	}
}

// templatesOf lists the texts that can become bases.
func templatesOf(p *platform.Platform) []string {
	t := p.Texts()
	all := slices.AppendSeq([]string{t.Schema, t.Settings.Contract, t.Settings.Defaults}, maps.Values(t.Specialists))
	return slices.AppendSeq(all, maps.Values(t.Agents))
}

// Plan merges the templates into an account. A file that fails stops no other.
func (o Options) Plan(d *plan.Draft) Result {
	b, err := readBases(d, o.Cache)
	if err != nil {
		d.Fail(err)
		return Result{}
	}
	p := o.start(b)
	isNew := o.Provision && b.Source == "" && isBlank(d)
	if o.Platform.IsBuiltIn() && b.Source != fromBuiltIn && !isNew {
		// A wrong schema locks agents out, so a forgotten --platform must not bring the built-in one.
		d.Note("its templates were not refreshed, since it was not made from the embedded defaults; give --platform")
		d.NotRefreshed = true
		if o.Provision && !has(d, settings.ContractPath) && !has(d, settings.DefaultsPath) {
			p.release = ""
			p.settings()
			d.Abandon(b.save(plan.Late))
		}
		return Result{}
	}
	if err := errors.Join(p.refuseBuiltIn(layout.SchemaFile), p.refuseBuiltIn(settings.ContractPath)); err != nil {
		d.Fail(err)
		return Result{}
	}
	b.rememberFormat1()
	b.Created = b.Created || isNew
	return p.mergeAll(func() { b.upgradeTo(o.Platform) })
}

// mergeAll leaves it to Finish to call arrive, if the release has reached the whole account by then.
func (p *pass) mergeAll(arrive func()) Result {
	failures := len(p.d.Errors)
	p.reopenConflicts()
	p.file(layout.SchemaFile, layout.SchemaFile, p.Base.Schema, p.Platform.Texts().Schema)
	pruned := p.agents()
	p.settings()
	if len(p.d.Errors) == failures {
		p.arrive = arrive
	}
	return Result{Schema: true, Pruned: pruned, pass: p}
}

// conclude moves the account to the release, or notes that it is between two. A
// rollback passes over an account that has moved, so it moves none that failed.
func (p *pass) conclude(pruned specialists.Names) {
	b, d := p.bases, p.d
	if d.Routing != nil { // otherwise their routing lines are still there, for the next prune
		for _, name := range pruned {
			b.set(specialistKey(name), "")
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
		b.Unfinished, b.Source = appendLast(b.Unfinished, maxRows, p.release), cmp.Or(b.Source, sourceOf(p.Platform))
	}
	d.Release = b.Release
}

// isPart reports whether a file is one that the built-in platform must never take over.
func isPart(key string) bool { return key == layout.SchemaFile || key == settings.ContractPath }

// refuseBuiltIn fails an account whose schema or contract came from a platform, if this one lacks it.
func (p *pass) refuseBuiltIn(key string) error {
	path, f := templatePath(key), p.bases.Files[key]
	if p.Platform.IsBuiltIn() || !p.Platform.Lacks(path) || f.BuiltIn {
		return nil
	}
	builtIn := p.Platform.Files().Plain()[path]
	if ours, _, _ := p.d.Read(key); f.Base == p.Cache.textID(builtIn) ||
		f.Base == "" && p.bases.sameTemplateText(key, builtIn, ours) {
		return nil
	}
	// With no base, the merge itself replaces nothing unless it is told to.
	olderBase := map[string]string{layout.SchemaFile: p.Base.Schema, settings.ContractPath: p.Base.Settings.Contract}[key]
	if f.Base == "" && (!has(p.d, key) || p.Side != merge.Theirs && olderBase == "") {
		return nil
	}
	return &text.Error{
		File: key, Cause: "it came from a platform, but this one has no " + path + ", and the built-in file must not replace it",
		Cure: "copy the platform directory again, whole", Code: text.CodeInvalidPlatform,
	}
}

// Finish reports the conflicts that are left, and after an upgrade saves its
// records. It comes last, when the files and the routing lines are final.
func (r Result) Finish(d *plan.Draft) {
	p := r.pass
	if p == nil {
		ReportConflicts(d)
		return
	}
	p.conclude(r.Pruned)
	if p.bases.cutShort && d.Routing != nil {
		d.Abandon(specialists.ForgetRestoredLines(d)) // the pending file must outlast them
	}
	d.Fail(p.saveUpgrade())
	d.Fail(saveConflicts(d, p.open))
}

// isBlank reports whether the account has neither a schema nor specialists.
func isBlank(d *plan.Draft) bool { return !has(d, layout.SchemaFile) && !specialists.Present(d) }

func has(d *plan.Draft, path string) bool {
	_, exists, _ := d.Read(path)
	return exists
}

// locate returns the path of the file that a key names, or "" if there is none.
func locate(d *plan.Draft, key string) string {
	if has(d, key) {
		return key
	}
	name, isSpecialist := specialistOf(key)
	if !isSpecialist {
		return ""
	}
	disabled, _ := specialists.DisabledFiles(d) // whoever reads the specialists reports it
	return append(disabled[name], "")[0]
}
