// Package hooks connects the guard to the programs that run agents: it
// registers the hooks, and says whether those would run.
package hooks

import "github.com/sitedesk/sitedesk-account/internal/guard/hook"

// Harness is a program that runs agents.
type Harness string

// The harnesses.
const (
	Claude   Harness = hook.Claude
	Codex    Harness = hook.Codex
	OpenCode Harness = hook.OpenCode
	Pi       Harness = hook.Pi
)

// All lists the harnesses.
func All() []Harness { return []Harness{Claude, Codex, OpenCode, Pi} }

// Named returns the harness of this name.
func Named(name string) (Harness, error) { return Harness(name), hook.CheckHarness(name) }

// Capability is one of the three things that hooks do.
type Capability string

// The capabilities.
const (
	FileTools   Capability = "file tools"
	ShellBefore Capability = "shell before"
	ShellAfter  Capability = "shell after"
)

// capabilities lists them in the order of a report.
func capabilities() []Capability { return []Capability{FileTools, ShellBefore, ShellAfter} }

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
}

// Overall is the first row that is not enforced, or else the first row.
func Overall(rows []Row) Row {
	for _, r := range rows {
		if r.State != Enforced {
			return r
		}
	}
	return rows[0]
}

// allRows gives every capability the same state.
func allRows(h Harness, state State, detail string) []Row {
	var rows []Row
	for _, c := range capabilities() {
		rows = append(rows, Row{h, c, state, detail})
	}
	return rows
}

// switchOff overrides the rows whose hooks are registered.
func switchOff(rows []Row, why string) []Row {
	for i, r := range rows {
		if why != "" && r.State != NotInstalled {
			rows[i].State, rows[i].Detail = Absent, why
		}
	}
	return rows
}

// Options says how to register the hooks.
type Options struct {
	// GuardBin, from CheckProgram, is run in place of the copy. Without it, a
	// program that an earlier install named stays for as long as it exists.
	GuardBin string
	// ReplaceLegacy removes the entries of the older fs-schema-guard scripts.
	ReplaceLegacy bool
	// Trust records Codex's trust in this tool's own entries.
	Trust bool
}

// why is the word that a report gives for these changes.
const why = "hooks"
