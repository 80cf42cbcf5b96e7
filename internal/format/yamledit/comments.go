package yamledit

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

// stub stands for the text of a comment line.
const stub = "#@"

// composeQuickly spares the library the text of comment lines, which is most of
// a settings file and most of the time spent on it. Every node keeps its line
// and column. A line that only looked like a comment leaves its stub in a
// scalar, or breaks the syntax: then the whole text is read.
func composeQuickly(src string) (*yaml.Node, error) {
	if short := stubComments(src); len(short) < len(src) {
		if top, err := compose(short); err == nil && (top == nil || !holdsStub(top)) {
			return top, nil
		}
	}
	return compose(src)
}

func stubComments(src string) string {
	var out strings.Builder
	for line := range strings.Lines(src) {
		if rest := strings.TrimLeft(line, " "); strings.HasPrefix(rest, "#") {
			comment, _, _ := strings.Cut(strings.TrimSuffix(rest, "\n"), "\r")
			out.WriteString(line[:len(line)-len(rest)])
			out.WriteString(stub)
			line = rest[len(comment):]
		}
		out.WriteString(line)
	}
	return out.String()
}

func holdsStub(n *yaml.Node) bool {
	return strings.Contains(n.Value, stub) || slices.ContainsFunc(n.Content, holdsStub)
}
