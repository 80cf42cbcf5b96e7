package release

import (
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/specialist"
	"github.com/sitedesk/sitedesk-account/templates"
)

// RestoreSchema writes a SCHEMA.md that is missing or was emptied, and reports
// whether it did. The text is the account's own base, or else that of from, if
// that is known to be the account's; nil is no platform.
func RestoreSchema(d *plan.Draft, from *templates.Platform) bool {
	raw, exists, err := d.Read(layout.SchemaFile)
	if exists && (err != nil || !IsBlankText(raw)) {
		return false
	}
	b, err := ReadBases(d, Cache{})
	if err != nil {
		d.Fail(err)
		return false
	}
	f, template := b.Files[layout.SchemaFile], b.Get(layout.SchemaFile)
	switch {
	case template != "":
	case from != nil && (!from.IsBuiltIn() || b.Source == FromBuiltIn):
		template, f.BuiltIn = from.Texts().Schema, from.Lacks(templates.SchemaFile)
	case exists:
		return false
	default:
		d.Fail(
			&text.Error{
				File:  layout.SchemaFile,
				Cause: "it is missing, and the embedded schema may not be this account's",
				Cure:  "give --platform, or restore the file",
			},
		)
		return false
	}
	if err = d.Write(plan.Put{Path: layout.SchemaFile, Data: template, Why: WhyTemplate}); err == nil {
		b.Files[layout.SchemaFile], b.Backfilled = f, Backfill{}
		b.Set(layout.SchemaFile, template)
		err = b.Save(plan.Early)
		d.Abandon(err)
	}
	d.Fail(err)
	return err == nil
}

// Specialists returns the templates that an account's specialists may come from.
func Specialists(d *plan.Draft, p *templates.Platform) map[string]string {
	if b, err := ReadBases(d, Cache{}); p.IsBuiltIn() && (err != nil || b.Source != FromBuiltIn) {
		return nil
	}
	return p.Texts().Specialists
}

// RecordCreated records the base of each specialist and admin file that the plan
// so far creates from a platform's template, outside an upgrade. The record goes
// first, since a base without its file does no harm.
func RecordCreated(d *plan.Draft, from *templates.Platform) {
	created := map[string]string{}
	for _, s := range d.Steps {
		if name, ok := SpecialistOf(s.Path); s.Op == plan.Create && ok && s.After.Data == from.Texts().Specialists[name] {
			created[s.Path] = s.After.Data
		} else if s.Op == plan.Create && s.Path == specialist.RoutingFile {
			created[s.Path] = from.Admin()
		}
	}
	if len(created) == 0 {
		return
	}
	// A record that cannot be read is left to whoever reports it.
	if b, err := ReadBases(d, Cache{}); err == nil {
		for key, template := range created {
			b.Set(key, template)
			f := b.Files[key]
			if key == specialist.RoutingFile {
				f.BuiltIn = from.Lacks(templates.AdminFile)
				b.Files[key] = f
			}
		}
		d.Abandon(b.Save(plan.Early))
	}
}
