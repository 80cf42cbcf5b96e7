package yamledit

import (
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"
)

const (
	quotedStyle = yaml.SingleQuotedStyle | yaml.DoubleQuotedStyle
	blockScalar = yaml.LiteralStyle | yaml.FoldedStyle
	whitespace  = " \t\r\n"
)

// source finds the bytes of nodes. The parser gives only the line and the
// character at which each one starts.
type source struct {
	src   string
	lines []int
	marks map[int][]int // for a long line, the offset of every stride-th character
}

const stride = 64

func newSource(src string) *source {
	s := &source{src: src, lines: []int{0}, marks: map[int][]int{}}
	for i := range len(src) {
		if src[i] == '\n' || src[i] == '\r' && s.byteAt(i+1) != '\n' {
			s.lines = append(s.lines, i+1)
		}
	}
	return s
}

// byteAt is the byte at an offset, or 0 past the end.
func (s *source) byteAt(i int) byte {
	if i >= len(s.src) {
		return 0
	}
	return s.src[i]
}

// start is where a node begins, its anchor and tag included.
func (s *source) start(n *yaml.Node) int {
	if n.Line > len(s.lines) {
		return len(s.src)
	}
	at, column := s.lines[n.Line-1], n.Column-1
	if column >= stride {
		marks := s.marks[n.Line]
		if marks == nil {
			marks = []int{at}
		}
		for len(marks) <= column/stride {
			marks = append(marks, s.advance(marks[len(marks)-1], stride))
		}
		s.marks[n.Line] = marks
		at = marks[column/stride]
	}
	return s.advance(at, column%stride)
}

func (s *source) advance(at, characters int) int {
	for range characters {
		_, size := utf8.DecodeRuneInString(s.src[at:])
		at += size
	}
	return at
}

// lineStart is the start of the line that holds an offset.
func (s *source) lineStart(i int) int { return strings.LastIndexAny(s.src[:i], "\r\n") + 1 }

// lineEnd is where the text of the line that holds an offset ends.
func (s *source) lineEnd(i int) int {
	if n := strings.IndexAny(s.src[i:], "\r\n"); n >= 0 {
		return i + n
	}
	return len(s.src)
}

// nextLine is the start of the line after the one that holds an offset.
func (s *source) nextLine(i int) int {
	i = s.lineEnd(i)
	if strings.HasPrefix(s.src[i:], "\r\n") {
		i++
	}
	return min(i+1, len(s.src))
}

// indent is the indentation of the line that holds an offset.
func (s *source) indent(i int) int {
	start := s.lineStart(i)
	return s.skipAny(start, " ") - start
}

// skipAny passes any of the given characters.
func (s *source) skipAny(i int, chars string) int {
	return len(s.src) - len(strings.TrimLeft(s.src[i:], chars))
}

// skipSpace passes white space and comments.
func (s *source) skipSpace(i int) int {
	for i = s.skipAny(i, whitespace); s.byteAt(i) == '#'; {
		i = s.skipAny(s.lineEnd(i), whitespace)
	}
	return i
}

func isBlock(n *yaml.Node) bool {
	return (n.Kind == yaml.MappingNode || n.Kind == yaml.SequenceNode) && n.Style&yaml.FlowStyle == 0
}

// isEmpty reports whether a node is a value that was left out, as in "key:".
func isEmpty(n *yaml.Node) bool {
	return n.Kind == yaml.ScalarNode && n.Value == "" && n.Style&(quotedStyle|blockScalar) == 0
}

// properties counts a node's anchor and tag.
func properties(n *yaml.Node) (count int) {
	if n.Anchor != "" {
		count++
	}
	if n.Style&yaml.TaggedStyle != 0 || n.Tag == "!" {
		count++
	}
	return count
}

// afterProperties is the end of a node's anchor and tag, or its start.
func (s *source) afterProperties(n *yaml.Node) int {
	at := s.start(n)
	for range properties(n) {
		at = s.skipSpace(at)
		if s.byteAt(at) == '&' {
			at = min(at+1+len(n.Anchor), len(s.src))
			continue
		}
		for at < len(s.src) && !strings.Contains(whitespace, s.src[at:at+1]) {
			at++
		}
	}
	return at
}

// body is where a node's value begins.
func (s *source) body(n *yaml.Node) int {
	if isEmpty(n) {
		return s.afterProperties(n)
	}
	return s.skipSpace(s.afterProperties(n))
}

// end is just past a node's last byte.
func (s *source) end(n *yaml.Node) int {
	at := s.body(n)
	switch {
	case n.Kind == yaml.AliasNode:
		return min(at+1+len(n.Value), len(s.src))
	case n.Style&quotedStyle != 0:
		return s.closingQuote(at)
	case n.Style&blockScalar != 0:
		if strings.Trim(n.Value, whitespace) == "" {
			return s.header(at)
		}
		return s.lineEnd(s.skipScalar(s.lineEnd(at), n.Value))
	case n.Kind == yaml.ScalarNode:
		return s.skipScalar(at, n.Value)
	}
	last := min(at+1, len(s.src))
	if len(n.Content) > 0 {
		last = s.childEnd(n, len(n.Content)-1)
	}
	// In a flow list, "key: value" is a map with no braces of its own.
	if isBlock(n) || n.Kind == yaml.MappingNode && s.byteAt(at) != '{' {
		return last
	}
	last = s.skipSpace(last)
	if s.byteAt(last) == ',' {
		last = s.skipSpace(last + 1)
	}
	return min(last+1, len(s.src))
}

// childEnd is the end of a collection's i-th node. The parser puts a value that
// was left out at no reliable place, so that one ends with its colon.
func (s *source) childEnd(n *yaml.Node, i int) int {
	child := n.Content[i]
	if n.Kind == yaml.MappingNode && i%2 == 1 && isEmpty(child) && properties(child) == 0 {
		at, _ := s.colon(n.Content[i-1])
		return at
	}
	return s.end(child)
}

// colon is just past a key's colon, or past the key if it has none.
func (s *source) colon(key *yaml.Node) (at int, found bool) {
	at = s.end(key)
	if next := s.skipSpace(at); s.byteAt(next) == ':' {
		return next + 1, true
	}
	return at, false
}

// header is the end of a block scalar's indicators.
func (s *source) header(at int) int { return s.skipAny(at, "|>+-123456789") }

// skipScalar passes the source of an unquoted scalar, which differs from its value
// in white space only.
func (s *source) skipScalar(at int, value string) int {
	for _, r := range value {
		if !strings.ContainsRune(whitespace, r) {
			at = s.advance(s.skipAny(at, whitespace), 1)
		}
	}
	return at
}

func (s *source) closingQuote(at int) int {
	quote := s.byteAt(at)
	for at++; at < len(s.src); at++ {
		switch c := s.src[at]; {
		case c == '\\' && quote == '"', c == '\'' && quote == '\'' && s.byteAt(at+1) == '\'':
			at++
		case c == quote:
			return at + 1
		}
	}
	return len(s.src)
}

// comments returns the comments between two offsets that enclose these nodes,
// each as a line at this indentation.
func (s *source) comments(from, to, indent int, nodes ...*yaml.Node) string {
	var out strings.Builder
	gap := func(until int) {
		for from < until {
			i := strings.IndexByte(s.src[from:until], '#')
			if i < 0 {
				break
			}
			end := s.lineEnd(from + i)
			out.WriteString(strings.Repeat(" ", indent) + s.src[from+i:end] + "\n")
			from = end
		}
	}
	var visit func(nodes []*yaml.Node)
	visit = func(nodes []*yaml.Node) {
		for _, n := range nodes {
			if n.Kind != yaml.ScalarNode || isEmpty(n) {
				visit(n.Content)
				continue
			}
			at := s.body(n)
			if n.Style&blockScalar != 0 {
				gap(s.lineEnd(at))
			} else {
				gap(at)
			}
			from = max(from, s.end(n))
		}
	}
	visit(nodes)
	gap(to)
	return out.String()
}
