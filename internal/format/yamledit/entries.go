package yamledit

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

// blockEntries removes entries of a block map, and adds others after given ones.
func (e *editor) blockEntries(n *yaml.Node, removed map[int]bool, added map[int][]Field, template *yaml.Node) {
	first := e.lineStart(e.start(n.Content[0]))
	indent := e.indent(first)
	for i := 0; i < len(n.Content); i += 2 {
		if !removed[i] && added[i] == nil {
			continue
		}
		lines, end := e.entries(added[i], indent, template), e.childEnd(n, i+1)
		if e.fallback {
			e.put(first, first, lines)
			lines = ""
		}
		if removed[i] {
			from, to := e.lineStart(e.start(n.Content[i])), e.nextLine(end)
			e.put(from, to, e.comments(from, to, indent, n.Content[i:i+2]...)+lines)
		} else {
			e.linesAfter(end, lines)
		}
	}
}

// entries renders new entries of a block map.
func (e *editor) entries(fields []Field, indent int, template *yaml.Node) string {
	var out strings.Builder
	if e.templateKeys[template] == nil && template != nil {
		e.templateKeys[template] = keysOf(template)
	}
	for _, f := range fields {
		switch i, ok := e.templateKeys[template][f.Key]; {
		case !ok || !isBlock(template):
			block(&out, f, indent, e.indentStep)
		case hasExtraKeys(template.Content[i+1], f.Value):
			out.WriteString(strings.Repeat(" ", indent) + scalar(f.Key, false) + ":\n")
			out.WriteString(e.entries(f.Value.Fields, indent+e.indentStep, template.Content[i+1]))
		default:
			out.WriteString(e.template.entry(template, i, indent, e.src))
		}
	}
	return out.String()
}

// hasExtraKeys reports whether the map at n has a key, at any depth, that want lacks.
func hasExtraKeys(n *yaml.Node, want *Value) bool {
	for key, i := range keysOf(n) {
		if child := want.Get(key); len(want.Fields) > 0 && (child == nil || hasExtraKeys(n.Content[i+1], child)) {
			return true
		}
	}
	return false
}

// entry is the lines of a block map's entry, with the comments and blank lines
// above it, moved to another indentation. The head comment of the file that it
// goes into is not brought again.
func (s *source) entry(n *yaml.Node, i, indent int, into string) string {
	from := s.lineStart(s.start(n.Content[i]))
	old := s.indent(from)
	limit := 0
	if i > 0 {
		limit = s.nextLine(s.childEnd(n, i-1))
	} else if old == 0 {
		limit = s.sharedHead(into)
	}
	for from > limit {
		above := strings.LastIndexByte(s.src[:from-1], '\n') + 1
		line := strings.Trim(s.src[above:from], whitespace)
		if line != "" && line[0] != '#' {
			break
		}
		from = above
		if line == "" {
			break
		}
	}
	var out strings.Builder
	for line := range strings.Lines(s.src[from:max(from, s.lineEnd(s.childEnd(n, i+1)))]) {
		line = strings.TrimRight(line, "\r\n")
		if line != "" {
			cut := min(old, len(line)-len(strings.TrimLeft(line, " ")))
			out.WriteString(strings.Repeat(" ", indent) + line[cut:])
		}
		out.WriteByte('\n')
	}
	return out.String()
}

// sharedHead is the end of the comments that both texts start with.
func (s *source) sharedHead(other string) (end int) {
	for line := range strings.Lines(other) {
		if line[0] != '#' || strings.TrimRight(line, whitespace) != strings.TrimRight(s.src[end:s.lineEnd(end)], whitespace) {
			break
		}
		end = s.nextLine(end)
	}
	return end
}

// flowEntries is blockEntries for a map in braces.
func (e *editor) flowEntries(n *yaml.Node, removed map[int]bool, added map[int][]Field) {
	last := len(n.Content) - 2
	for last >= 0 && removed[last] {
		last -= 2
	}
	// A file written as JSON stays JSON.
	quoted := len(n.Content) > 0 && n.Content[0].Style&yaml.DoubleQuotedStyle != 0
	var newEntries []string
	for i := -2; i < len(n.Content); i += 2 {
		for _, f := range added[i] {
			newEntries = append(newEntries, inlineField(f, quoted))
		}
		if i < 0 || !removed[i] && (i != last || !removed[i+2]) {
			continue
		}
		end := e.childEnd(n, i+1)
		if removed[i] {
			e.put(e.start(n.Content[i]), end, e.commentsWithin(e.start(n.Content[i]), end, n.Content[i:i+2]...))
		}
		if comma := e.skipSpace(end); e.byteAt(comma) == ',' {
			e.put(comma, e.skipAny(comma+1, " "), "")
		}
	}
	if len(newEntries) == 0 {
		return
	}
	at := e.body(n) + 1
	if last >= 0 {
		at, newEntries = e.childEnd(n, last+1), slices.Insert(newEntries, 0, "")
		if e.src[at-1] == ':' {
			newEntries[0] = " "
		}
	}
	e.put(at, at, strings.Join(newEntries, ", "))
}

// commentsWithin keeps the comments of a span that is about to be replaced
// inside a flow collection or at the end of a line.
func (e *editor) commentsWithin(from, to int, nodes ...*yaml.Node) string {
	if !strings.Contains(e.src[from:to], "\n") {
		return ""
	}
	indent := e.indent(from) + e.indentStep
	lines := e.comments(from, to, indent, nodes...)
	if lines == "" {
		return ""
	}
	return "\n" + lines + strings.Repeat(" ", indent)
}
