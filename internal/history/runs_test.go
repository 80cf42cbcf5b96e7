package history

import (
	"testing"

	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/plan/plantest"
	"github.com/sitedesk/sitedesk-account/internal/state"
)

// dropping is an account in which a writer drops a record just after it is listed.
type dropping struct {
	plantest.Files
	record string
}

func (s dropping) List(dir string) ([]plan.Entry, error) {
	defer delete(s.Files, s.record)
	return s.Files.List(dir)
}

func TestRecordDroppedMeanwhileIsNotDamage(t *testing.T) {
	files, names := plantest.Files{}, []state.RecordName{{Number: 1, Run: "old", Command: "x"}, {Number: 2, Run: "new", Command: "x"}}
	for _, name := range names {
		step := plan.Step{Change: plan.Change{Path: "f", Op: plan.Create}, After: &plan.File{}}
		files[name.Path()], _ = state.Encoder{}.Marshal(state.Record{Header: state.Header{Run: name.Run}, Steps: []plan.Step{step}})
	}
	d := plan.NewDraft("/a", dropping{files, names[0].Path()})
	if runs := runsOf(d, "", false); len(runs) != 1 || runs[0].ID != "new" || len(d.Errors) > 0 {
		t.Error(runs, d.Errors)
	}
}
