package upgrade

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
	"github.com/sitedesk/sitedesk-account/internal/planner/specialists"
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
	b, err := readBases(d, Cache{})
	open, errOpen := readConflicts(d)
	if err = errors.Join(err, errOpen); err != nil {
		d.Fail(err)
		return true
	}
	key := r.Path
	if name, ok := specialists.NameOf(path.Base(key)); ok && path.Dir(path.Dir(key)) == path.Dir(specialists.LiveDir) {
		key = specialistKey(name)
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

func (r Resolve) settle(d *plan.Draft, b *bases, key string, open map[string]openConflict) error {
	c := open[key]
	ours, _, err := d.Read(c.Path)
	switch base := b.get(key); {
	case errors.Is(err, plan.ErrLink) && r.Side == merge.Ours:
		c.Link, c.Kept, c.Places = true, true, nil
		open[key] = c
		return writeConflicts(d, open, whyResolve)
	case errors.Is(err, plan.ErrLink):
		return &text.Error{
			File:  c.Path,
			Code:  text.CodeLinkRefused,
			Cause: "it is a link that may not be written through",
			Cure:  "remove the link, and run upgrade",
		}
	case err != nil:
		return err
	case b.cutShort || base != "" && base != string(c.Base) && base != string(c.Template):
		return &text.Error{
			File:  c.Path,
			Cause: "an upgrade that was cut short may have changed it",
			Cure:  "run that upgrade again first",
			Code:  text.CodeChangedSince,
		}
	}
	// Under --keep too, this refuses a file that a merge by hand left unreadable.
	result, err := c.merge(d, key, r.Side)
	if err == nil && r.Side == merge.Theirs {
		err = take(d, key, c, ours, result)
	}
	if err != nil {
		return err
	}
	b.set(key, string(c.Template))
	if r.Side == merge.Ours {
		b.keep(key, ours)
	}
	if key == layout.SchemaFile && c.Base == "" {
		b.Backfilled = backfill{} // the base holds those rows now
	}
	if err := b.save(plan.Late); err != nil {
		return err
	}
	delete(open, key)
	return writeConflicts(d, open, whyResolve)
}

// take writes the merged file, and the routing line that follows its description.
func take(d *plan.Draft, key string, c openConflict, ours string, result merge.Result) error {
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
	if name, ok := specialistOf(key); ok {
		return specialists.FollowDescriptions(
			d,
			map[string]specialists.Described{name: {Path: c.Path, Earlier: []string{ours, string(c.Base)}}},
		)
	}
	return nil
}
