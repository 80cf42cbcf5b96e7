package release

// This file makes a record from the two files in which format 1 kept the bases.
// They stay until a run saves the record, so that their history can be undone until then.

import (
	"cmp"
	"errors"
	"path"
	"sync"

	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/specialist"
	"github.com/sitedesk/sitedesk-account/internal/state"
	"github.com/sitedesk/sitedesk-account/templates"
)

// format1BuiltIn are the ids of the built-in schema and contract of that time.
var format1BuiltIn = map[string]bool{"ec800cb07ea04ddf8f659bde": true, "9e4f22d2d47608e1f4c85b4e": true}

func (r *RecordDraft) convertFormat1() error {
	if len(r.Files) > 0 {
		return nil
	}
	var old struct {
		state.Versioned
		Source Source                 `json:"source"`
		Files  map[string]state.Bytes `json:"files"`
	}
	err := cmp.Or(
		state.Read(r.d, state.Format1SourceFile, &old, "delete it, and run upgrade with --platform"),
		state.Read(r.d, state.Format1TemplatesFile, &old, "restore it from a backup, or delete it and give --base"))
	r.Source = cmp.Or(r.Source, old.Source)
	r.converted = old.Format != 0
	for key, template := range old.Files {
		kind := templates.KindOf(key)
		if kind == nil || template == "" {
			continue
		}
		id := r.AddText(string(template))
		builtIn := kind.StandIn == templates.StandInRefused && (old.Source != fromPlatform || format1BuiltIn[id])
		r.Files[key] = FileRecord{Base: id, BuiltIn: builtIn}
	}
	return err
}

// removeOlderFiles plans the removal of the files whose place the record has taken.
func (r *RecordDraft) removeOlderFiles() error {
	if !r.converted && r.Interruption == nil {
		return nil
	}
	return errors.Join(
		r.d.Remove(state.Format1TemplatesFile, WhyTemplate, plan.Late),
		r.d.Remove(state.Format1SourceFile, WhyTemplate, plan.Late),
		state.RemoveOlderJournal(r.d, WhyTemplate))
}

// UnrecordedTexts returns a function that lists texts which a specialist had
// when no record said who wrote its routing line. Runs of format 1 changed
// descriptions, and left the lines behind.
func (r *RecordDraft) UnrecordedTexts() func(name string) []string {
	byName := sync.OnceValue(func() map[string][]string {
		texts := map[string][]string{}
		if !r.converted {
			return texts
		}
		runs, _ := state.History(r.d) // the history command reports what is damaged
		for _, run := range runs {
			record, _ := state.ReadRecord(r.d, run)
			for _, s := range record.Steps {
				if name, ok := specialist.NameOf(path.Base(s.Path)); ok && s.Before != nil {
					texts[name] = append(texts[name], s.Before.Data)
				}
			}
		}
		return texts
	})
	return func(name string) []string { return byName()[name] }
}
