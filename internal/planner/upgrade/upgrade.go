// Package upgrade brings a platform's templates into an account, keeping what
// its operator changed, and remembers what it last wrote there.
package upgrade

import (
	"cmp"
	"errors"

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
}

// Result is what the reconcile that follows needs to know.
type Result struct {
	Schema bool // SCHEMA.md was compared with the template
	Pruned specialists.Names
	pass   *pass // nil unless everything was compared
}

// pass is the upgrade of one account.
type pass struct {
	Options
	d     *plan.Draft
	bases bases
	open  map[string]openConflict // by key
}

// Plan merges the templates into an account. A file that fails stops no other.
func (o Options) Plan(d *plan.Draft) (done Result) {
	from, err := readSource(d)
	p := pass{Options: o, d: d, open: map[string]openConflict{}}
	if err == nil {
		p.bases, err = readBases(d)
	}
	if err != nil {
		d.Fail(err)
		return done
	}
	if o.Platform.Dir() == "" && from != fromEmbedded && (from != "" || !o.Provision || !isBlank(d)) {
		// A wrong schema locks agents out, so a forgotten --platform must not bring the built-in one.
		d.Note("its templates were not refreshed, since it was not made from the embedded defaults; give --platform")
		if o.Provision && !has(d, settings.ContractPath) && !has(d, settings.DefaultsPath) {
			p.settings()
			d.Fail(p.bases.save(d))
		}
		return done
	}
	if err := saveSource(d, o.Platform); err != nil {
		d.Fail(err)
		return done
	}
	p.file(layout.SchemaFile, layout.SchemaFile, o.Base.Schema, o.Platform.Texts().Schema)
	pruned := p.specialists()
	p.settings()
	return Result{Schema: true, Pruned: pruned, pass: &p}
}

// Finish reports the conflicts that are left, and after an upgrade saves its
// records. It comes last, when the files and the routing lines are final.
func (done Result) Finish(d *plan.Draft) {
	p := done.pass
	if p == nil {
		ReportConflicts(d)
		return
	}
	if d.Routing != nil { // otherwise their routing lines are still there, for the next prune
		for _, name := range done.Pruned {
			p.bases.set(specialistKey(name), "")
		}
	}
	d.Fail(p.bases.save(d))
	d.Fail(saveConflicts(d, p.open))
}

// isBlank reports whether the account has neither a schema nor specialists.
func isBlank(d *plan.Draft) bool { return !has(d, layout.SchemaFile) && !specialists.Present(d) }

func has(d *plan.Draft, path string) bool {
	_, exists, _ := d.Read(path)
	return exists
}

// RestoreSchema writes a missing SCHEMA.md from the template that is known to
// be the account's, and reports whether it did.
func RestoreSchema(d *plan.Draft, from *platform.Platform) bool {
	if has(d, layout.SchemaFile) {
		return false
	}
	source, err := readSource(d)
	if err == nil && from.Dir() == "" && source != fromEmbedded {
		err = &text.Error{File: layout.SchemaFile, Cause: "it is missing, and the embedded schema may not be this account's", Cure: "give --platform, or restore the file"}
	}
	p := pass{Options: Options{Platform: from}, d: d}
	if err == nil {
		p.bases, err = readBases(d)
	}
	if err == nil {
		p.file(layout.SchemaFile, layout.SchemaFile, "", from.Texts().Schema)
		err = p.bases.save(d)
	}
	d.Fail(err)
	return err == nil
}

// Specialists returns the templates that an account's specialists may come from.
func Specialists(d *plan.Draft, p *platform.Platform) map[string]string {
	if from, _ := readSource(d); p.Dir() == "" && from != fromEmbedded {
		return nil
	}
	return p.Texts().Specialists
}

// file merges one template into the file at path. key names it in the records.
func (p *pass) file(key, path, olderBase, template string) {
	ours, exists, err := p.d.Read(path)
	result := merge.Result{Text: template, Base: template}
	if exists && err == nil {
		result, err = merger(key)(p.base(key, olderBase), ours, template, p.Side)
	}
	if err != nil {
		p.d.Fail(text.InFile(path, err))
		return
	}
	p.put(key, path, template, result)
}

func (p *pass) base(key, older string) string { return cmp.Or(string(p.bases.Files[key]), older) }

func (p *pass) put(key, path, template string, result merge.Result) {
	if err := p.d.Write(plan.Put{Path: path, Data: result.Text, Why: why}); err != nil {
		p.d.Fail(err)
		return
	}
	p.bases.set(key, result.Base)
	if len(result.Conflicts) > 0 {
		p.open[key] = newConflict(path, template, result)
	}
}

func merger(key string) func(base, ours, theirs string, side merge.Side) (merge.Result, error) {
	switch key {
	case layout.SchemaFile:
		return merge.Schema
	case settings.ContractPath:
		return settings.MergeContract
	case settings.DefaultsPath:
		return settings.MergeDefaults
	}
	return merge.Text
}

// settings merges the contract and its defaults together, so that they stay a pair.
func (p *pass) settings() {
	theirs := p.Platform.Texts().Settings
	base := settings.Pair{Contract: p.base(settings.ContractPath, p.Base.Settings.Contract), Defaults: p.base(settings.DefaultsPath, p.Base.Settings.Defaults)}
	ours := theirs
	read := func(path string, ours, base *string) error {
		raw, exists, err := p.d.Read(path)
		if exists {
			*ours = raw
		} else {
			*base = *ours
		}
		return err
	}
	if err := errors.Join(read(settings.ContractPath, &ours.Contract, &base.Contract), read(settings.DefaultsPath, &ours.Defaults, &base.Defaults)); err != nil {
		p.d.Fail(err)
		return
	}
	contract, defaults := merge.Result{Text: theirs.Contract, Base: theirs.Contract}, merge.Result{Text: theirs.Defaults, Base: theirs.Defaults}
	if ours != theirs {
		var err error
		if contract, defaults, err = settings.MergePair(base, ours, theirs, p.Side); err != nil {
			p.d.Fail(text.InDir(p.d.Dir+"/.claude", err))
			return
		}
	}
	p.put(settings.ContractPath, settings.ContractPath, theirs.Contract, contract)
	p.put(settings.DefaultsPath, settings.DefaultsPath, theirs.Defaults, defaults)
}
