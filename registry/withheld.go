package registry

import (
	"errors"
	"maps"
	"slices"

	"github.com/sitedesk/sitedesk-account/agentsmd"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/specialist"
	"github.com/sitedesk/sitedesk-account/internal/state"
)

// withheld is the record of a specialist's routing lines while they are out.
type withheld struct {
	state.Versioned
	Lines []withheldLine `json:"lines"`
}

type withheldLine struct {
	Text   state.Bytes `json:"text"`
	Number int         `json:"line"`
	Above  state.Bytes `json:"above,omitempty"`
	Gap    int         `json:"gap,omitempty"`
	Next   string      `json:"next,omitempty"`
	Mixed  bool        `json:"mixedLineEnds,omitempty"`
}

func withheldPath(name string) string { return layout.StateDir + "/withheld/" + name + ".json" }

// savedLines returns none if the name has no record.
func savedLines(d *plan.Draft, name string) ([]agentsmd.Entry, error) {
	const cure = "restore it from a backup, or delete it to get a new routing line"
	path := withheldPath(name)
	var record withheld
	if err := state.Read(d, path, &record, cure); err != nil {
		return nil, err
	}
	var entries []agentsmd.Entry
	for _, l := range record.Lines {
		// Anything else would be put back on every run, and never be found there.
		if file, err := agentsmd.Parse(string(l.Text)); err != nil || len(file.Lines) != 1 || file.Lines[0].Name != name {
			return nil, &text.Error{
				File:  path,
				Code:  text.CodeDamagedState,
				Cause: "this record is damaged: it holds no routing line for " + text.Printable(name),
				Cure:  cure,
			}
		}
		entries = append(entries, agentsmd.Entry{
			Text: string(l.Text), Number: l.Number, Above: string(l.Above), Gap: l.Gap, Next: l.Next, Mixed: l.Mixed,
		})
	}
	return entries, nil
}

// saveLines records the lines at these indexes, by name.
func saveLines(d *plan.Draft, file *agentsmd.File, indexes []int, fresh string) error {
	byName := map[string][]agentsmd.Entry{}
	for _, i := range indexes {
		e, name := file.Entry(i), file.Lines[i].Name
		byName[name] = append(byName[name], e)
	}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		lines := byName[name]
		earlier, err := savedLines(d, name)
		if errors.Is(err, state.ErrNewerFormat) {
			return err
		}
		if len(earlier) > 0 && name != fresh && len(lines) == 1 && generated(d, name, lines[0].Text) {
			continue // an older script put it back; the operator's wording is the saved one
		}
		if err := writeSavedLines(d, name, lines, plan.Early); err != nil {
			return err
		}
	}
	return nil
}

func writeSavedLines(d *plan.Draft, name string, entries []agentsmd.Entry, phase plan.Phase) error {
	record := withheld{Versioned: state.Current()}
	for _, e := range entries {
		record.Lines = append(record.Lines, withheldLine{
			Text: state.Bytes(e.Text), Number: e.Number, Above: state.Bytes(e.Above), Gap: e.Gap, Next: e.Next, Mixed: e.Mixed,
		})
	}
	return d.Write(plan.Put{Path: withheldPath(name), Data: state.Marshal(record), Why: WhyRouting, Phase: phase})
}

// generated reports whether a line says only what the specialist's file does.
func generated(d *plan.Draft, name, line string) bool {
	return slices.ContainsFunc([]string{specialist.LiveDir, specialist.ParkedDir}, func(dir string) bool {
		raw, _, _ := d.Read(specialist.PathIn(dir, name))
		return text.Trim(lineFor(name, raw).Text) == text.Trim(line)
	})
}

func forgetLines(d *plan.Draft, name string) error {
	return d.Remove(withheldPath(name), WhyRouting, plan.Late)
}
