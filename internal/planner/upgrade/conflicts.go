package upgrade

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
	"github.com/sitedesk/sitedesk-account/internal/planner/settings"
	"github.com/sitedesk/sitedesk-account/internal/state"
)

// conflictsFile exists while an upgrade has left conflicts. It lets every command
// report and settle them without the platform.
const conflictsFile = layout.StateDir + "/conflicts.json"

type conflictsRecord struct {
	state.Versioned
	Files map[string]openConflict `json:"files"` // by key
}

// openConflict is a file with conflicts.
type openConflict struct {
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

const linkConflict = "it is a link that may not be written through, so the template did not reach it; replace it with a file, or run resolve with --keep"

func newConflict(path, template string, result merge.Result) openConflict {
	return openConflict{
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

func digest(s string) string {
	sum := sha256.Sum256([]byte(s))
	return hex.EncodeToString(sum[:])
}

func excerpt(lines []string) string {
	const longest = 60
	for i, line := range lines {
		if runes := []rune(line); len(runes) > longest {
			return string(runes[:longest]) + "…"
		} else if line != "" && i < len(lines)-1 {
			return string(runes) + " …"
		} else if line != "" {
			return string(runes)
		}
	}
	return ""
}

// readConflicts returns the record's files that still exist, each with the path that it has now.
func readConflicts(d *plan.Draft) (map[string]openConflict, error) {
	var record conflictsRecord
	if _, exists, _ := d.Type(conflictsFile); !exists {
		return nil, nil
	}
	if err := state.Read(d, conflictsFile, &record, "delete it; the next upgrade writes it again"); err != nil {
		return nil, err
	}
	return located(d, record.Files), nil
}

func located(d *plan.Draft, files map[string]openConflict) map[string]openConflict {
	found := map[string]openConflict{}
	for key, c := range files {
		if !IsMerged(key) { // the record is a tenant's input
			continue
		}
		c.Path = locate(d, key)
		if c.Path != "" {
			found[key] = c
		}
	}
	return found
}

// IsMerged reports whether a path in an account is one that can have a template.
func IsMerged(path string) bool { return templatePath(path) != "" }

func writeConflicts(d *plan.Draft, open map[string]openConflict, why string) error {
	if len(open) == 0 {
		return d.Remove(conflictsFile, why, plan.Late)
	}
	return state.Write(d, conflictsFile, conflictsRecord{state.Current(), open}, why, plan.Late)
}

// reopenConflicts starts an upgrade with the last one's conflicts, which stay
// for each file that it cannot merge. Where an edit has settled one since, the
// base moves on, or the template's own text would count as the operator's.
func (p *pass) reopenConflicts() {
	open, _ := readConflicts(p.d) // this run writes a damaged record again
	for key, c := range open {
		p.open[key] = c
		ours, _, err := p.d.Read(c.Path)
		if err != nil || c.Link || digest(ours) == c.Digest || p.bases.get(key) != string(c.Base) {
			continue
		}
		if result, err := c.merge(p.d, key, merge.Report); err == nil && result.Text == ours && result.Base != "" {
			p.bases.set(key, result.Base)
		}
	}
}

// saveConflicts records and reports what this upgrade left open, at the lines
// where it stands once fences, regions and routing lines are in place.
func saveConflicts(d *plan.Draft, open map[string]openConflict) error {
	open = located(d, open)
	for _, key := range slices.Sorted(maps.Keys(open)) {
		c := open[key].current(d, key)
		open[key] = c
		if !c.Link && len(c.Places) == 0 {
			delete(open, key)
		}
		c.report(d)
	}
	return writeConflicts(d, open, why)
}

// ReportConflicts reports the recorded conflicts that are not settled.
func ReportConflicts(d *plan.Draft) {
	open, err := readConflicts(d)
	d.Fail(err)
	for _, key := range slices.Sorted(maps.Keys(open)) {
		open[key].current(d, key).report(d)
	}
}

func (c openConflict) report(d *plan.Draft) {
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
		d.Report(
			plan.Conflict,
			c.Path,
			at.First,
			lines+" where the template has "+theirs+"; "+cure+", or settle it with resolve --keep or --take",
		)
	}
}

// current compares again if the file has changed. One that cannot be read or
// merged keeps its conflicts.
func (c openConflict) current(d *plan.Draft, key string) openConflict {
	ours, _, err := d.Read(c.Path)
	if err != nil || digest(ours) == c.Digest && !c.Link {
		return c
	}
	if conflicts, err := c.compare(d, key); err == nil {
		c.Digest, c.Places, c.Link, c.Kept = digest(ours), placesOf(conflicts), false, false
	}
	return c
}

// compare lists the places at which the file still keeps the template out. Where
// the operator has taken an edit back, that lasts until the template's text is written.
func (c openConflict) compare(d *plan.Draft, key string) ([]merge.Conflict, error) {
	ours, _, _ := d.Read(c.Path)
	result, err := c.merge(d, key, merge.Report)
	if err != nil || merge.Same(result.Text, ours) {
		return result.Conflicts, err
	}
	taken, err := c.merge(d, key, merge.Theirs)
	if err != nil {
		return nil, err
	}
	differences, err := merge.Any("", ours, taken.Text, merge.Report)
	for i, at := range differences.Conflicts {
		differences.Conflicts[i].Base = at.Ours
		if j := slices.IndexFunc(
			result.Conflicts,
			func(c merge.Conflict) bool { return slices.Equal(c.Theirs, at.Theirs) },
		); j >= 0 {
			differences.Conflicts[i].Base = result.Conflicts[j].Base
		}
	}
	return differences.Conflicts, err
}

// merge merges the file again. A settings file merges beside the other, which stays as it is.
func (c openConflict) merge(d *plan.Draft, key string, side merge.Side) (result merge.Result, err error) {
	ours, _, err := d.Read(c.Path)
	if err != nil {
		return result, err
	}
	if key != settings.ContractPath && key != settings.DefaultsPath {
		result, err = merger(key)(string(c.Base), ours, string(c.Template), side)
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
	open, err := readConflicts(d)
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
