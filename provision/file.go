package provision

import (
	"cmp"
	"errors"

	"github.com/sitedesk/sitedesk-account/internal/format/merge"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/release"
	"github.com/sitedesk/sitedesk-account/internal/settings"
)

// file merges one template into the file at path. key names it in the records.
func (p *accountMerge) file(key, path, olderBase, template string) {
	ours, exists, err := p.d.Read(path)
	result := merge.Result{Text: template, Base: template}
	own := p.bases.Own
	switch {
	case err != nil:
	case !exists && p.back && key != layout.SchemaFile && p.bases.Files[key].Base != "":
		p.bases.Set(key, template) // the operator deleted it, and that stays
		return
	case exists && (key != layout.SchemaFile || !release.IsBlankText(ours)):
		var base string
		base, ours, own = p.prepare(key, olderBase, ours, template)
		if ours != template || base != template {
			result, err = p.Cache.Merge(key, base, ours, template, p.Side)
		}
	}
	if err != nil {
		p.d.Fail(text.InFile(path, err))
	} else if p.put(key, path, template, result, own) && key == layout.SchemaFile {
		p.recordUnbasedRows(ours, result)
	}
}

// base is the template that a file was last merged with, or else the older one.
func (p *accountMerge) base(key, older string) string {
	if f := p.bases.Files[key]; f.Base != "" && p.bases.NewTexts[f.Base] == "" {
		// A file that nobody has edited is its own base, which spares reading the stored one.
		if ours, _, _ := p.d.Read(key); ours != "" {
			p.bases.Add(ours)
		}
	}
	return cmp.Or(p.bases.Get(key), older)
}

// prepare returns the base and the file to merge with a template, such that
// what differs between the two is what the operator did.
func (p *accountMerge) prepare(key, olderBase, ours, template string) (base, file string, own release.OwnRules) {
	base, own = p.base(key, olderBase), p.bases.Own
	if key == layout.SchemaFile {
		base, ours = p.bases.Backfilled.Apply(base, ours, template)
	}
	outdated := ours != base && p.Side != merge.Ours && p.bases.Outdated(key, ours)
	if base == template && !outdated {
		return base, ours, own
	}
	own = p.Cache.FindOwn(own, key, base, ours)
	if outdated {
		base = ours
	}
	base, ours = own.Protect(key, base, ours, template)
	return base, ours, own
}

// put plans a merged file, and records its new base. It reports whether it could.
func (p *accountMerge) put(key, path, template string, result merge.Result, own release.OwnRules) bool {
	b := p.bases
	before, existed, _ := p.d.Read(path)
	if err := b.Err; err != nil {
		p.d.Fail(err)
		return false
	}
	if err := p.d.Write(plan.Put{Path: path, Data: result.Text, Why: release.WhyTemplate}); err != nil {
		p.d.Fail(err)
		return false
	}
	delete(p.open, key)
	if len(result.Conflicts) > 0 {
		p.open[key] = release.NewConflict(path, template, result)
	}
	was, known := b.Files[key]
	b.Set(key, result.Base)
	if result.Base == "" {
		return true
	}
	if p.Side == merge.Ours {
		b.Keep(key, result.Text)
	}
	f := b.Files[key]
	if f.Base != was.Base || result.Text != before {
		s := release.MergeStep{From: was.Base}
		if existed {
			s.Before = p.Cache.TextID(before)
		}
		p.steps[key], b.Own = s, own.Hidden(key, result.Base, result.Text)
	}
	if !existed && !known {
		f.Since = p.release
	}
	f.BuiltIn = release.IsCorePart(key) && p.Platform.Lacks(release.TemplatePath(key)) && (f.BuiltIn || f.Base != was.Base)
	b.Files[key] = f
	return true
}

// recordUnbasedRows follows the schema's merge. A base holds the backfilled
// rows from now on; without one, the deny rows that arrived are backfilled too.
func (p *accountMerge) recordUnbasedRows(before string, result merge.Result) {
	if result.Base != "" {
		p.bases.Backfilled = release.Backfill{}
	} else if docs, ok := release.ParseSchemas(layout.SchemaFile, before, result.Text); ok {
		p.bases.Backfilled = p.bases.Backfilled.Add(docs[0], docs[1], p.Platform.Schema())
	}
}

// settings merges the contract and its defaults together, so that they stay a pair.
func (p *accountMerge) settings() {
	theirs := p.Platform.Texts().Settings
	base, ours, own := theirs, theirs, p.bases.Own
	read := func(key, olderBase string, base, ours *string) error {
		raw, exists, err := p.d.Read(key)
		if exists && err == nil {
			var found release.OwnRules
			*base, *ours, found = p.prepare(key, olderBase, raw, *ours)
			if key == settings.ContractPath {
				own = found
			}
		}
		return err
	}
	err := errors.Join(
		read(settings.ContractPath, p.Base.Settings.Contract, &base.Contract, &ours.Contract),
		read(settings.DefaultsPath, p.Base.Settings.Defaults, &base.Defaults, &ours.Defaults))
	if err != nil {
		p.d.Fail(err)
		return
	}
	contract, defaults := merge.Result{
		Text: theirs.Contract,
		Base: theirs.Contract,
	}, merge.Result{
		Text: theirs.Defaults,
		Base: theirs.Defaults,
	}
	if ours != theirs {
		if contract, defaults, err = p.Cache.MergePair(base, ours, theirs, p.Side); err != nil {
			p.d.Fail(text.InDir(p.d.Dir()+"/"+layout.ClaudeDir, err))
			return
		}
	}
	p.put(settings.ContractPath, settings.ContractPath, theirs.Contract, contract, own)
	p.put(settings.DefaultsPath, settings.DefaultsPath, theirs.Defaults, defaults, p.bases.Own)
}
