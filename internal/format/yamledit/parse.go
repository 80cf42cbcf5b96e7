package yamledit

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"
	"go.yaml.in/yaml/v4/plugin/loaderlimits"

	"github.com/sitedesk/sitedesk-account/internal/format/markdown"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
)

const (
	maxDepth = 100
	maxNodes = 1_000_000
	maxBytes = 64 << 20 // of text and full key names, once aliases are expanded
)

// Doc is a parsed file whose top level is a map.
type Doc struct {
	Source string
	Root   *Value // an empty map for a file with no content
	Empty  bool   // it has nothing but comments, or a null, where the map would be

	// Duplicates has an error for each key that a map repeats; Root has the
	// first of each. Readers disagree on such a file, so most callers refuse it.
	Duplicates []*text.Error

	top     *yaml.Node // nil for a file with no content
	aliases bool
}

// Parse reads decoded text that holds one YAML map, or nothing but comments.
func Parse(src string) (*Doc, error) {
	d, err := parse(src)
	switch {
	case err != nil:
		return nil, err
	case d.Root.Kind == Null:
		d.Root, d.Empty = NewMap(nil), true
	case d.Root.Kind != Map:
		return nil, &text.Error{Line: d.top.Line, Cause: "the top level is not a map", Cure: "write it as `key: value` lines"}
	}
	return d, nil
}

// ParseValue reads one value of any kind.
func ParseValue(src string) (*Value, error) {
	d, err := parse(src)
	if err != nil {
		return nil, err
	}
	if len(d.Duplicates) > 0 {
		return nil, d.Duplicates[0]
	}
	return d.Root, nil
}

func parse(src string) (*Doc, error) {
	if line := tooManyNodesAt(src); line > 0 {
		return nil, tooMany(line)
	}
	masked, err := mask(src)
	if err != nil {
		return nil, err
	}
	d := &Doc{Source: src, Root: &Value{}}
	if d.top, err = compose(asVersion11(masked)); err != nil || d.top == nil {
		return d, err
	}
	r := resolver{doc: d, masked: masked != src, anchors: map[*yaml.Node]sizedValue{}}
	root, err := r.resolve(d.top)
	d.Root = root.Value
	return d, err
}

func compose(src string) (*yaml.Node, error) {
	deep := false
	limit := loaderlimits.DepthFunc(func(depth int, _ *loaderlimits.DepthContext) error {
		deep = depth > maxDepth
		if deep {
			return errors.New("too deep")
		}
		return nil
	})
	loader, err := yaml.NewLoader(strings.NewReader(src), yaml.WithPlugin(loaderlimits.New(limit)))
	if err != nil {
		return nil, err
	}
	var first, second yaml.Node
	if err = loader.Load(&first); errors.Is(err, io.EOF) {
		return nil, nil
	}
	if err == nil {
		if err = loader.Load(&second); errors.Is(err, io.EOF) {
			return first.Content[0], nil
		}
	}
	if err == nil {
		return nil, &text.Error{
			Line:  second.Line,
			Cause: "a second YAML document starts here",
			Cure:  "keep one, and delete this `---` line",
		}
	}
	var fault *yaml.LoadError
	if !errors.As(err, &fault) {
		return nil, &text.Error{Cause: "not valid YAML: " + text.Printable(err.Error()), Err: err}
	}
	if deep {
		return nil, tooDeep(fault.Mark.Line)
	}
	return nil, syntaxError(src, fault)
}

func syntaxError(src string, fault *yaml.LoadError) error {
	for sc := markdown.Scan(src); sc.Next(); {
		if err := sc.Conflict(); err != nil {
			return err
		}
	}
	line, cause := fault.Mark.Line, "not valid YAML: "+text.Printable(fault.Message)
	if from := fault.ContextMark.Line; from > 0 && from != line {
		// A quote or bracket that is never closed is noticed far below the mistake.
		if fault.Stage == yaml.ScannerStage && !strings.Contains(fault.Message, "tab") ||
			strings.Contains(fault.ContextMsg, "flow") {
			line = from
		}
		cause += fmt.Sprintf(" (%s from line %d)", fault.ContextMsg, from)
	}
	line = min(line, text.LineAt(src, max(len(src)-1, 0))) // the end of the text is on no line
	// The parser often stops a line below the mistake.
	for sc := markdown.Scan(src); sc.Next() && sc.No <= line; {
		if what, cure := pasteMistake(sc.Text); what != "" && sc.No >= line-1 {
			return &text.Error{Line: sc.No, Cause: "not valid YAML: " + what, Cure: cure, Err: fault}
		}
	}
	return &text.Error{Line: line, Cause: cause, Cure: "check the quotes, brackets and indentation there", Err: fault}
}

// pasteMistake recognises common pasting and editor mistakes in a line, for which the parser has only obscure messages.
func pasteMistake(line string) (what, cure string) {
	rest := strings.TrimLeft(line, " ")
	_, value, _ := strings.Cut(rest, ":")
	first, _ := utf8.DecodeRuneInString(rest)
	afterColon, _ := utf8.DecodeRuneInString(value)
	odd := func(r rune) bool { return r != ' ' && unicode.Is(unicode.Zs, r) }
	switch {
	case first == '#':
	case first == '\t':
		return "this line is indented with a TAB", "indent with spaces only"
	case strings.HasPrefix(rest, "```"):
		return "this is a Markdown code fence", "delete it and its closing line"
	case odd(first), odd(afterColon):
		return "this line has a no-break or wide space where an ordinary one belongs", "type that space again"
	}
	return "", ""
}

func tooDeep(line int) error {
	return &text.Error{Line: line, Cause: "nested deeper than the limit of 100 levels", Cure: "flatten it"}
}

func tooMany(line int) error {
	return &text.Error{
		Line:  line,
		Cause: "more than the limit of 1,000,000 YAML nodes, aliases expanded",
		Cure:  "remove entries or aliases",
	}
}

// sizedValue is a value with its size once aliases are expanded.
type sizedValue struct {
	*Value
	nodes, bytes, depth int
}

type resolver struct {
	doc     *Doc
	masked  bool
	anchors map[*yaml.Node]sizedValue // an alias shares its anchor's value
	nodes   int
}

func (r *resolver) resolve(n *yaml.Node) (s sizedValue, err error) {
	if n.Kind == yaml.AliasNode {
		r.doc.aliases = true
		s = r.anchors[n.Alias]
		if s.Value == nil {
			return s, &text.Error{Line: n.Line, Cause: "this alias is inside its own anchor", Cure: "write the value out"}
		}
		r.nodes += s.nodes
	} else {
		s = sizedValue{Value: r.bareValue(n), nodes: 1, bytes: len(n.Value)}
		r.nodes++
		if n.Kind != yaml.ScalarNode {
			err = r.addChildren(&s, n)
		}
		if n.Anchor != "" {
			r.anchors[n] = s
		}
	}
	switch {
	case err != nil:
	case r.nodes > maxNodes:
		err = tooMany(n.Line)
	case s.depth > maxDepth:
		err = tooDeep(n.Line)
	case s.bytes > maxBytes:
		err = &text.Error{
			Line:  n.Line,
			Cause: "more than the limit of 64 MiB of text, aliases and key names expanded",
			Cure:  "remove entries or aliases",
		}
	}
	return s, err
}

// bareValue is a node's value without its children.
func (r *resolver) bareValue(n *yaml.Node) *Value {
	v := &Value{Kind: String, Text: n.Value}
	if r.masked {
		v.Text = unmask(v.Text)
	}
	plain := *n
	plain.Tag = ""
	natural := n.Tag
	if n.Style&yaml.TaggedStyle != 0 || n.Tag == "!" {
		natural = plain.ShortTag()
		if n.Tag == "!!str" && n.Kind == yaml.ScalarNode {
			return v
		}
		if n.Tag != natural {
			v.Tag = n.Tag
		}
	}
	tags := [...]string{
		Null:   "!!null",
		Bool:   "!!bool",
		Int:    "!!int",
		Float:  "!!float",
		String: "!!str",
		List:   "!!seq",
		Map:    "!!map",
	}
	if kind := slices.Index(tags[:], natural); kind >= 0 {
		v.Kind = Kind(kind)
	}
	return v
}

func (r *resolver) addChildren(s *sizedValue, n *yaml.Node) error {
	var key sizedValue
	var merged []*Value
	s.depth = 1
	for i, node := range n.Content {
		child, err := r.resolve(node)
		if err != nil {
			return err
		}
		s.nodes += child.nodes
		s.bytes += child.bytes
		s.depth = max(s.depth, child.depth+1)
		switch {
		case s.Kind == List:
			s.Items = append(s.Items, child.Value)
		case i%2 == 0:
			key = child
			if key.Kind == List || key.Kind == Map {
				return &text.Error{
					Line:  node.Line,
					Cause: "this key is a list or a map",
					Cure:  "use a name as the key, and quote a value that starts with a bracket",
				}
			}
		case isMerge(n.Content[i-1]):
			if merged != nil {
				r.duplicate("<<", n.Content[i-1].Line, n.Line)
			}
			merged = child.Items
			if child.Kind != List {
				merged = []*Value{child.Value}
			}
			for _, m := range merged {
				if m.Kind != Map {
					return &text.Error{
						Line:  node.Line,
						Cause: "`<<` merges something that is not a map",
						Cure:  "give it a map or a list of maps",
					}
				}
			}
		default:
			line := n.Content[i-1].Line
			s.bytes += key.bytes * (child.nodes - 1)
			if first := s.find(key.Text); first >= 0 {
				r.duplicate(key.Text, line, s.Fields[first].Line)
			} else {
				s.add(Field{key.Text, child.Value, line})
			}
		}
	}
	for _, m := range merged {
		for _, f := range m.Fields {
			if s.find(f.Key) < 0 {
				s.add(f)
			}
		}
	}
	return nil
}

func (r *resolver) duplicate(key string, line, first int) {
	r.doc.Duplicates = append(r.doc.Duplicates, &text.Error{
		Line:  line,
		Cause: fmt.Sprintf("`%s` is given twice, first on line %d", text.Printable(key), first),
		Cure:  "keep one",
	})
}

func isMerge(key *yaml.Node) bool {
	if key.Kind == yaml.AliasNode {
		key = key.Alias
	}
	return key.Tag == "!!merge"
}
