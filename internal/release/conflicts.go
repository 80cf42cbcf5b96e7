package release

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/sitedesk/sitedesk-account/internal/format/merge"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/settings"
	"github.com/sitedesk/sitedesk-account/internal/state"
	"github.com/sitedesk/sitedesk-account/templates"
)

// conflictsFile exists while an upgrade has left conflicts. It lets every command
// report and settle them without the platform.
const conflictsFile = layout.StateDir + "/conflicts.json"

type conflictsRecord struct {
	state.Versioned
	Files map[string]OpenConflict `json:"files"` // by key
}

// OpenConflict is a file with conflicts.
type OpenConflict struct {
	Path     string      `json:"path"`
	Base     state.Bytes `json:"base"`
	Template state.Bytes `json:"template"`
	Digest   string      `json:"sha256"` // of the file that Places are in
	Places   []place     `json:"places"`
	Link     bool        `json:"link,omitempty"` // the file is a link that may not be written through
	Kept     bool        `json:"kept,omitempty"` // the operator chose that link over this template
}

type place struct {
	First    int    `json:"first"`
	Last     int    `json:"last"`
	Template string `json:"template"` // the start of what the template has there
}

const linkConflict = "it is a link that may not be written through, so the template did not reach it; " +
	"replace it with a file, or run resolve with --keep"

// NewConflict describes the conflicts that a merge left in the file at a path.
func NewConflict(path, template string, result merge.Result) OpenConflict {
	return OpenConflict{
		Path:     path,
		Base:     state.Bytes(result.Base),
		Template: state.Bytes(template),
		Digest:   digest(result.Text),
		Places:   placesOf(result.Conflicts),
	}
}

func placesOf(conflicts []merge.Conflict) (places []place) {
	for _, c := range conflicts {
		places = append(places, place{c.First, c.Last, excerpt(c.Theirs)})
	}
	return places
}

// IsUnchanged reports whether a file is as it was when its conflicts were found.
func (c OpenConflict) IsUnchanged(ours string) bool { return digest(ours) == c.Digest }

func digest(s string) string {
	sum := sha256.Sum256([]byte(s))
	return hex.EncodeToString(sum[:])
}

func excerpt(lines []string) string {
	const longest = 60
	for i, line := range lines {
		runes := []rune(line)
		switch {
		case len(runes) > longest:
			return string(runes[:longest]) + "…"
		case line != "" && i < len(lines)-1:
			return string(runes) + " …"
		case line != "":
			return string(runes)
		}
	}
	return ""
}

// ReadConflicts returns the record's files that still exist, each with the path that it has now.
func ReadConflicts(d *plan.Draft) (map[string]OpenConflict, error) {
	var record conflictsRecord
	if _, exists, _ := d.Type(conflictsFile); !exists {
		return nil, nil
	}
	if err := state.Read(d, conflictsFile, &record, "delete it; the next upgrade writes it again"); err != nil {
		return nil, err
	}
	return located(d, record.Files), nil
}

func located(d *plan.Draft, files map[string]OpenConflict) map[string]OpenConflict {
	found, inAccount := map[string]OpenConflict{}, newLocator(d)
	for key, c := range files {
		if templates.KindOf(key) == nil { // the record is a tenant's input
			continue
		}
		c.Path = inAccount.find(key)
		if c.Path != "" {
			found[key] = c
		}
	}
	return found
}

// WriteConflicts plans the record of open conflicts, or with none its removal.
func WriteConflicts(d *plan.Draft, open map[string]OpenConflict, why string) error {
	if len(open) == 0 {
		return d.Remove(conflictsFile, why, plan.Late)
	}
	return state.Write(d, conflictsFile, conflictsRecord{state.Current(), open}, why, plan.Late)
}

// SaveConflicts records and reports what this upgrade left open, at the lines
// where it stands once fences, regions and routing lines are in place.
func SaveConflicts(d *plan.Draft, open map[string]OpenConflict) error {
	open = located(d, open)
	for _, key := range slices.Sorted(maps.Keys(open)) {
		c := open[key].current(d, key)
		open[key] = c
		if !c.Link && len(c.Places) == 0 {
			delete(open, key)
		}
		c.report(d)
	}
	return WriteConflicts(d, open, WhyTemplate)
}

// ReportConflicts reports the recorded conflicts that are not settled.
func ReportConflicts(d *plan.Draft) {
	open, err := ReadConflicts(d)
	d.Fail(err)
	for _, key := range slices.Sorted(maps.Keys(open)) {
		open[key].current(d, key).report(d)
	}
}

func (c OpenConflict) report(d *plan.Draft) {
	if c.Link && !c.Kept {
		d.Report(plan.Conflict, c.Path, 0, linkConflict)
	}
	for _, at := range c.Places {
		lines, theirs, cure := fmt.Sprintf("line %d stays", at.First), "nothing", "conflicts shows it; edit it"
		if at.Last > at.First {
			lines = fmt.Sprintf("lines %d-%d stay", at.First, at.Last)
		}
		if at.Template != "" {
			theirs = "'" + at.Template + "'"
		}
		if c.Base == "" {
			cure = "no earlier template is known, so upgrade with --base"
		}
		message := lines + " where the template has " + theirs + "; " + cure + ", or settle it with resolve --keep or --take"
		d.Report(plan.Conflict, c.Path, at.First, message)
	}
}

// current compares again if the file has changed. One that cannot be read or
// merged keeps its conflicts.
func (c OpenConflict) current(d *plan.Draft, key string) OpenConflict {
	ours, _, err := d.Read(c.Path)
	if err != nil || c.IsUnchanged(ours) && !c.Link {
		return c
	}
	if conflicts, err := c.compare(d, key); err == nil {
		c.Digest, c.Places, c.Link, c.Kept = digest(ours), placesOf(conflicts), false, false
	}
	return c
}

// compare lists the places at which the file still keeps the template out. Where
// the operator has taken an edit back, that lasts until the template's text is written.
func (c OpenConflict) compare(d *plan.Draft, key string) ([]merge.Conflict, error) {
	ours, _, _ := d.Read(c.Path)
	result, err := c.Merge(d, key, merge.Report)
	if err != nil || merge.Same(result.Text, ours) {
		return result.Conflicts, err
	}
	taken, err := c.Merge(d, key, merge.Theirs)
	if err != nil {
		return nil, err
	}
	differences, err := merge.Any("", ours, taken.Text, merge.Report)
	for i, at := range differences.Conflicts {
		differences.Conflicts[i].Base = at.Ours
		j := slices.IndexFunc(result.Conflicts, func(c merge.Conflict) bool { return slices.Equal(c.Theirs, at.Theirs) })
		if j >= 0 {
			differences.Conflicts[i].Base = result.Conflicts[j].Base
		}
	}
	return differences.Conflicts, err
}

// Merge merges the file again. A settings file merges beside the other, which stays as it is.
func (c OpenConflict) Merge(d *plan.Draft, key string, side merge.Side) (result merge.Result, err error) {
	ours, _, err := d.Read(c.Path)
	if err != nil {
		return result, err
	}
	if kind := templates.KindOf(key); !kind.Paired {
		result, err = kind.Merge(string(c.Base), ours, string(c.Template), side)
		return result, text.InFile(c.Path, err)
	}
	var now settings.Pair
	now.Contract, _, _ = d.Read(settings.ContractPath)
	now.Defaults, _, _ = d.Read(settings.DefaultsPath)
	base, theirs := now, now
	if key == settings.ContractPath {
		base.Contract, theirs.Contract = string(c.Base), string(c.Template)
		result, _, err = settings.MergePair(base, now, theirs, side)
	} else {
		base.Defaults, theirs.Defaults = string(c.Base), string(c.Template)
		_, result, err = settings.MergePair(base, now, theirs, side)
	}
	return result, text.InDir(d.Dir()+"/"+layout.ClaudeDir, err)
}

// Conflict is an open conflict with its texts.
type Conflict struct {
	merge.Conflict
	Key, Path string // they differ for a disabled specialist
	HasBase   bool
	Note      string // why there are no texts
}

// Conflicts returns an account's open conflicts, by file and line.
func Conflicts(d *plan.Draft) (all []Conflict) {
	open, err := ReadConflicts(d)
	d.Fail(err)
	for _, key := range slices.Sorted(maps.Keys(open)) {
		c := open[key]
		found, err := c.compare(d, key)
		if errors.Is(err, plan.ErrLink) {
			if !c.Kept {
				all = append(all, Conflict{Key: key, Path: c.Path, HasBase: c.Base != "", Note: linkConflict})
			}
			continue
		}
		d.Fail(err)
		for _, at := range found {
			conflict := Conflict{Conflict: at, Key: key, Path: c.Path, HasBase: c.Base != ""}
			if len(at.Ours)+len(at.Theirs) == 0 {
				conflict.Note = "it is not text, and differs from the template"
			}
			all = append(all, conflict)
		}
	}
	return all
}
