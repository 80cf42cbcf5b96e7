package state

import (
	"cmp"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
)

// HistoryDir holds one record for each run that changed the account.
const HistoryDir = layout.StateDir + "/history"

// RecordName is what a record's file name says. Number orders an account's
// records: a long pass may reach it after a run that began later.
type RecordName struct {
	Number  int
	Run     string
	Command string
}

// Path is the record's file, from the account.
func (n RecordName) Path() string {
	return fmt.Sprintf("%s/%06d_%s_%s.json", HistoryDir, n.Number, n.Run, strings.ReplaceAll(n.Command, " ", "+"))
}

// RecordNames picks the records out of a listing of HistoryDir, oldest first.
func RecordNames(entries []plan.Entry) []RecordName {
	var names []RecordName
	for _, e := range entries {
		parts := strings.Split(strings.TrimSuffix(e.Name, ".json"), "_")
		if len(parts) != 3 {
			continue
		}
		number, err := strconv.ParseUint(parts[0], 10, 62)
		name := RecordName{int(number), parts[1], strings.ReplaceAll(parts[2], "+", " ")}
		if err == nil && name.Path() == HistoryDir+"/"+e.Name {
			names = append(names, name)
		}
	}
	slices.SortFunc(names, func(a, b RecordName) int { return cmp.Or(cmp.Compare(a.Number, b.Number), cmp.Compare(a.Run, b.Run)) })
	return names
}

// History lists an account's records, oldest first.
func History(d *plan.Draft) ([]RecordName, error) {
	entries, err := d.List(HistoryDir)
	return RecordNames(entries), err
}

// Record is what one run did to one account. It is written before the first
// change, so that of a killed run may list steps that never happened.
type Record struct {
	Versioned
	Run     string       `json:"run"`
	Time    time.Time    `json:"time"`
	Command string       `json:"command"`
	Undoes  string       `json:"undoes,omitempty"`
	Created bool         `json:"created,omitempty"` // the run made this directory an account
	Steps   []storedStep `json:"steps"`
}

type storedStep struct {
	Path   Bytes       `json:"path"`
	Op     plan.Op     `json:"op"`
	From   Bytes       `json:"from,omitempty"`
	Why    []string    `json:"why,omitempty"`
	Before *storedFile `json:"before,omitempty"`
	After  *storedFile `json:"after,omitempty"`
}

type storedFile struct {
	Mode string `json:"mode"`
	Data Bytes  `json:"data"`
}

// ReadRecord reads a record and checks it like any other input.
func ReadRecord(d *plan.Draft, name RecordName) (Record, []plan.Step, error) {
	const cure = "restore it from a backup or delete it; the other runs are not affected"
	var record Record
	raw, _, err := d.Read(name.Path())
	if err == nil {
		err = Unmarshal(name.Path(), raw, &record, cure)
	}
	if err != nil {
		return record, nil, err
	}
	damaged := func(cause string) error {
		return &text.Error{File: name.Path(), Cause: "this record is damaged: " + cause, Cure: cure}
	}
	if record.Run != name.Run || len(record.Steps) == 0 {
		return record, nil, damaged("it does not hold the run that it is named for")
	}
	steps := make([]plan.Step, len(record.Steps))
	for i, stored := range record.Steps {
		var ok bool
		if steps[i], ok = stored.load(); !ok {
			return record, nil, damaged(fmt.Sprintf("step %d (%s %q) is not a change inside the account", i+1, text.Printable(string(stored.Op)), stored.Path))
		}
	}
	return record, steps, nil
}

func (s storedStep) load() (step plan.Step, ok bool) {
	step.Change = plan.Change{Path: string(s.Path), Op: s.Op, From: string(s.From), Why: s.Why}
	before, beforeOK := s.Before.load()
	after, afterOK := s.After.load()
	step.Before, step.After = before, after
	switch s.Op {
	case plan.Create, plan.Mkdir:
		ok = before == nil && after != nil
	case plan.Update:
		ok = before != nil && after != nil
	case plan.Remove, plan.Rmdir:
		ok = before != nil && after == nil
	case plan.Move:
		ok = before == nil && undoable(step.From)
	}
	return step, ok && beforeOK && afterOK && undoable(step.Path)
}

// load takes permission bits only, so that no record can ask for setuid.
func (f *storedFile) load() (*plan.File, bool) {
	if f == nil {
		return nil, true
	}
	mode, err := strconv.ParseUint(f.Mode, 8, 9)
	return &plan.File{Data: string(f.Data), Mode: fs.FileMode(mode)}, err == nil
}

func undoable(name string) bool {
	inHistory := strings.HasPrefix(name+"/", HistoryDir+"/")
	return layout.ValidPath(name) && name != "." && name != FormatFile && !inHistory
}

// Marshal returns the record of these steps as it is stored.
func (r Record) Marshal(steps []plan.Step) string {
	r.Versioned = Current()
	for _, s := range steps {
		r.Steps = append(r.Steps, storedStep{
			Path: Bytes(s.Path), Op: s.Op, From: Bytes(s.From), Why: s.Why, Before: store(s.Before), After: store(s.After),
		})
	}
	return Marshal(r)
}

func store(f *plan.File) *storedFile {
	if f == nil {
		return nil
	}
	return &storedFile{Mode: fmt.Sprintf("%04o", uint32(f.Mode)), Data: Bytes(f.Data)}
}
