package sandbox

import (
	"path"
	"slices"
	"strings"
)

// A complaint is a line of output in which a program says that a path was refused.
type complaint struct {
	paths   []string // the likeliest first
	removal bool     // it removed or renamed the name, which takes rights in the folder above
	reading bool     // it only read or ran the file
}

// refusals are the errors that Landlock and Codex's mounts give.
var refusals = [...]string{
	"Permission denied", "permission denied",
	"Read-only file system", "read-only file system",
	"Invalid cross-device link", "cross-device link not permitted",
}

func findComplaints(output, command string) (found []complaint) {
	const most, longest = 200, 8 << 10
	var outer string // the error that the next line may be the cause of
	inCauses := false
	for line := range strings.Lines(output) {
		trimmed := strings.TrimSpace(line)
		if trimmed == "" || len(line) > longest {
			continue
		}
		if trimmed == "Caused by:" {
			inCauses = true
			continue
		}
		inCauses = inCauses && (line[0] == ' ' || line[0] == '\t')
		if before, after, ok := cutRefusal(line); ok {
			c := parseComplaint(before, after, command)
			if len(c.paths) == 0 && inCauses {
				// Cargo and other Rust programs give each cause a line, and the path stands in the one above.
				c = parseComplaint(outer+": ", after, command)
			}
			if len(c.paths) > 0 {
				found = append(found, c)
			}
		}
		if len(found) == most {
			break
		}
		outer = trimmed
	}
	return found
}

// cutRefusal splits a line at its error.
func cutRefusal(line string) (before, after string, found bool) {
	for _, refusal := range refusals {
		if before, after, found = strings.Cut(line, refusal); found {
			return before, strings.TrimSpace(after), true
		}
	}
	return "", "", false
}

// parseComplaint reads a line from what stands before and after its error.
func parseComplaint(before, after, command string) complaint {
	has := func(words ...string) bool {
		inLine := func(word string) bool { return strings.Contains(before, word) || strings.Contains(after, word) }
		return slices.ContainsFunc(words, inLine)
	}
	c := complaint{
		removal: has("cannot remove", "failed to remove", "cannot delete", "cannot move", "unlink", "rename", "rmdir"),
		reading: has("for reading", "can't read", "cannot read", "cat: ", "grep: "),
	}
	switch {
	case strings.HasPrefix(after, ":") || strings.HasPrefix(after, ","): // Python and Node name the path last
		c.paths = quoted(after)
	case after != "" && !slices.Contains([]string{".", "(13)", "(30)", "(os error 13)", "(os error 30)"}, after):
		return c // as in "git@host: Permission denied (publickey)", which is not about a file
	default:
		c.paths = quoted(before)
	}
	slices.Reverse(c.paths)
	if len(c.paths) > 1 && has("copy", "symbolic link", "symlink") {
		c.paths = c.paths[:1] // the source was only read
	}
	if c.paths != nil || after != "" && !strings.HasPrefix(after, "(os error") {
		return c
	}
	// "PROGRAM: [line N: ][VERB ]PATH: [Cannot VERB: ]ERROR"
	fields := strings.Split(strings.TrimSuffix(before, ": "), ": ")
	if n := len(fields); n > 2 && strings.HasPrefix(fields[n-1], "Cannot ") {
		fields = fields[:n-1]
	}
	field := fields[len(fields)-1]
	word := field[strings.LastIndexByte(field, ' ')+1:]
	switch name, created := strings.CutPrefix(field, "cannot create "); {
	case len(fields) > 2 && strings.HasPrefix(fields[len(fields)-2], "line "):
		// A shell says this both of a redirect and of a file that it cannot run.
		c.paths, c.reading = []string{field}, path.Base(fields[0]) == "bash" && !strings.Contains(command, ">")
	case strings.Contains(field, "temporary file "): // as of sed -i; the name is random, and the folder is what was refused
		c.paths = []string{path.Dir(word)}
	case created:
		c.paths = []string{name}
	case fields[0] == "tar" && len(fields) == 2 || len(fields) > 1 && field != "" && strings.Contains(command, field):
		c.paths = []string{field}
	case strings.ContainsAny(word, "/.") && !strings.Contains(word, "://"):
		c.paths = []string{word}
	}
	return c
}

// quoted returns what stands in quotes. An apostrophe inside a word is not one.
func quoted(s string) (found []string) {
	for i := 0; i < len(s); i++ {
		if i > 0 && !strings.ContainsAny(s[i-1:i], " (=") {
			continue
		}
		for _, pair := range [...][2]string{{"'", "'"}, {`"`, `"`}, {"‘", "’"}, {"`", "`"}} {
			rest, ok := strings.CutPrefix(s[i:], pair[0])
			if !ok {
				continue
			}
			for end := range len(rest) {
				after, closes := strings.CutPrefix(rest[end:], pair[1])
				if closes && (after == "" || strings.ContainsAny(after[:1], " :,.)")) {
					if end > 0 {
						found = append(found, rest[:end])
					}
					i = len(s) - len(after) - 1
					break
				}
			}
		}
	}
	return found
}
