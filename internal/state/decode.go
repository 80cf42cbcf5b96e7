package state

import (
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
)

// ErrDropped means that a record was dropped after it was listed.
var ErrDropped = errors.New("the record is no longer kept")

const recordCure = "restore it from a backup or delete it; the other runs are not affected"

// ReadHeader reads a record without the files' contents: its steps have no Before and After.
func ReadHeader(d *plan.Draft, name RecordName) (Record, error) { return readRecord(d, name, false) }

// ReadReleases returns the Releases of a record, mostly from its first bytes
// alone. A record that cannot be read has none.
func ReadReleases(d *plan.Draft, name RecordName) (ids []string) {
	start, _ := d.ReadStart(name.Path(), 512)
	header, _, whole := strings.Cut(start, `,"steps":[`)
	if !whole {
		record, _ := ReadHeader(d, name)
		return record.Releases
	}
	for _, id := range gjson.Get(header+"}", "releases").Array() {
		ids = append(ids, id.Str)
	}
	return ids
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
	if strings.HasPrefix(raw, `{"format":2,`) {
		record, err = parseRecord(d, raw, whole)
		err = damaged(name.Path(), err, recordCure)
	} else {
		record, err = parseFormat1(name.Path(), raw)
		whole = true
	}
	if err != nil {
		return Record{}, err
	}
	return record, damaged(name.Path(), record.check(name, whole), recordCure)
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
	if !whole {
		return record, nil
	}
	var second secondLine
	if err := json.Unmarshal([]byte("{"+body), &second); err != nil {
		return Record{}, err
	}
	texts, ok := unpack(second.Texts)
	loader := fileLoader{d: d, texts: texts, room: MaxRecord, others: map[string]Texts{}}
	ok = ok && len(second.Files) == len(record.Steps)
	for i := len(record.Steps) - 1; i >= 0 && ok; i-- {
		ok = loader.load(&record.Steps[i], second.Files[i])
	}
	if !ok {
		return Record{}, errors.New("its texts do not fit its steps")
	}
	return record, nil
}

func (c storedChange) load() plan.Change {
	return plan.Change{Path: string(c.Path), Op: c.Op, From: string(c.From), Why: c.Why}
}

// fileLoader fills in the two sides of steps, from the last step to the first.
type fileLoader struct {
	d      *plan.Draft
	texts  []string
	room   int              // for the files of Texts that it builds
	others map[string]Texts // by path, what such a file held before the steps loaded so far
}

// load completes a file of Texts with the members that it has now. So undo
// compares and restores just the members that the run changed.
func (l *fileLoader) load(s *plan.Step, sides storedSides) bool {
	members := Texts{}
	if sides.Before != nil && sides.After != nil && sides.After.Text == nil {
		members = l.others[s.Path]
		if members == nil && undoable(s.Path) {
			members, _ = ReadTexts(l.d, s.Path) // a damaged file counts as changed since
		}
	}
	after, afterOK := l.side(sides.After, sides.Before, members)
	before, beforeOK := l.side(sides.Before, sides.After, members)
	s.Before, s.After, l.others[s.Path] = before, after, members
	return beforeOK && afterOK
}

// side loads f, and changes members from the other side's to f's.
func (l *fileLoader) side(f, other *storedFile, members Texts) (*plan.File, bool) {
	if f == nil {
		return nil, true
	}
	known := func(i int) bool { return i >= 0 && i < len(l.texts) }
	mode, ok := parseMode(f.Mode)
	switch {
	case !ok, f.Text != nil && !known(*f.Text), f.Text == nil && members == nil:
		return nil, false
	case f.Text != nil:
		return &plan.File{Data: l.texts[*f.Text], Mode: mode}, true
	case other != nil:
		for _, m := range other.Members {
			delete(members, string(m.Name))
		}
	}
	for _, m := range f.Members {
		if !known(m.Text) {
			return nil, false
		}
		members[string(m.Name)] = l.texts[m.Text]
	}
	for name, member := range members {
		l.room -= len(name) + len(member)
	}
	if l.room < 0 {
		return nil, false
	}
	return &plan.File{Data: members.marshal(), Mode: mode}, true
}

// parseMode takes permission bits only, so that no record can ask for setuid.
func parseMode(octal string) (fs.FileMode, bool) {
	mode, err := strconv.ParseUint(octal, 8, 9)
	return fs.FileMode(mode), err == nil
}

func (r Record) check(name RecordName, withSides bool) error {
	if r.Run != name.Run || len(r.Steps) == 0 {
		return errors.New("it does not hold the run that it is named for")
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
