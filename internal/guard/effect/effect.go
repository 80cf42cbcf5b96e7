// Package effect describes what a tool call does to files. It stands apart from
// package shell so that the guard can judge a file tool without that parser.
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

// Command is what a command is seen to do.
type Command struct {
	Writes []Write
	// Patched is what apply_patch changes: a file tool, even when a command starts it.
	Patched []Write
	// Runs holds the arguments of each call of the watched program.
	Runs [][]string
}

// Setting is where a command starts.
type Setting struct {
	Dir     string
	Env     map[string]string // the variables whose values are known
	Watched string            // a program name, for Command.Runs
}

// Analyser reads a shell command. The paths that it gives are absolute.
type Analyser func(command string, in Setting) (Command, error)
