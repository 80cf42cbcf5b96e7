package release

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/sitedesk/sitedesk-account/internal/format/jsonedit"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/state"
	"github.com/sitedesk/sitedesk-account/templates"
)

const cureRecord = "restore it from a backup, or delete it and run upgrade with --platform and --base"

// parsedRecord is one text of release.json. The list of files is most of it, and
// the periodic job does not need that, so it is decoded when it is first asked for.
type parsedRecord struct {
	record *Record
	full   func() (*fullRecord, error)
	err    error
}

// Record reads an account's record as it is stored. It is empty for an account that
// has none, and with an error. Other accounts may share it, so it must not be changed.
func (c Cache) Record(d *plan.Draft) (*Record, error) {
	parsed, err := plan.Parse(d, state.ReleaseFile, c.parse)
	if err != nil {
		return &Record{}, err
	}
	return parsed.record, nil
}

// fullRecord is Record with the files.
func (c Cache) fullRecord(d *plan.Draft) (*fullRecord, error) {
	parsed, err := plan.Parse(d, state.ReleaseFile, c.parse)
	if err != nil {
		return &fullRecord{}, err
	}
	return parsed.full()
}

// parseFull is fullRecord for a file that is in hand.
func (c Cache) parseFull(file *plan.File) (*fullRecord, error) {
	parsed, err := c.parse(file)
	if err != nil {
		return &fullRecord{}, err
	}
	return parsed.full()
}

// parse reads a release record. An absent one is empty.
func (c Cache) parse(file *plan.File) (parsedRecord, error) {
	if file == nil {
		return parsedRecord{record: &Record{}, full: func() (*fullRecord, error) { return &fullRecord{}, nil }}, nil
	}
	parsed := c.records.Get(file.Data, 3*len(file.Data), func() parsedRecord { return parseRecord(file.Data) })
	return parsed, parsed.err
}

// parseRecord checks the record as a tenant's input.
func parseRecord(raw string) parsedRecord {
	rest, files := cutFiles(raw)
	record := new(Record)
	if err := state.Unmarshal(state.ReleaseFile, rest, record, cureRecord); err != nil {
		return parsedRecord{err: err}
	}
	if err := cmp.Or(record.checkIDs(), checkKeys(record.InitialBases)); err != nil {
		return parsedRecord{err: err}
	}
	full := func() (*fullRecord, error) { return record.withFiles(files) }
	return parsedRecord{record: record, full: sync.OnceValues(full)}
}

// cutFiles takes the list of files out of a record. It leaves a text that is no JSON as it is.
func cutFiles(raw string) (rest, files string) {
	const none = "null"
	doc, err := jsonedit.ParseObject(raw)
	list := jsonedit.Member(doc.Root(), "files")
	if err != nil || !list.Exists() {
		return raw, none
	}
	return doc.Text[:list.Index] + none + doc.Text[list.Index+len(list.Raw):], list.Raw
}

func (r *Record) withFiles(files string) (*fullRecord, error) {
	full := &fullRecord{Record: *r}
	if err := json.Unmarshal([]byte(files), &full.Files); err != nil {
		return &fullRecord{}, damagedRecord(err)
	}
	if err := checkKeys(full.Files); err != nil {
		return &fullRecord{}, err
	}
	return full, nil
}

func (r *Record) checkIDs() error {
	ids := slices.Concat(r.FormerReleases, r.Releases(), r.Unfinished)
	for _, p := range r.Previous {
		ids = append(ids, p.Releases()...)
	}
	for _, id := range ids {
		if !IsID(id) {
			return damagedRecord(fmt.Errorf("%q is not the id of a release", id))
		}
	}
	return nil
}

func checkKeys[V any](byKey map[string]V) error {
	for _, key := range slices.Sorted(maps.Keys(byKey)) {
		if templates.KindOf(key) == nil {
			return damagedRecord(fmt.Errorf("%q is not the path of a template", key))
		}
	}
	return nil
}

func damagedRecord(err error) error {
	return state.Damaged(state.ReleaseFile, err, cureRecord)
}
