package release

import (
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/templates"
)

// RestoreSchema writes a SCHEMA.md that is missing or was emptied, and reports
// whether it did. The text is the account's own base, or else that of from, if
// that is known to be the account's; nil is no platform.
func RestoreSchema(d *plan.Draft, from *templates.Platform) bool {
	const key = layout.SchemaFile
	raw, exists, err := d.Read(key)
	if exists && (err != nil || !templates.KindOf(key).CountsAsAbsent(raw)) {
		return false
	}
	r, err := OpenRecord(d, Cache{})
	if err != nil {
		d.Fail(err)
		return false
	}
	template, hasBase := r.Base(key)
	entry := templates.Entry{Data: template, BuiltIn: r.Files[key].BuiltIn}
	switch {
	case hasBase:
	case from != nil && (!from.IsBuiltIn() || r.Source == FromBuiltIn):
		entry = r.Wanted(d, from, key)
		err = entry.Err
	case exists:
		return false
	default:
		err = &text.Error{
			File:  key,
			Cause: "it is missing, and the embedded schema may not be this account's",
			Cure:  "give --platform, or restore the file",
		}
	}
	if err == nil {
		err = d.Write(plan.Put{Path: key, Data: entry.Data, Why: WhyTemplate})
	}
	if err != nil {
		d.Fail(err)
		return false
	}
	r.Backfilled = Backfill{}
	r.setCreated(key, entry)
	err = r.Save(plan.Early)
	d.Abandon(err)
	return err == nil
}

func (r *RecordDraft) setCreated(key string, entry templates.Entry) {
	r.SetBase(key, entry.Data)
	r.Update(key, func(f *FileRecord) {
		f.BuiltIn = entry.BuiltIn && templates.KindOf(key).StandIn != templates.StandInMerges
		f.Pruned = false
	})
}

// Specialists returns the specialists that an account may be given from a platform, by name.
func Specialists(d *plan.Draft, p *templates.Platform) map[string]templates.Entry {
	r, err := OpenRecord(d, Cache{})
	if err != nil {
		r = &RecordDraft{} // Whoever reads the record reports it.
	}
	if p.IsBuiltIn() && r.Source != FromBuiltIn {
		return nil
	}
	wanted, given := r.wanted(d, p), map[string]templates.Entry{}
	for name := range p.Specialists() {
		given[name] = wanted(SpecialistKey(name))
	}
	return given
}

// RecordCreated records the base of each file that the plan so far creates from a
// platform's template, outside an upgrade. The record goes first, or a run that
// was cut short would leave a file without its base.
func RecordCreated(d *plan.Draft, from *templates.Platform) {
	var created []plan.Step
	for _, s := range d.Steps {
		if s.Op == plan.Create && s.Path != layout.SchemaFile && templates.KindOf(s.Path) != nil {
			created = append(created, s)
		}
	}
	if len(created) == 0 {
		return
	}
	r, err := OpenRecord(d, Cache{})
	if err != nil {
		return // whoever reads the record reports it
	}
	for _, s := range created {
		entry := r.Wanted(d, from, s.Path)
		if entry.Err == nil && entry.Kind != nil && entry.Kind.Same(entry.Data, s.After.Data) {
			r.setCreated(s.Path, entry)
		}
	}
	d.Abandon(r.Save(plan.Early))
}
