// Package undo lists the runs that changed an account, and plans taking one back.
package undo

import (
	"time"

	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/state"
)

// Run is one record, for people and programs.
type Run struct {
	ID      string        `json:"run"`
	Time    time.Time     `json:"time"`
	Command string        `json:"command"`
	Undoes  string        `json:"undoes,omitempty"`
	Changes []plan.Change `json:"changes"`
	Diff    string        `json:"diff,omitempty"`
}

// List returns an account's runs, oldest first, or only the one with this id.
// A damaged record fails the account and hides no other.
func List(d *plan.Draft, id string, withDiff bool) []Run {
	names, err := state.History(d)
	d.Fail(err)
	runs := []Run{}
	for _, name := range names {
		if id != "" && name.Run != id {
			continue
		}
		record, err := state.ReadRecord(d, name)
		steps := record.Steps
		if err != nil {
			d.Fail(err)
			continue
		}
		run := Run{ID: record.Run, Time: record.Time, Command: record.Command, Undoes: record.Undoes, Changes: plan.Changes(steps)}
		if withDiff {
			run.Diff = plan.Diff(d.Name(), steps)
		}
		runs = append(runs, run)
	}
	return runs
}
