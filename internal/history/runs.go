// Package history lists the runs that changed an account, takes one back, and reads the audit trail.
package history

import (
	"errors"
	"fmt"
	"time"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/state"
	"github.com/sitedesk/sitedesk-account/registry"
)

// Run is one record, for people and programs.
type Run struct {
	ID      string        `json:"run"`
	Time    time.Time     `json:"time"`
	Command string        `json:"command"`
	Subject string        `json:"subject,omitempty"` // the specialist, plugin, key or release
	Actor   string        `json:"actor,omitempty"`
	Why     string        `json:"why,omitempty"`
	Undoes  string        `json:"undoes,omitempty"`
	Changes []plan.Change `json:"changes"`
	Diff    string        `json:"diff,omitempty"`
}

// runsOf returns an account's runs, oldest first, or only the one with this id.
// A damaged record fails the account and hides no other.
func runsOf(d *plan.Draft, id string, withDiff bool) []Run {
	names, err := state.History(d)
	d.Fail(err)
	if err == nil && len(names) == 0 {
		d.Fail(registry.CheckAccount(d))
	}
	runs, read := []Run{}, state.ReadHeader
	if withDiff {
		read = state.ReadRecord
	}
	for _, name := range names {
		if id != "" && name.Run != id {
			continue
		}
		record, err := read(d, name)
		if err != nil {
			if !errors.Is(err, state.ErrDropped) { // by a writer, since the listing
				d.Fail(err)
			}
			continue
		}
		run := runOf(record)
		run.Changes = plan.Changes(record.Steps)
		if withDiff {
			run.Diff = plan.Diff(d.Name(), record.Steps)
		}
		runs = append(runs, run)
	}
	return runs
}

func runOf(r state.Record) Run {
	return Run{ID: r.Run, Time: r.Time, Command: r.Command, Subject: r.Subject, Actor: r.Actor, Why: r.Why, Undoes: r.Undoes}
}

// noSuchRun is the error for an account or a root without a record of the run, or with no id, of any.
func noSuchRun(dir, id string) error {
	fault := &text.Error{
		File:  dir,
		Code:  text.CodeUnknownRun,
		Cause: "no run is recorded there",
		Cure:  "there is nothing to take back",
	}
	if id != "" {
		fault.Cause, fault.Cure = fmt.Sprintf("no run %q is recorded there", id), "history lists the runs that are kept"
	}
	return fault
}
