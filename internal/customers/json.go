package customers

import (
	"encoding/json"
	"errors"
	"iter"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
)

// isJSON does not take a title such as "[Draft] Customers".
func isJSON(content string) bool {
	return regexp.MustCompile(`^\s*(\{|\[\s*([]{"]|$))`).MatchString(content)
}

// jsonRecords returns no headings: each object has its own.
func jsonRecords(content string, _ columns) ([]string, iter.Seq[record], error) {
	const cure = `write it as [{"account": "NAME", ...}, ...]`
	err := json.Unmarshal([]byte(content), new(ignored))
	if malformed, ok := errors.AsType[*json.SyntaxError](err); ok {
		line := text.LineAt(content, max(int(malformed.Offset)-1, 0))
		return nil, nil, &text.Error{Line: line, Cause: "it is not valid JSON: " + err.Error(), Cure: cure}
	}
	array := gjson.Parse(content)
	if !array.IsArray() {
		return nil, nil, &text.Error{Line: 1, Cause: "it is not a JSON array", Cure: cure}
	}
	return nil, func(yield func(record) bool) {
		at, counted := Place{Line: 1}, 0
		array.ForEach(func(_, item gjson.Result) bool {
			at.Line, at.Row = at.Line+strings.Count(content[counted:item.Index], "\n"), at.Row+1
			counted = item.Index
			r := record{Place: at}
			if !item.IsObject() {
				r.fault = &text.Error{Cause: "it is not an object", Cure: cure}
				return yield(r)
			}
			item.ForEach(func(key, value gjson.Result) bool {
				r.cells = append(r.cells, jsonCell(key.Str, value))
				return true
			})
			return len(r.cells) == 0 || yield(r)
		})
	}, nil
}

// ignored has encoding/json check a document, and say where it is wrong, without decoding it.
type ignored struct{}

func (*ignored) UnmarshalJSON([]byte) error { return nil }

// jsonCell keeps a number as it is written.
func jsonCell(key string, value gjson.Result) cell {
	c := cell{heading: key, text: value.Raw, nested: value.IsObject()}
	switch {
	case value.Type == gjson.Null:
		c.text = ""
	case value.Type == gjson.String:
		c.text = text.Trim(value.Str)
	case value.IsArray():
		c.items = []string{}
		for _, item := range value.Array() {
			c.items, c.nested = append(c.items, item.Str), c.nested || item.Str == ""
		}
	}
	return c
}
