package state

import (
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"strconv"
	"strings"
	"sync"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
)

// ErrDropped means that a record was dropped after it was listed.
var ErrDropped = errors.New("the record is no longer kept")

const recordCure = "restore it from a backup or delete it; the other runs are not affected"

var (
	errTextsMisfit = errors.New("its texts do not fit its steps")
	errNotItsRun   = errors.New("it does not hold the run that it is named for")
)

// ReadHeader reads a record without the files' contents: its steps have no Before and After.
func ReadHeader(d *plan.Draft, name RecordName) (Record, error) { return readRecord(d, name, false) }

// ReadReleases returns the Releases of a record. A record that cannot be read has none.
func ReadReleases(d *plan.Draft, name RecordName) []string { return peekHeader(d, name).Releases }

// peekHeader reads a header, mostly from the record's first bytes alone. It is
// empty for a record that cannot be read.
func peekHeader(d *plan.Draft, name RecordName) (header Header) {
	start, _ := d.ReadStart(name.Path(), 512)
	raw, _, whole := strings.Cut(start, `,"steps":[`)
	if !whole || json.Unmarshal([]byte(raw+"}"), &header) != nil {
		record, _ := ReadHeader(d, name)
		return record.Header
	}
	return header
}

// ReadRecord reads a whole record.
func ReadRecord(d *plan.Draft, name RecordName) (Record, error) { return readRecord(d, name, true) }

// readRecord checks a record like any other input.
func readRecord(d *plan.Draft, name RecordName, whole bool) (Record, error) {
	raw, exists, err := d.ReadOnce(name.Path())
	if !exists {
		return Record{}, ErrDropped
	}
	if err != nil {
		return Record{}, err
	}
	var record Record
	if strings.HasPrefix(raw, recordStart(Format)+",") || strings.HasPrefix(raw, recordStart(2)+",") {
		record, err = parseRecord(d, raw, whole)
		err = Damaged(name.Path(), err, recordCure)
	} else {
		record, err = parseFormat1(name.Path(), raw)
		whole = true
	}
	if err != nil {
		return Record{}, err
	}
	return record, Damaged(name.Path(), record.check(name, whole), recordCure)
}

func parseRecord(d *plan.Draft, raw string, whole bool) (Record, error) {
	head, body, _ := strings.Cut(raw, ",\n")
	var first firstLine
	if err := json.Unmarshal([]byte(head+"}"), &first); err != nil {
		return Record{}, err
	}
	if crc32.ChecksumIEEE([]byte(body)) != first.Checksum {
		return Record{}, errors.New("its checksum is wrong")
	}
	record := Record{Header: first.Header, Steps: make([]plan.Step, len(first.Steps))}
	for i, change := range first.Steps {
		record.Steps[i].Change = change.load()
	}
	if len(record.Steps) == 0 {
		return Record{}, errNotItsRun
	}
	if !whole {
		return record, nil
	}
	var second secondLine
	if err := json.Unmarshal([]byte("{"+body), &second); err != nil {
		return Record{}, err
	}
	err := record.loadFiles(d, second)
	return record, err
}

// loadFiles fills in the two sides of each step.
func (r *Record) loadFiles(d *plan.Draft, stored secondLine) error {
	texts, err := unpack(stored.Texts, storedTexts(d))
	if err != nil {
		return err
	}
	if len(stored.Files) != len(r.Steps) {
		return errTextsMisfit
	}
	steps := make([]plan.Step, 0, len(r.Steps))
	for i, s := range r.Steps {
		if r.takeOwnStep(s, stored.Files[i], texts) {
			continue
		}
		var beforeOK, afterOK bool
		s.Before, beforeOK = stored.Files[i].Before.load(texts)
		s.After, afterOK = stored.Files[i].After.load(texts)
		if !beforeOK || !afterOK {
			return errTextsMisfit
		}
		steps = append(steps, s)
	}
	r.Steps = steps
	return nil
}

// storedTexts finds texts in the account's TextStore, which it reads when the first is asked for.
func storedTexts(d *plan.Draft) func(id string) (string, error) {
	store := sync.OnceValue(func() *TextStore {
		s, _ := ReadTextStore(d) // a damaged one is empty
		return s
	})
	return func(id string) (string, error) {
		text, ok := store().Get(id)
		if !ok || TextID(text) != id {
			return "", errors.New("it names a text that " + TextStoreFile + " has lost")
		}
		return text, nil
	}
}

func (c storedChange) load() plan.Change {
	return plan.Change{Path: string(c.Path), Op: c.Op, From: string(c.From), Why: c.Why}
}

func (f *storedFile) load(texts []string) (*plan.File, bool) {
	if f == nil {
		return nil, true
	}
	mode, ok := parseMode(f.Mode)
	if !ok || f.Text == nil || *f.Text < 0 || *f.Text >= len(texts) {
		return nil, false
	}
	return &plan.File{Data: texts[*f.Text], Mode: mode}, true
}

// parseMode takes permission bits only, so that no record can ask for setuid.
func parseMode(octal string) (fs.FileMode, bool) {
	mode, err := strconv.ParseUint(octal, 8, 9)
	return fs.FileMode(mode), err == nil
}

func (r Record) check(name RecordName, withSides bool) error {
	if r.Run != name.Run || r.Steps == nil {
		return errNotItsRun
	}
	for i, s := range r.Steps {
		before, after, known := s.Before != nil, s.After != nil, true
		var sidesFit bool
		switch s.Op {
		case plan.Create, plan.Mkdir:
			sidesFit = !before && after
		case plan.Update, plan.Chmod:
			sidesFit = before && after
		case plan.Remove, plan.Rmdir:
			sidesFit = before && !after
		case plan.Move:
			sidesFit, known = !before, undoable(s.From)
		default:
			known = false
		}
		inside := undoable(s.Path) || s.Op == plan.Chmod && s.Path == "."
		if !known || !inside || (withSides && !sidesFit) {
			return notAChange(i, s.Change)
		}
	}
	return nil
}

func notAChange(i int, c plan.Change) error {
	return fmt.Errorf("step %d (%s %q) is not a change inside the account", i+1, text.Printable(string(c.Op)), c.Path)
}

func undoable(name string) bool {
	return layout.ValidPath(name) && name != "." && name != FormatFile && !strings.HasPrefix(name+"/", HistoryDir+"/")
}
