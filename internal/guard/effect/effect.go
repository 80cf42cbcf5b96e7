// Package effect describes what a tool call does to files.
package effect

// Op is what a command does to a path.
type Op uint8

// The operations.
const (
	WriteFile Op = iota // creates or overwrites a file
	Place               // creates or replaces something that may be a folder
	Modify              // changes what exists, and creates nothing
	Remove
)

// Write is one path that a command changes.
type Write struct {
	Path     string // not cleaned: ".." after a link is the kernel's to resolve
	Op       Op
	NoFollow bool // a link at the end is itself changed, not what it points to
	Tree     bool // all that lies below Path is changed too
	Inside   bool // Path is a folder, and the name written below it is not known
}
