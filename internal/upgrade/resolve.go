package upgrade

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/sitedesk/sitedesk-account/internal/format/merge"
	"github.com/sitedesk/sitedesk-account/internal/format/schema"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/privacy"
	"github.com/sitedesk/sitedesk-account/internal/release"
	"github.com/sitedesk/sitedesk-account/registry"
)

const whyResolve = "resolve"

// Resolve settles the conflicts of one file.
type Resolve struct {
	Path        string     // from the account; a specialist's may be its live or its parked one
	Side        merge.Side // Ours leaves every byte of the file
	SkipUnknown bool       // an account with no such template is skipped, not failed
}

// Plan reports whether the account has a template for that path.
func (r Resolve) Plan(d *plan.Draft) bool {
	record, errRecord := release.OpenRecord(d, release.Cache{})
	open, errOpen := release.ReadConflicts(d)
	if err := errors.Join(errRecord, errOpen); err != nil {
		d.Fail(err)
		return true
	}
	key := release.KeyOf(r.Path)
	c, isOpen := open[key]
	switch {
	case isOpen && !c.Kept:
		if err := r.settle(d, record, key, open); err != nil {
			d.Steps = nil
			d.Fail(err)
		}
	case isOpen || record.Files[key].Base != "":
		if !r.SkipUnknown {
			d.Note(text.Printable(r.Path) + " has no open conflict")
		}
	case r.SkipUnknown:
		d.Skip("it has no conflict in " + text.Printable(r.Path))
		return false
	default:
		fault := &text.Error{
			File:  r.Path,
			Code:  text.CodeNoConflict,
			Cause: "no conflict is open in it",
			Cure:  "the account has none",
		}
		if near := text.Nearest(key, slices.Collect(maps.Keys(open))); near != "" {
			fault.Cure = fmt.Sprintf("the nearest file with one is %q", near)
		}
		d.Fail(fault)
	}
	return true
}

func (r Resolve) settle(
	d *plan.Draft, record *release.RecordDraft, key string, open map[string]release.OpenConflict,
) error {
	c := open[key]
	ours, _, err := d.Read(c.Path)
	switch {
	case errors.Is(err, plan.ErrLink) && r.Side == merge.Ours:
		c.Link, c.Kept, c.Places = true, true, nil
		open[key] = c
		return release.WriteConflicts(d, open, whyResolve)
	case errors.Is(err, plan.ErrLink):
		return &text.Error{
			File:  c.Path,
			Code:  text.CodeLinkRefused,
			Cause: "it is a link that may not be written through",
			Cure:  "remove the link, and run upgrade",
		}
	case err != nil:
		return err
	case record.Interruption != nil || !isOnBaseOf(record, key, c):
		return &text.Error{
			File:  c.Path,
			Cause: "an upgrade that was cut short may have changed it",
			Cure:  "run that upgrade again first",
			Code:  text.CodeChangedSince,
		}
	}
	// Under --keep too, this refuses a file that a merge by hand left unreadable.
	result, err := c.Merge(d, key, r.Side)
	if err == nil && r.Side == merge.Theirs {
		err = take(d, key, c, ours, result)
	}
	if err != nil {
		return err
	}
	record.SetBase(key, string(c.Template))
	if r.Side == merge.Ours {
		record.CountAsEdit(key, ours)
	}
	if key == layout.SchemaFile && c.Base == "" {
		record.Backfilled = release.Backfill{} // the base holds those rows now
	}
	// The conflict goes last, so that the same call finishes one that was cut short.
	if err := record.Save(plan.Main); err != nil {
		return err
	}
	delete(open, key)
	return release.WriteConflicts(d, open, whyResolve)
}

// isOnBaseOf reports whether a file's recorded base is the one that a conflict was found with, or its template.
func isOnBaseOf(record *release.RecordDraft, key string, c release.OpenConflict) bool {
	base, hasBase := record.Base(key)
	return !hasBase || record.Files[key].OtherBase != "" || base == string(c.Base) || base == string(c.Template)
}

// take writes the merged file, and what follows from it: git's ignore patterns, or a routing line.
func take(d *plan.Draft, key string, c release.OpenConflict, ours string, result merge.Result) error {
	if len(result.Conflicts) > 0 {
		return &text.Error{
			File:  c.Path,
			Line:  result.Conflicts[0].First,
			Cause: "the template's text would leave a code block open here",
			Cure:  "merge it by hand, and give --keep",
		}
	}
	if err := d.Write(plan.Put{Path: c.Path, Data: result.Text, Why: whyResolve}); err != nil {
		return err
	}
	if key == layout.SchemaFile {
		doc, err := schema.Parse(result.Text)
		if err != nil {
			return text.InFile(key, err)
		}
		privacy.KeepIgnored(d, privacy.ClosedPatterns(doc))
	}
	if name, ok := release.SpecialistOf(key); ok {
		described := registry.Described{Path: c.Path, Earlier: []string{ours, string(c.Base)}}
		return registry.FollowDescriptions(d, map[string]registry.Described{name: described})
	}
	return nil
}
