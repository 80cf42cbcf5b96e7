package state

import (
	"errors"

	"github.com/sitedesk/sitedesk-account/internal/plan"
)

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
		return Record{}, damaged(path, errors.New("it was reformatted"), recordCure)
	}
	record := Record{Header: stored.Header}
	for i, s := range stored.Steps {
		before, beforeOK := s.Before.load()
		after, afterOK := s.After.load()
		if !beforeOK || !afterOK {
			return Record{}, damaged(path, notAChange(i, s.load()), recordCure)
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
