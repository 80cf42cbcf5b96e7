package state

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
)

// HistoryDir holds one record for each run that changed the account.
const HistoryDir = layout.HistoryDir

// RecordName is what a record's file name says. Number orders an account's
// records: a long pass may reach it after a run that began later.
type RecordName struct {
	Number  int
	Run     string
	Command string
}

// Path is the record's file, from the account.
func (n RecordName) Path() string { return HistoryDir + "/" + n.file() }

func (n RecordName) file() string {
	const zeros = "000000"
	number := strconv.Itoa(n.Number)
	number = zeros[min(len(number), len(zeros)):] + number
	return number + "_" + n.Run + "_" + strings.ReplaceAll(n.Command, " ", "+") + ".json"
}

// RecordNames picks the records out of a listing of HistoryDir, oldest first.
func RecordNames(entries []plan.Entry) []RecordName {
	names := make([]RecordName, 0, len(entries))
	for _, e := range entries {
		parts := strings.Split(strings.TrimSuffix(e.Name, ".json"), "_")
		if len(parts) != 3 {
			continue
		}
		number, err := strconv.ParseUint(parts[0], 10, 62)
		name := RecordName{int(number), parts[1], strings.ReplaceAll(parts[2], "+", " ")}
		if err == nil && name.file() == e.Name {
			names = append(names, name)
		}
	}
	slices.SortFunc(names, func(a, b RecordName) int {
		return cmp.Or(cmp.Compare(a.Number, b.Number), cmp.Compare(a.Run, b.Run))
	})
	return names
}

// History lists an account's records, oldest first.
func History(d *plan.Draft) ([]RecordName, error) {
	entries, err := d.List(HistoryDir)
	return RecordNames(entries), err
}

// NextNumber is the number of the record that follows these.
func NextNumber(names []RecordName) int {
	if len(names) == 0 {
		return 1
	}
	return names[len(names)-1].Number + 1
}

// RunTimeLayout is how a run's id starts, in UTC.
const RunTimeLayout = "20060102-150405"

// RunTime returns the start of a run, or the zero time if the id does not give it.
func RunTime(id string) time.Time {
	start, _ := time.Parse(RunTimeLayout, id[:min(len(id), len(RunTimeLayout))])
	return start
}
