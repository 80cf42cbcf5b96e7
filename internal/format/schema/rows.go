package schema

import (
	"fmt"
	"strings"
	"sync"
	"unicode"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
)

// splitRows cuts each row into its columns. The allowed fence goes first: its
// names tell where a name ends in a row whose TAB became spaces.
func (d *Doc) splitRows() {
	for i := range d.Fences {
		if f := &d.Fences[i]; f.Kind == Allowed {
			for j := range f.Rows {
				f.setColumns(j, f.Rows[j].Name, "")
			}
		}
	}
	allowed := sync.OnceValue(func() func(string) bool { return d.Lookup(Allowed) })
	for i := range d.Fences {
		f := &d.Fences[i]
		if f.Kind == Allowed {
			continue
		}
		for j := range f.Rows {
			name, value, tabbed := strings.Cut(f.Rows[j].Name, "\t")
			if !tabbed && strings.ContainsFunc(name, unicode.IsSpace) {
				name, value = splitAtSpaces(f.Kind, name, allowed())
			}
			f.setColumns(j, name, value)
			if row := f.Rows[j]; f.Kind == MaxDepth && row.Depth() == 0 {
				d.note(&text.Error{
					Line:  row.Line,
					Cause: fmt.Sprintf("the max-depth row for %q has no depth of 1 or more", row.Name),
					Cure:  "write the name, a TAB and a whole number",
				})
			}
		}
	}
}

func (f *Fence) setColumns(i int, name, value string) {
	row := &f.Rows[i]
	line := row.Name
	if f.Kind == Allowed && strings.IndexByte(name, '\t') >= 0 {
		name, value, _ = strings.Cut(name, "\t")
	}
	name = text.Trim(name)
	if len(name) > 1 && name[len(name)-1] == '/' {
		name, row.Folder = name[:1]+strings.TrimRight(name[1:], "/"), true
	}
	row.Name, row.Value = name, text.Trim(value)
	if len(name) < len(line) && line[len(name)] != '\t' && (f.inexact == 0 || row.Line < f.inexact) {
		f.inexact = row.Line
	}
}

// splitAtSpaces finds the end of a name that may itself hold spaces.
func splitAtSpaces(kind FenceKind, line string, allowed func(string) bool) (name, value string) {
	const longestName = 255
	if kind == Denied {
		for end := min(len(line), longestName); end > 0; end-- {
			if (end == len(line) || line[end] == ' ') && allowed(strings.TrimRight(line[:end], "/")) {
				return line[:end], line[end:]
			}
		}
	}
	if name, value, ok := strings.Cut(line, "  "); ok {
		return name, value
	}
	at := strings.LastIndexFunc(line, unicode.IsSpace)
	if kind == Denied || kind.HoldsPaths() {
		at = strings.IndexFunc(line, unicode.IsSpace)
	}
	return line[:at], line[at:]
}

// CheckName says why a name cannot be a top-level entry, or returns "".
func CheckName(name string) string {
	switch {
	case name == "":
		return "it is empty"
	case name == "." || name == ".." || strings.ContainsAny(name, `/\`):
		return "it is not one path segment"
	case len(name) > 255:
		return "it is longer than 255 bytes"
	case text.HasControl(name):
		return "it holds a control character"
	case name != text.Trim(name):
		return "it starts or ends with a space"
	}
	for _, syntax := range [...]string{"```", "~~~", "<!--", "<<<<<<<", ">>>>>>>"} {
		if strings.HasPrefix(name, syntax) {
			return "it starts with " + syntax + ", which would break a fence"
		}
	}
	return ""
}
