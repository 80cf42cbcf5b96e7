package provision

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/sitedesk/sitedesk-account/internal/format/merge"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/release"
	"github.com/sitedesk/sitedesk-account/internal/specialist"
	"github.com/sitedesk/sitedesk-account/registry"
)

const whyResolve = "resolve"

// resolvePlanner settles the conflicts of one file.
type resolvePlanner struct {
	Path        string     // from the account; a specialist's may be its live or its parked one
	Side        merge.Side // Ours leaves every byte of the file
	SkipUnknown bool       // an account with no such template is skipped, not failed
}

// Plan reports whether the account has a template for that path.
func (r resolvePlanner) Plan(d *plan.Draft) bool {
	b, err := release.ReadBases(d, release.Cache{})
	open, errOpen := release.ReadConflicts(d)
	if err = errors.Join(err, errOpen); err != nil {
		d.Fail(err)
		return true
	}
	key := r.Path
	if name, ok := specialist.NameOf(path.Base(key)); ok && path.Dir(path.Dir(key)) == path.Dir(specialist.LiveDir) {
		key = release.SpecialistKey(name)
	}
	c, isOpen := open[key]
	switch {
	case isOpen && !c.Kept:
		if err := r.settle(d, b, key, open); err != nil {
			d.Steps = nil
			d.Fail(err)
		}
	case isOpen || b.Files[key].Base != "":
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

func (r resolvePlanner) settle(d *plan.Draft, b *release.Bases, key string, open map[string]release.OpenConflict) error {
	c := open[key]
	ours, _, err := d.Read(c.Path)
	switch base := b.Get(key); {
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
	case b.CutShort || base != "" && base != string(c.Base) && base != string(c.Template):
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
	b.Set(key, string(c.Template))
	if r.Side == merge.Ours {
		b.Keep(key, ours)
	}
	if key == layout.SchemaFile && c.Base == "" {
		b.Backfilled = release.Backfill{} // the base holds those rows now
	}
	if err := b.Save(plan.Late); err != nil {
		return err
	}
	delete(open, key)
	return release.WriteConflicts(d, open, whyResolve)
}

// take writes the merged file, and the routing line that follows its description.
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
	if name, ok := release.SpecialistOf(key); ok {
		return registry.FollowDescriptions(
			d,
			map[string]registry.Described{name: {Path: c.Path, Earlier: []string{ours, string(c.Base)}}},
		)
	}
	return nil
}
