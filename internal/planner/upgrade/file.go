package upgrade

import (
	"cmp"
	"errors"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/merge"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/planner/settings"
	"github.com/sitedesk/sitedesk-account/internal/planner/specialists"
)

// file merges one template into the file at path. key names it in the records.
func (p *pass) file(key, path, olderBase, template string) {
	ours, exists, err := p.d.Read(path)
	result := merge.Result{Text: template, Base: template}
	own := p.bases.Own
	switch {
	case err != nil:
	case !exists && p.back && key != layout.SchemaFile && p.bases.Files[key].Base != "":
		p.bases.set(key, template) // the operator deleted it, and that stays
		return
	case exists && (key != layout.SchemaFile || !isEmpty(ours)):
		var base string
		base, ours, own = p.prepare(key, olderBase, ours, template)
		if ours != template || base != template {
			result, err = p.Cache.merge(key, base, ours, template, p.Side)
		}
	}
	if err != nil {
		p.d.Fail(text.InFile(path, err))
	} else if p.put(key, path, template, result, own) && key == layout.SchemaFile {
		p.recordUnbasedRows(ours, result)
	}
}

// isEmpty is for SCHEMA.md, whose emptiness is an accident that lifts every rule.
func isEmpty(raw string) bool {
	decoded, _, err := text.Decode(raw)
	return err == nil && strings.TrimSpace(decoded) == ""
}

// base is the template that a file was last merged with, or else the older one.
func (p *pass) base(key, older string) string {
	if f := p.bases.Files[key]; f.Base != "" && p.bases.texts[f.Base] == "" {
		// A file that nobody has edited is its own base, which spares reading the stored one.
		if ours, _, _ := p.d.Read(key); ours != "" {
			p.bases.add(ours)
		}
	}
	return cmp.Or(p.bases.get(key), older)
}

// prepare returns the base and the file to merge with a template, such that
// what differs between the two is what the operator did.
func (p *pass) prepare(key, olderBase, ours, template string) (base, file string, own ownRules) {
	base, own = p.base(key, olderBase), p.bases.Own
	if key == layout.SchemaFile {
		base, ours = p.bases.Backfilled.apply(base, ours, template)
	}
	outdated := ours != base && p.Side != merge.Ours && p.bases.outdated(key, ours)
	if base == template && !outdated {
		return base, ours, own
	}
	own = p.Cache.findOwn(own, key, base, ours)
	if outdated {
		base = ours
	}
	base, ours = own.protect(key, base, ours, template)
	return base, ours, own
}

// put plans a merged file, and records its new base. It reports whether it could.
func (p *pass) put(key, path, template string, result merge.Result, own ownRules) bool {
	b := p.bases
	before, existed, _ := p.d.Read(path)
	if err := b.err; err != nil {
		p.d.Fail(err)
		return false
	}
	if err := p.d.Write(plan.Put{Path: path, Data: result.Text, Why: why}); err != nil {
		p.d.Fail(err)
		return false
	}
	delete(p.open, key)
	if len(result.Conflicts) > 0 {
		p.open[key] = newConflict(path, template, result)
	}
	was, known := b.Files[key]
	b.set(key, result.Base)
	if result.Base == "" {
		return true
	}
	if p.Side == merge.Ours {
		b.keep(key, result.Text)
	}
	f := b.Files[key]
	if f.Base != was.Base || result.Text != before {
		s := step{From: was.Base}
		if existed {
			s.Before = p.Cache.textID(before)
		}
		p.steps[key], b.Own = s, own.hidden(key, result.Base, result.Text)
	}
	if !existed && !known {
		f.Since = p.release
	}
	f.BuiltIn = isPart(key) && p.Platform.Lacks(templatePath(key)) && (f.BuiltIn || f.Base != was.Base)
	b.Files[key] = f
	return true
}

// recordUnbasedRows follows the schema's merge. A base holds the backfilled
// rows from now on; without one, the deny rows that arrived are backfilled too.
func (p *pass) recordUnbasedRows(before string, result merge.Result) {
	if result.Base != "" {
		p.bases.Backfilled = backfill{}
	} else if docs, ok := parseSchemas(layout.SchemaFile, before, result.Text); ok {
		p.bases.Backfilled = p.bases.Backfilled.add(docs[0], docs[1], p.Platform.Schema())
	}
}

// settings merges the contract and its defaults together, so that they stay a pair.
func (p *pass) settings() {
	theirs := p.Platform.Texts().Settings
	base, ours, own := theirs, theirs, p.bases.Own
	read := func(key, olderBase string, base, ours *string) error {
		raw, exists, err := p.d.Read(key)
		if exists && err == nil {
			var found ownRules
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
		if contract, defaults, err = p.Cache.mergePair(base, ours, theirs, p.Side); err != nil {
			p.d.Fail(text.InDir(p.d.Dir()+"/"+layout.ClaudeDir, err))
			return
		}
	}
	p.put(settings.ContractPath, settings.ContractPath, theirs.Contract, contract, own)
	p.put(settings.DefaultsPath, settings.DefaultsPath, theirs.Defaults, defaults, p.bases.Own)
}

func merger(key string) func(base, ours, theirs string, side merge.Side) (merge.Result, error) {
	switch key {
	case layout.SchemaFile:
		return merge.Schema
	case settings.ContractPath:
		return settings.MergeContract
	case settings.DefaultsPath:
		return settings.MergeDefaults
	case specialists.RoutingFile:
		return mergeAdmin
	}
	return merge.Any
}
