package state

import (
	"slices"

	"github.com/sitedesk/sitedesk-account/internal/plan"
)

// The history is also the journal. A run that merges templates writes
// ReleaseFile last, and its record says which ReleaseFile that replaces. While
// the account still has that one, the run did not finish.

// ClosingStep returns the write of ReleaseFile with which a run ends, if it has one.
func ClosingStep(steps []plan.Step) (plan.Step, bool) {
	for _, s := range slices.Backward(steps) {
		if s.Path == ReleaseFile {
			return s, s.Phase == plan.Late
		}
	}
	return plan.Step{}, false
}

// fileID is the TextID of a file, which may be absent.
func fileID(f *plan.File) string {
	if f == nil {
		return "none"
	}
	return TextID(f.Data)
}

// InterruptedRun is a run that did not come to its closing step.
type InterruptedRun struct {
	// Steps is all that the run was to do. It is nil if its record is lost.
	Steps []plan.Step
	// Before and After are ReleaseFile as the run found it and as it was to be, or nil for none.
	Before, After *plan.File
	// Texts are those that After names, where the TextStore may lack them.
	Texts Texts
	// Undone says that a later run took this one back, or began to.
	Undone bool
	// MustFinish says that the run left files of its own, even if it reached no other.
	MustFinish bool
}

// InterruptedRuns returns the runs that were to replace the account's present
// ReleaseFile and did not, oldest first. A record that cannot be read is left
// out: what its run wrote then counts as an edit, and so is kept.
func InterruptedRuns(d *plan.Draft) []InterruptedRun {
	// The history command and the reader of that file report what is damaged.
	names, _ := History(d)
	present, _ := d.File(ReleaseFile)
	var runs []InterruptedRun
	undone, takenBack := map[string]bool{}, map[string]bool{}
	for _, name := range slices.Backward(names) {
		header := peekHeader(d, name)
		undone[header.Undoes] = true
		if header.Replaces == "" || takenBack[header.Run] {
			continue
		}
		if header.Replaces != fileID(present) {
			if header.Undoes == "" {
				break
			}
			// The run that this one took back may have finished an interrupted one, which is then open again.
			takenBack[header.Undoes] = true
			continue
		}
		if record, err := ReadRecord(d, name); err == nil {
			runs = append(runs, record.interrupted(undone[record.Run]))
		}
	}
	slices.Reverse(runs)
	return append(format2InterruptedRuns(d, names, present), runs...)
}

func (r Record) interrupted(undone bool) InterruptedRun {
	closing, _ := ClosingStep(r.Steps)
	return InterruptedRun{Steps: r.Steps, Before: closing.Before, After: closing.After, Texts: r.texts, Undone: undone}
}
