package upgrade

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"

	"github.com/sitedesk/sitedesk-account/internal/format/merge"
	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/planner/settings"
	"github.com/sitedesk/sitedesk-account/internal/planner/specialists"
	"github.com/sitedesk/sitedesk-account/internal/state"
)

// conflictsFile exists while the last upgrade left conflicts. It lets every
// reconcile report them without the platform, until they are settled.
const conflictsFile = layout.StateDir + "/conflicts.json"

type conflictsRecord struct {
	state.Versioned
	Files map[string]openConflict `json:"files"`
}

type openConflict struct {
	Path     string      `json:"path"`
	Base     state.Bytes `json:"base"`
	Template state.Bytes `json:"template"`
	Digest   string      `json:"sha256"` // of the file that Places are in
	Places   []place     `json:"places"`
}

type place struct {
	First    int    `json:"first"`
	Last     int    `json:"last"`
	Template string `json:"template"` // the start of what the template has there
}

func newConflict(path, template string, result merge.Result) openConflict {
	c := openConflict{Path: path, Base: state.Bytes(result.Base), Template: state.Bytes(template), Digest: digest(result.Text)}
	for _, conflict := range result.Conflicts {
		c.Places = append(c.Places, place{conflict.First, conflict.Last, excerpt(conflict.Theirs)})
	}
	return c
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

func (c openConflict) note(d *plan.Draft) {
	for _, at := range c.Places {
		lines, theirs, cure := fmt.Sprintf("line %d stays", at.First), "nothing", "edit it, or upgrade with --overwrite or --keep-edits"
		if at.Last > at.First {
			lines = fmt.Sprintf("lines %d-%d stay", at.First, at.Last)
		}
		if at.Template != "" {
			theirs = "'" + at.Template + "'"
		}
		if c.Base == "" {
			cure = "no earlier template is known, so upgrade with --base, --overwrite or --keep-edits"
		}
		d.Report(plan.Conflict, c.Path, at.First, lines+" where the template has "+theirs+"; "+cure)
	}
}

// saveConflicts records and reports what this upgrade left open, at the lines
// where it stands once fences and regions are in place.
func saveConflicts(d *plan.Draft, found map[string]openConflict) error {
	open := map[string]openConflict{}
	for _, key := range slices.Sorted(maps.Keys(found)) {
		if c, err := found[key].current(d, key); err == nil && len(c.Places) > 0 {
			c.note(d)
			open[key] = c
		}
	}
	if len(open) == 0 {
		return d.Remove(conflictsFile, why, plan.Late)
	}
	return d.Write(plan.Put{Path: conflictsFile, Data: state.Marshal(conflictsRecord{state.Current(), open}), Why: why, Phase: plan.Late})
}

// current compares again if the file has changed. Whoever reads that file
// reports its faults.
func (c openConflict) current(d *plan.Draft, key string) (openConflict, error) {
	ours, _, err := d.Read(c.Path)
	if err != nil || digest(ours) == c.Digest {
		return c, err
	}
	result, err := merger(key)(string(c.Base), ours, string(c.Template), merge.Report)
	return newConflict(c.Path, string(c.Template), result), err
}

// ReportConflicts reports the last upgrade's conflicts that the files still have.
func ReportConflicts(d *plan.Draft) {
	if _, exists, _ := d.Type(conflictsFile); !exists {
		return
	}
	var record conflictsRecord
	if err := state.Read(d, conflictsFile, &record, "delete it; the next upgrade writes it again"); err != nil {
		d.Fail(err)
		return
	}
	for _, key := range slices.Sorted(maps.Keys(record.Files)) {
		c := record.Files[key]
		paths := []string{key}
		if name, ok := specialistOf(key); ok {
			paths = append(paths, specialists.PathIn(specialists.ParkedDir, name))
		} else if key != layout.SchemaFile && key != settings.ContractPath && key != settings.DefaultsPath {
			continue
		}
		i := slices.IndexFunc(paths, func(path string) bool { return has(d, path) })
		if i < 0 {
			continue
		}
		c.Path = paths[i]
		if c, err := c.current(d, key); err == nil {
			c.note(d)
		}
	}
}
