package state

// This file reads the history records of formats 1 and 2 as those of today.

import (
	"errors"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
)

// Files of older formats.
const (
	// Format1TemplatesFile and Format1SourceFile did the job of ReleaseFile and TextStoreFile.
	Format1TemplatesFile = layout.StateDir + "/templates.json"
	Format1SourceFile    = layout.StateDir + "/source.json"

	// These two existed while a run of format 2 was writing.
	format2JournalFile        = layout.StateDir + "/pending.texts"
	format2RoutingJournalFile = layout.StateDir + "/routing-pending.json"
)

// format2InterruptedRuns returns the runs that wrote format 2's journal since it was made, oldest first.
func format2InterruptedRuns(d *plan.Draft, names []RecordName, present *plan.File) (runs []InterruptedRun) {
	if !d.Has(format2JournalFile) {
		return nil
	}
	journal, _ := ReadTexts(d, format2JournalFile) // the history tells nearly as much
	var planned *plan.File
	if raw, ok := journal["record"]; ok {
		planned = &plan.File{Data: raw}
	}
	for _, name := range slices.Backward(names) {
		record, _ := ReadRecord(d, name)
		if record.olderJournal == "" {
			continue
		}
		run := record.interrupted(false)
		run.MustFinish = true
		switch {
		case run.Before == nil && run.After == nil: // the write failed, and so left the record
			run.Before, run.After, run.Texts = present, planned, journal
		case record.Undoes == "" && sameFiles(run.After, present) && !sameFiles(run.Before, present):
			// Format 2 wrote its texts after the release record. Only they are missing.
			run.Steps, run.Before, run.After = []plan.Step{}, present, present
			return []InterruptedRun{run}
		}
		runs = slices.Insert(runs, 0, run)
		if record.olderJournal == plan.Create {
			return runs
		}
	}
	return slices.Insert(runs, 0, InterruptedRun{Before: present, After: planned, Texts: journal, MustFinish: true})
}

// sameFiles compares what two release records say of the account's files.
func sameFiles(a, b *plan.File) bool {
	return a != nil && b != nil && gjson.Get(a.Data, "files").Raw == gjson.Get(b.Data, "files").Raw
}

// RemoveOlderJournal plans the removal of what an interrupted run of format 2 left.
func RemoveOlderJournal(d *plan.Draft, why string) error {
	return errors.Join(d.Remove(format2RoutingJournalFile, why, plan.Late), d.Remove(format2JournalFile, why, plan.Late))
}

// takeOwnStep reports whether a step is on the TextStore or on format 2's
// journals, which no undo reverses. It keeps what the record needs of such a step.
func (r *Record) takeOwnStep(s plan.Step, sides storedSides, texts []string) bool {
	if r.Format != 2 {
		return s.Path == TextStoreFile
	}
	switch s.Path {
	case format2JournalFile:
		if r.olderJournal == "" && s.Op != plan.Remove {
			r.olderJournal = s.Op
		}
	case TextStoreFile:
		for _, side := range [...]*storedFile{sides.Before, sides.After} {
			r.takeMembers(side, texts)
		}
	default:
		return s.Path == format2RoutingJournalFile
	}
	return true
}

func (r *Record) takeMembers(side *storedFile, texts []string) {
	if side == nil {
		return
	}
	if r.texts == nil {
		r.texts = Texts{}
	}
	for _, m := range side.Members {
		if m.Text >= 0 && m.Text < len(texts) {
			r.texts[TextID(texts[m.Text])] = texts[m.Text]
		}
	}
}

// CompleteUndo plans what taking a run back needs, once its steps are reversed.
func (r Record) CompleteUndo(d *plan.Draft, why string) error {
	changesRecord := slices.ContainsFunc(d.Steps, func(s plan.Step) bool { return s.Path == ReleaseFile })
	if changesRecord {
		if err := AddTexts(d, r.texts, why); err != nil {
			return err
		}
	}
	if r.olderJournal == plan.Create {
		return RemoveOlderJournal(d, why)
	}
	return nil
}

// format1Record is a history record of format 1, which holds both sides of each file in full.
type format1Record struct {
	Header
	Steps []struct {
		storedChange
		Before, After *format1File
	}
}

type format1File struct {
	Mode string
	Data Bytes
}

func parseFormat1(path, raw string) (Record, error) {
	var stored format1Record
	if err := Unmarshal(path, raw, &stored, recordCure); err != nil {
		return Record{}, err
	}
	if stored.Format != 1 {
		return Record{}, Damaged(path, errors.New("it was reformatted"), recordCure)
	}
	record := Record{Header: stored.Header}
	for i, s := range stored.Steps {
		before, beforeOK := s.Before.load()
		after, afterOK := s.After.load()
		if !beforeOK || !afterOK {
			return Record{}, Damaged(path, notAChange(i, s.load()), recordCure)
		}
		record.Steps = append(record.Steps, plan.Step{Change: s.load(), Before: before, After: after})
	}
	return record, nil
}

func (f *format1File) load() (*plan.File, bool) {
	if f == nil {
		return nil, true
	}
	mode, ok := parseMode(f.Mode)
	return &plan.File{Data: string(f.Data), Mode: mode}, ok
}
