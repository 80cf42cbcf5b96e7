package release

import (
	"slices"

	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/templates"
)

// Edits lists the files in which the operator has changed a template's text, and those of the
// account's release that the operator has deleted. Both are nil if it has no record by which to tell.
func (r *Resolver) Edits(d *plan.Draft) (edited, deleted []string) {
	record, err := OpenRecord(d, r.Cache)
	d.Fail(err)
	if err != nil || record.Source == "" {
		return nil, nil
	}
	edited = []string{}
	files := newLocator(d)
	for _, key := range record.Keys() {
		path := files.find(key)
		switch {
		case path != "" && record.isEdited(key, path):
			edited = append(edited, path)
		case path == "" && record.Files[key].ShouldExist() && !templates.KindOf(key).Required && r.stillGives(record, key):
			deleted = append(deleted, key)
		}
	}
	d.Fail(record.storeErr)
	if record.storeErr != nil {
		return nil, nil
	}
	slices.Sort(edited)
	return edited, deleted
}

// stillGives reports whether the account's release has a file, or may have.
func (r *Resolver) stillGives(record *RecordDraft, key string) bool {
	p, err := r.Load(r.Root(record.d.Root()), record.Release)
	if err != nil {
		return true
	}
	wanted, err := p.Render(record.Profile)
	entry, gives := wanted[key]
	return err != nil || gives && !entry.Withheld
}

func (r *RecordDraft) isEdited(key, path string) bool {
	ours, _, err := r.d.Read(path)
	if err != nil || r.HasBase(key, ours) || r.IsEarlierBase(key, ours) {
		return false
	}
	base, _ := r.Base(key)
	return !r.SameAsTemplate(key, base, ours)
}

// SameAsTemplate compares a file with a template, apart from what reconcile writes in it.
func (r *RecordDraft) SameAsTemplate(key, template, ours string) bool {
	if key == layout.SchemaFile {
		template, ours = r.Backfilled.apply(template, ours, template)
	}
	return templates.KindOf(key).Same(template, ours)
}
