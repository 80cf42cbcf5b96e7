// Package routing has the exact form of a routing line, and finds the lines of a
// simple file without parsing it. agentsmd reads every other file.
package routing

import (
	"bytes"
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
)

// Prefix and Suffix stand around the name of the specialist.
const (
	Prefix = "- **specialists:"
	Suffix = "**:"
)

// Lines is the routing lines of a file, as far as their names go. Two compare
// as equal if the names do. The zero value is of a file that Scan cannot read.
type Lines string

// Known reports whether Scan could read the file.
func (l Lines) Known() bool { return l != "" }

// Names lists the name in each line, in file order.
func (l Lines) Names() []string { return strings.Split(string(l), "\n")[1:] }

// Scan reads a file whose routing lines all have the exact form, and that has no
// line that might start a code block, a quote, HTML or a merge conflict.
func Scan(raw []byte) Lines {
	if !text.DecodesAsIs(raw) {
		return ""
	}
	names := append(make([]byte, 0, 512), "routes to"...)
	for line := range bytes.Lines(raw) {
		if rest, routes := bytes.CutPrefix(line, []byte(Prefix)); routes {
			end := slices.IndexFunc(rest, func(c byte) bool { return c == '*' || c == '\\' })
			if end <= 0 || !bytes.HasPrefix(rest[end:], []byte(Suffix)) {
				return ""
			}
			names = append(append(names, '\n'), rest[:end]...)
		} else if !isProse(line) {
			return ""
		}
	}
	return Lines(names)
}

func isProse(line []byte) bool {
	for len(line) > 1 && (line[0] == ' ' || line[0] == '\t') {
		line = line[1:]
	}
	switch line[0] {
	case '<', '>', "\u00a0"[0]:
		return false
	case '`', '~':
		return len(line) < 3 || line[1] != line[0]
	case '-', '*', '+':
		return !bytes.Contains(line, []byte("specialists:"))
	}
	return true
}
