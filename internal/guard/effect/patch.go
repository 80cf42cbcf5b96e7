package effect

import "strings"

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
		switch name = strings.TrimSpace(name); {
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
