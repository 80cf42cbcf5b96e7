// Package jsonedit reads JSON files as people save them and edits them in
// place: other members, their order and the indentation stay.
package jsonedit

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/sitedesk/sitedesk-account/internal/format/markdown"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
)

// maxDepth is the deepest nesting that is read.
const maxDepth = 100

// Doc is valid JSON, or blank. Edits return a new Doc, and values taken from
// the old one must be looked up again.
type Doc struct {
	Text     string
	Encoding text.Encoding
}

// Value is a value of a Doc. Index is its offset in Doc.Text.
type Value = gjson.Result

// ParseObject reads a file that must be an object. A blank one has no Root.
func ParseObject(raw string) (Doc, error) {
	s, enc, err := text.Decode(raw)
	if err = cmp.Or(err, checkDepth(s)); err != nil {
		return Doc{}, err
	}
	if !gjson.Valid(s) && !text.Blank(s) {
		return Doc{}, syntaxError(s)
	}
	doc := Doc{s, enc}
	if body := text.Trim(s); body != "" && body[0] != '{' {
		return Doc{}, doc.Fault(doc.Root(), "it is not a JSON object", "write its keys between { and }")
	}
	return doc, nil
}

// Raw is the file's bytes, in the encoding that it was saved in.
func (d Doc) Raw() string { return d.Encoding.Encode(d.Text) }

// Root is the top value.
func (d Doc) Root() Value {
	body := text.Trim(d.Text)
	if body == "" {
		return Value{}
	}
	root := gjson.Parse(body)
	root.Index = strings.IndexByte(d.Text, body[0])
	return root
}

// Fault is an error at the line of a value.
func (d Doc) Fault(at Value, cause, cure string) error {
	return &text.Error{Line: text.LineAt(d.Text, at.Index), Cause: cause, Cure: cure}
}

// Children yields an object's keys and values, or an array's positions and values.
func Children(parent Value) iter.Seq2[Value, Value] {
	return func(yield func(key, value Value) bool) {
		if parent.Type == gjson.JSON {
			parent.ForEach(yield)
		}
	}
}

// Member returns an object's value for a key. Of several, the last counts, as
// it does for JavaScript.
func Member(object Value, key string) (found Value) {
	if object.IsObject() {
		for k, v := range Children(object) {
			if k.Str == key {
				found = v
			}
		}
	}
	return found
}

// Given reports whether a member is there and is not null.
func Given(v Value) bool { return v.Exists() && v.Raw != "null" }

func checkDepth(s string) error {
	if strings.Count(s, "{")+strings.Count(s, "[") <= maxDepth {
		return nil
	}
	depth, quoted := 0, false
	for i := 0; i < len(s); i++ {
		switch c := s[i]; {
		case quoted && c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == '}' || c == ']':
			depth--
		case c == '{' || c == '[':
			depth++
			if depth > maxDepth {
				cause := fmt.Sprintf("the JSON nests deeper than the limit of %d levels", maxDepth)
				return &text.Error{Line: text.LineAt(s, i), Cause: cause, Cure: "flatten it"}
			}
		}
	}
	return nil
}

// syntaxError asks encoding/json, which is slower but says where and why.
func syntaxError(s string) error {
	fault := &text.Error{
		Line:  1,
		Cause: "it is not valid JSON",
		Cure:  "correct it (JSON takes no comments and no trailing comma)",
	}
	var syntax *json.SyntaxError
	if errors.As(json.Unmarshal([]byte(s), new(json.RawMessage)), &syntax) {
		fault.Line = text.LineAt(s, max(int(syntax.Offset)-1, 0))
		fault.Cause += ": " + syntax.Error()
	}
	for sc := markdown.Scan(s); sc.Next() && sc.No <= fault.Line; {
		if err := sc.Conflict(); err != nil {
			return err
		}
	}
	return fault
}

// IsString reports whether a value is a string, if only an empty one.
func IsString(v Value) bool { return v.Type == gjson.String }

// Text returns a string's content, or the spelling of a number, true or false. It reports false for any other value.
func Text(v Value) (string, bool) {
	switch v.Type {
	case gjson.String:
		return v.Str, true
	case gjson.Number, gjson.True, gjson.False:
		return v.Raw, true
	}
	return "", false
}
