package upgrade

import (
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/planner/specialists"
	"github.com/sitedesk/sitedesk-account/internal/platform"
)

// RestoreSchema writes a SCHEMA.md that is missing or was emptied, and reports
// whether it did. The text is the account's own base, or else that of from, if
// that is known to be the account's; nil is no platform.
func RestoreSchema(d *plan.Draft, from *platform.Platform) bool {
	raw, exists, err := d.Read(layout.SchemaFile)
	if exists && (err != nil || !isEmpty(raw)) {
		return false
	}
	b, err := readBases(d, Cache{})
	if err != nil {
		d.Fail(err)
		return false
	}
	f, template := b.Files[layout.SchemaFile], b.get(layout.SchemaFile)
	switch {
	case template != "":
	case from != nil && (!from.IsBuiltIn() || b.Source == fromBuiltIn):
		template, f.BuiltIn = from.Texts().Schema, from.Lacks(platform.SchemaFile)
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
	if err = d.Write(plan.Put{Path: layout.SchemaFile, Data: template, Why: why}); err == nil {
		b.Files[layout.SchemaFile], b.Backfilled = f, backfill{}
		b.set(layout.SchemaFile, template)
		err = b.save(plan.Early)
		d.Abandon(err)
	}
	d.Fail(err)
	return err == nil
}

// Specialists returns the templates that an account's specialists may come from.
func Specialists(d *plan.Draft, p *platform.Platform) map[string]string {
	if b, err := readBases(d, Cache{}); p.IsBuiltIn() && (err != nil || b.Source != fromBuiltIn) {
		return nil
	}
	return p.Texts().Specialists
}

// RecordCreated records the base of each specialist and admin file that the plan
// so far creates from a platform's template, outside an upgrade. The record goes
// first, since a base without its file does no harm.
func RecordCreated(d *plan.Draft, from *platform.Platform) {
	created := map[string]string{}
	for _, s := range d.Steps {
		if name, ok := specialistOf(s.Path); s.Op == plan.Create && ok && s.After.Data == from.Texts().Specialists[name] {
			created[s.Path] = s.After.Data
		} else if s.Op == plan.Create && s.Path == specialists.RoutingFile {
			created[s.Path] = from.Admin()
		}
	}
	if len(created) == 0 {
		return
	}
	// A record that cannot be read is left to whoever reports it.
	if b, err := readBases(d, Cache{}); err == nil {
		for key, template := range created {
			b.set(key, template)
			f := b.Files[key]
			if key == specialists.RoutingFile {
				f.BuiltIn = from.Lacks(platform.AdminFile)
				b.Files[key] = f
			}
		}
		d.Abandon(b.save(plan.Early))
	}
}
