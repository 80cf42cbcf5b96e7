// Package plan holds the value that every writing command builds: what would
// change in one account, and what was noticed there. It does no I/O of its own.
package plan

import (
	"io/fs"
	"slices"

	"github.com/sitedesk/sitedesk-account/internal/access"
	"github.com/sitedesk/sitedesk-account/internal/layout"
)

// Op is what a change does to its path.
type Op string

// The operations.
const (
	Create Op = "create"
	Update Op = "update"
	Remove Op = "remove"
	Move   Op = "move"
	Mkdir  Op = "mkdir"
	Rmdir  Op = "rmdir"
	Chmod  Op = "chmod"
)

// Change is one thing that a run does to an account.
type Change struct {
	Path string   `json:"path"` // from the account, with slashes
	Op   Op       `json:"op"`
	From string   `json:"from,omitempty"` // where a moved file was
	Why  []string `json:"why,omitempty"`  // one word for each job that asked for it
}

// File is a file's content, as saved, and its permission bits.
type File struct {
	Data string
	Mode fs.FileMode
}

// Phase orders steps: each phase is on disk before the next begins.
type Phase int8

// Early is for a record that must outlive what it saves, Late for one that
// must not claim what has not happened yet.
const (
	Early Phase = iota - 1
	Main
	Late
)

// Step is a change with the bytes on both sides; nil means absent. For a
// directory or a Chmod only the mode is set. A move has After if it is of a readable file.
type Step struct {
	Change
	Before, After *File
	Phase         Phase
}

// Plan is everything that one run decides about one account.
type Plan struct {
	Steps    []Step
	Findings []Finding
	Errors   []error // each left its own file alone and stopped no other step
	Facts
	HasTempFiles bool     // a listing showed temporary files of an earlier run
	Undoes       string   // the run that this plan takes back, if any
	Notes        []string // joined, they become the Note of the result
	Skipped      bool     // without steps and errors, the account counts as skipped, not unchanged

	// Access is what changes in the root's record once the steps are done.
	Access *access.Change
	// NewDirMode is the mode of an account that the plan creates; 0 is DirMode.
	NewDirMode fs.FileMode

	// For the history and the audit trail.
	Subject  string   // the specialist, plugin, key or release that the run is about
	Releases []string // the releases that the account needs before and after the run
}

// Changes lists the steps for people and programs. The tool's own records show
// only when nothing else changes, so that a write is never silent.
func Changes(steps []Step) []Change {
	own := func(s Step) bool { return layout.IsState(s.Path) }
	onlyOwn := !slices.ContainsFunc(steps, func(s Step) bool { return !own(s) })
	changes := make([]Change, 0, len(steps))
	for _, s := range steps {
		if onlyOwn || !own(s) {
			changes = append(changes, s.Change)
		}
	}
	return changes
}
