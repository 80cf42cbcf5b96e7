package plan

import (
	"io/fs"
	"slices"
)

// check is one thing that a planner has learned about its account. A plan holds
// for every account that passes all of its checks.
type check struct {
	kind     checkKind
	path     string
	exists   bool
	withMode bool // for a file that is read: it has mode too
	mode     fs.FileMode
	size     int
	data     string
	names    *NameSet
	question question
	answer   any
}

type checkKind uint8

const (
	isFile     checkKind = iota // it is a regular file, or absent
	hasData                     // its bytes are data
	answers                     // its bytes give answer to question
	hasMode                     // it has mode, with links followed, or is absent
	isTaken                     // Source.Lstat finds it, or does not
	hasEntries                  // its RawListing is data
	holdsOnly                   // it lists nothing but names
	writable                    // Source.Writable accepts it
	fits                        // Source.Fits accepts size
)

// follows reports whether an earlier check says the same already.
func (c check) follows(earlier check) bool {
	if earlier.withMode {
		earlier.mode, earlier.withMode = 0, false
	}
	return c == earlier
}

// learned keeps a check. With an error there is none to keep, and the plan is this account's alone.
func (d *Draft) learned(c check, err error) {
	switch last := len(d.checks) - 1; {
	case !d.tracking || err == nil && slices.ContainsFunc(d.checks, c.follows):
	case err != nil || len(d.checks) == maxChecks:
		d.untrack()
	case (c.kind == hasData || c.kind == answers) && d.checks[last] == check{kind: isFile, path: c.path, exists: true}:
		d.checks[last] = c // it says that too
	default:
		d.checks = append(d.checks, c)
	}
}

// learnedMode adds a file's mode to the first check that reads the file.
func (d *Draft) learnedMode(name string, v view) {
	if d.tracking && v.exists && !v.planned {
		first := &d.checks[slices.IndexFunc(d.checks, func(c check) bool { return c.path == name && c.kind <= answers })]
		first.mode, first.withMode = v.Mode, true
	}
}

// maxChecks bounds the search for a repeated one.
const maxChecks = 256

// untrack is for a plan that depends on something that no check covers.
func (d *Draft) untrack() { d.tracking = false }

// Question is what a planner wants to know of a file, where that is less than its
// bytes. Accounts whose files differ, and give the same answer, can share a plan.
type Question[T comparable] struct {
	Path string
	// Answer is given the account's directory too. It must not keep data.
	Answer func(data []byte, dir string) T
}

// question is any *Question.
type question interface {
	answer(data []byte, dir string) any
}

func (q *Question[T]) answer(data []byte, dir string) any { return q.Answer(data, dir) }

// Ask returns the zero value for a file that is absent or cannot be read.
func (q *Question[T]) Ask(d *Draft) (answer T) {
	v := d.load(q.Path)
	if !v.exists || v.err != nil {
		return answer
	}
	d.buffer = append(d.buffer[:0], v.Data...)
	answer = q.Answer(d.buffer, d.dir)
	if !v.planned {
		d.learned(check{kind: answers, path: q.Path, exists: true, question: q, answer: answer}, nil)
	}
	return answer
}
