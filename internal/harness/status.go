package harness

import (
	"slices"

	"github.com/sitedesk/sitedesk-account/internal/format/jsonedit"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/harness/hookfile"
)

// State says whether a hook would run.
type State string

// The states.
const (
	Enforced      State = "enforced"
	Legacy        State = "legacy" // only the older scripts are registered
	NotInstalled  State = "not installed"
	AwaitingTrust State = "awaiting trust"
	Absent        State = "absent" // the harness, as it is set up, runs no such hook
)

// Row is the state of one capability under one harness.
type Row struct {
	Harness    Harness    `json:"harness"`
	Capability Capability `json:"capability"`
	State      State      `json:"state"`
	Detail     string     `json:"detail,omitempty"` // what is wrong, and the cure

	off *text.Error // what switchOff was given
}

// Enforced reports whether the hook would run.
func (r Row) Enforced() bool { return r.State == Enforced }

// Overall is the first row that is not enforced, or else the first row.
func Overall(rows []Row) Row {
	return rows[max(slices.IndexFunc(rows, func(r Row) bool { return !r.Enforced() }), 0)]
}

// allRows gives every capability the same state.
func allRows(h Harness, state State, detail string) []Row {
	row := func(c Capability) Row { return Row{Harness: h, Capability: c, State: state, Detail: detail} }
	return []Row{row(FileTools), row(ShellBefore), row(ShellAfter)}
}

// switchOff overrides the rows whose hooks are registered, unless why is nil.
func switchOff(rows []Row, why *text.Error) []Row {
	for i, r := range rows {
		if why != nil && r.State != NotInstalled {
			rows[i].State, rows[i].Detail, rows[i].off = Absent, why.Error(), why
		}
	}
	return rows
}

// programRows are the rows of hooks that are in order but for their program.
func (host *Host) programRows(h Harness, program, cure string) []Row {
	if fault := host.ProgramFault(program); fault != "" {
		return allRows(h, NotInstalled, fault+", so every write is blocked; "+cure)
	}
	if host.isSwapped(program) {
		return allRows(h, NotInstalled, "the program "+program+" is not the one that was installed; "+cure)
	}
	return allRows(h, Enforced, "")
}

// judge gives the state of each capability from the entries in a file.
type judge struct {
	host    *Host
	harness Harness
	cure    string
	staged  bool                                 // the account may still have the entries of the release before; see isStaged
	want    func(hookfile.Entry) hookfile.Call   // the call that an entry should make
	trust   func(hookfile.Entry) (State, string) // nil if the harness asks for none
}

func (j judge) rows(f hookfile.File) []Row {
	rows := allRows(j.harness, Enforced, "")
	for i := range rows {
		r := &rows[i]
		for _, need := range j.harness.needs(r.Capability) {
			r.State, r.Detail = j.state(f, need)
			if r.State != Enforced {
				break
			}
		}
		if r.State == Enforced && !j.staged {
			r.State, r.Detail = j.restState(f, r.Capability)
		}
		if r.State == NotInstalled && legacyServes(f, r.Capability) {
			r.State, r.Detail = Legacy, "only the older script is registered; "+j.cure
		}
	}
	return rows
}

// restState judges the entries for reads, dispatches and prompts, which count with the file tools.
func (j judge) restState(f hookfile.File, c Capability) (State, string) {
	if c != FileTools {
		return Enforced, ""
	}
	if state, detail := j.state(f, hookfile.Slot{Event: hookfile.BeforeEvent, Matcher: hookfile.EveryTool}); state != Enforced {
		return state, detail
	}
	return j.state(f, hookfile.Slot{Event: hookfile.PromptEvent, Matcher: ""})
}

func (j judge) state(f hookfile.File, need hookfile.Slot) (State, string) {
	state, detail := NotInstalled, j.cure
	if _, some := hookfile.FirstOwn(f.Entries); some {
		detail = need.Missing() + "; " + j.cure
	}
	for _, e := range f.Entries {
		if e.Own && e.Event == need.Event && e.Covers(need.Matcher) {
			state, detail = j.entryState(e)
			if state == Enforced {
				break
			}
		}
	}
	return state, detail
}

func (j judge) entryState(e hookfile.Entry) (State, string) {
	call := j.want(e)
	switch {
	case e.Call.Account != "" && e.Call.Account != call.Account:
		return NotInstalled, "the hook names another directory, " + e.Call.Account + "; " + j.cure
	case jsonedit.Member(e.Handler, "timeout").Exists() && jsonedit.Member(e.Handler, "timeout").Num < hookfile.MinTimeout:
		return NotInstalled, "the " + e.Event + " entry has a short timeout, and a hook that times out counts as consent; " + j.cure
	case !j.harness.dialect().Runs(e, call) || !j.staged && !j.harness.dialect().BlocksOnFailure(e):
		return NotInstalled, "the " + e.Event + " entry was changed; " + j.cure
	}
	if row := j.host.programRows(j.harness, call.Program, j.cure)[0]; row.State != Enforced || j.trust == nil {
		return row.State, row.Detail
	}
	return j.trust(e)
}

// legacyServes knows that the older scripts never judged a command before it ran.
func legacyServes(f hookfile.File, c Capability) bool {
	return slices.ContainsFunc(f.Entries, func(e hookfile.Entry) bool {
		return !e.Own && (c == FileTools && e.Event == hookfile.BeforeEvent && e.Covers("Write") ||
			c == ShellAfter && e.Event == hookfile.AfterEvent)
	})
}

// needs lists the events and tools that a capability depends on.
func (h Harness) needs(c Capability) []hookfile.Slot {
	before := hookfile.Slot{Event: hookfile.BeforeEvent, Matcher: "Bash"}
	after := hookfile.Slot{Event: hookfile.AfterEvent, Matcher: "Bash"}
	switch {
	case c == FileTools:
		return []hookfile.Slot{{Event: hookfile.BeforeEvent, Matcher: h.dialect().FileTools}}
	case c == ShellBefore:
		return []hookfile.Slot{before}
	case h.dialect().HasFailureEvent:
		return []hookfile.Slot{before, after, {Event: hookfile.FailureEvent, Matcher: "Bash"}}
	}
	return []hookfile.Slot{before, after}
}
