package yamledit

import (
	"encoding/json"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/sitedesk/sitedesk-account/internal/format/jsonedit"
)

// String is the value as YAML on one line.
func (v *Value) String() string { return inline(v, false) }

// inline renders a value that is safe in both block and flow context.
func inline(v *Value, quoted bool) string {
	if v == nil {
		return "null"
	}
	s := v.Text
	switch v.Kind {
	case Null:
		s = "null"
	case String:
		s = scalar(v.Text, quoted)
	case List:
		s = "[" + joinEach(v.Items, ", ", func(item *Value) string { return inline(item, quoted) }) + "]"
	case Map:
		s = "{" + joinEach(v.Fields, ", ", func(f Field) string { return inlineField(f, quoted) }) + "}"
	}
	if v.Tag != "" {
		return v.Tag + " " + s
	}
	return s
}

func inlineField(f Field, quoted bool) string {
	return scalar(f.Key, quoted) + ": " + inline(f.Value, quoted)
}

func joinEach[T any](elements []T, separator string, render func(T) string) string {
	parts := make([]string, len(elements))
	for i, element := range elements {
		parts[i] = render(element)
	}
	return strings.Join(parts, separator)
}

// block renders one entry as lines, with maps nested by step columns.
func block(out *strings.Builder, f Field, indent, step int) {
	out.WriteString(strings.Repeat(" ", indent) + scalar(f.Key, false) + ":")
	if len(f.Value.Fields) == 0 || f.Value.Tag != "" {
		out.WriteString(" " + f.Value.String() + "\n")
		return
	}
	out.WriteByte('\n')
	for _, child := range f.Value.Fields {
		block(out, child, indent+step, step)
	}
}

func scalar(s string, quoted bool) string {
	if !quoted && needsNoQuotes(s) {
		return s
	}
	// Go's escapes are all YAML's too.
	return strconv.Quote(s)
}

// needsNoQuotes reports whether every YAML reader, 1.1 or 1.2, takes s unquoted as that string.
func needsNoQuotes(s string) bool {
	switch strings.ToLower(s) {
	case "", "y", "n", "yes", "no", "on", "off", "true", "false", "null", ".inf", ".nan":
		return false
	}
	for i, r := range s {
		switch {
		case unicode.IsLetter(r), r == '/', r == '_' && !allDigits(s):
		case i == 0 && r == '.' && len(s) > 1 && (s[1] == '/' || unicode.IsLetter(rune(s[1]))):
		case i > 0 && (unicode.IsDigit(r) || unicode.IsMark(r) || strings.ContainsRune(" .-+@()=", r)):
		default:
			return false
		}
	}
	return !strings.HasSuffix(s, " ")
}

func allDigits(s string) bool { return strings.Trim(s, "_0123456789") == "" }

// printable reports whether s needs no escapes, its line feeds aside.
func printable(s string) bool {
	return utf8.ValidString(s) && !strings.ContainsFunc(s, func(r rune) bool { return r != '\n' && !unicode.IsPrint(r) })
}

// MarshalJSON keeps a map's order. A number that JSON cannot spell becomes a string.
func (v *Value) MarshalJSON() ([]byte, error) { return []byte(v.json()), nil }

func (v *Value) json() string {
	switch {
	case v.Kind == Null:
		return "null"
	case v.Kind == Bool:
		return strings.ToLower(v.Text)
	case v.isNumber() && json.Valid([]byte(v.number())):
		return v.number()
	case v.Kind == List:
		return "[" + joinEach(v.Items, ",", (*Value).json) + "]"
	case v.Kind == Map:
		return "{" + joinEach(v.Fields, ",", func(f Field) string { return jsonedit.Marshal(f.Key) + ":" + f.Value.json() }) + "}"
	}
	return jsonedit.Marshal(v.Text)
}
