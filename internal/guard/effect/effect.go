// Package effect describes what a tool call does to files.
package effect

import "strings"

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
	Ignored  bool // it is git, told to take the files that it ignores
}

// Read is one path that a tool takes in.
type Read struct {
	Path string // not cleaned
	Tree bool   // all that lies below Path is searched too
}

// Patch lists what a patch changes, in the format that Codex and OpenCode
// share. The paths are as the patch spells them.
func Patch(patch string) []Write {
	var writes []Write
	updating := false
	for line := range strings.Lines(patch) {
		// A header may be indented, but in an update that makes it a line of context.
		if !updating {
			line = strings.TrimSpace(line)
		}
		header, ok := strings.CutPrefix(line, "*** ")
		if !ok {
			continue
		}
		verb, name, _ := strings.Cut(header, ":")
		name = strings.TrimSpace(name)
		switch {
		case name == "":
		case verb == "Add File" || verb == "Update File":
			writes, updating = append(writes, Write{Path: name}), verb == "Update File"
		case verb == "Delete File":
			writes, updating = append(writes, Write{Path: name, Op: Remove, NoFollow: true}), false
		case verb == "Move to" && updating:
			from := &writes[len(writes)-1]
			from.Op, from.NoFollow = Remove, true
			writes = append(writes, Write{Path: name})
		}
	}
	return writes
}
