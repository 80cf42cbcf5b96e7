package yamledit

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
)

// value turns the value of the key at parent.Content[i] from have into want.
func (e *editor) value(parent *yaml.Node, i int, have, want *Value, template *yaml.Node) {
	key, n := parent.Content[i], parent.Content[i+1]
	sameTag := have.Tag == want.Tag
	switch {
	case n.Kind == yaml.MappingNode && len(want.Fields) > 0 && sameTag:
		e.mapping(n, have, want, template)
	case n.Kind == yaml.AliasNode && len(have.Fields) > 0 && len(want.Fields) > 0:
		e.override(n, have, want)
	case isBlock(n) && n.Kind == yaml.SequenceNode && len(want.Items) > 0 && sameTag && !e.fallback:
		e.list(n, have, want)
	case isBlock(n):
		from, to := e.lineStart(e.body(n)), e.nextLine(e.end(n))
		e.replace(key, n, e.head(key, n), want.String())
		e.put(from, to, e.comments(from, to, e.indent(from), n))
	case isBlock(parent) && len(want.Fields) > 0 && want.Tag == "" && n.Kind == yaml.ScalarNode && have.IsZero() && !e.fallback:
		end := e.childEnd(parent, i+1)
		if !isEmpty(n) {
			e.put(len(strings.TrimRight(e.src[:e.body(n)], " ")), end, "")
		}
		e.linesAfter(end, e.entries(want.Fields, e.indent(e.start(key))+e.indentStep, template))
	case n.Style&blockScalar != 0:
		e.blockScalar(key, n, want)
	default:
		end := e.childEnd(parent, i+1)
		s := e.styled(n, want)
		if n.Kind != yaml.ScalarNode {
			kept := e.commentsWithin(e.body(n), end, n)
			closing := len(s) - 1
			if want.Kind == List || want.Kind == Map {
				s = s[:closing] + kept + s[closing:]
			} else {
				s += kept
			}
		}
		e.replace(key, n, end, s)
	}
}

// head is the end of what comes before a value: its anchor and tag, or the colon.
func (e *editor) head(key, n *yaml.Node) int {
	if properties(n) > 0 {
		return e.afterProperties(n)
	}
	at, _ := e.colon(key)
	return at
}

// replace puts s for n's value, which ends at end. The anchor stays, since
// aliases need it; a tag goes on the second try, when it may not fit s.
func (e *editor) replace(key, n *yaml.Node, end int, s string) {
	switch {
	case e.fallback && properties(n) > 0:
		if n.Anchor != "" {
			s = "&" + n.Anchor + " " + s
		}
		e.put(e.start(n), end, s)
	case isEmpty(n) || isBlock(n):
		if _, found := e.colon(key); !found {
			e.put(end, end, ":")
		}
		e.put(end, end, " "+s)
	default:
		e.put(e.body(n), end, s)
	}
}

// styled renders want with the quotes that n has, where they can hold it.
func (e *editor) styled(n *yaml.Node, want *Value) string {
	if len(n.Content) > 0 {
		n = n.Content[0]
	}
	if n.Style&yaml.SingleQuotedStyle != 0 && want.Kind == String && want.Tag == "" &&
		printable(want.Text) && !strings.Contains(want.Text, "\n") {
		return "'" + strings.ReplaceAll(want.Text, "'", "''") + "'"
	}
	return inline(want, n.Style&quotedStyle != 0)
}

// override changes keys of a map that is an alias, by merging the alias into a
// new map: the other keys go on following their anchor.
func (e *editor) override(n *yaml.Node, have, want *Value) {
	var own []Field
	for _, f := range want.Fields {
		if old := have.Get(f.Key); !Equal(old, f.Value) {
			if keepsAnyValue(old, f.Value) {
				e.refuseAliasEdit(n.Line, f.Key)
			}
			own = append(own, f)
		}
	}
	s := want.String()
	if !slices.ContainsFunc(have.Fields, func(f Field) bool { return want.Get(f.Key) == nil }) && len(own) > 0 {
		s = "{<<: *" + n.Value + ", " + NewMap(own).String()[1:]
	}
	e.put(e.start(n), e.end(n), s)
}

// blockScalar keeps a "|" or ">" value in that form, where it can hold want.
func (e *editor) blockScalar(key, n *yaml.Node, want *Value) {
	at := e.body(n)
	header, body, end := e.header(at), e.lineEnd(at), e.end(n)
	content := strings.TrimSuffix(want.Text, "\n")
	if e.fallback || want.Kind != String || want.Tag != "" || end < body || content == "" || !printable(content) ||
		content != strings.Trim(content, whitespace) {
		e.replace(key, n, header, want.String())
		e.put(body, max(body, end), "")
		return
	}
	style := e.src[at : at+1]
	if strings.Contains(content, "\n") {
		style = "|" // folding would join the lines
	}
	if content == want.Text {
		style += "-"
	}
	margin := strings.Repeat(" ", e.indent(e.skipAny(body, whitespace)))
	var lines strings.Builder
	for line := range strings.SplitSeq(content, "\n") {
		lines.WriteByte('\n')
		if line != "" {
			lines.WriteString(margin + line)
		}
	}
	e.put(at, header, style)
	e.put(body, end, lines.String())
}

// list rewrites a block list. An item that stays keeps its lines and the
// comments above it; one that goes leaves its comments behind.
func (e *editor) list(n *yaml.Node, have, want *Value) {
	first := e.lineStart(e.body(n))
	indent := e.indent(first)
	bounds := []int{first}
	unused := map[string][]int{}
	for i, item := range n.Content {
		bounds = append(bounds, max(bounds[i], e.nextLine(e.end(item))))
		spelling := have.Items[i].String()
		unused[spelling] = append(unused[spelling], i)
	}
	var out strings.Builder
	eol := text.EOL(e.src, bounds[len(bounds)-1])
	kept := make([]bool, len(n.Content))
	for _, item := range want.Items {
		spelling := item.String()
		same := unused[spelling]
		if len(same) == 0 {
			out.WriteString(strings.Repeat(" ", indent) + "- " + e.styled(n.Content[0], item) + eol)
			continue
		}
		i := same[0]
		unused[spelling], kept[i] = same[1:], true
		out.WriteString(e.src[bounds[i]:bounds[i+1]])
		if e.src[bounds[i+1]-1] != '\n' {
			out.WriteString(eol)
		}
	}
	for i, item := range n.Content {
		if !kept[i] {
			out.WriteString(text.WithEOL(e.comments(bounds[i], bounds[i+1], indent, item), eol))
		}
	}
	e.edits = append(e.edits, text.Edit{Start: first, End: e.lineEnd(e.end(n)), Text: strings.TrimRight(out.String(), "\r\n")})
}
