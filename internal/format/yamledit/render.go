package yamledit

import (
	"encoding/json"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// String is the value as YAML on one line.
func (v *Value) String() string { return inline(v, false) }

// inline renders a value that is safe in both block and flow context.
func inline(v *Value, quoted bool) string {
	var out strings.Builder
	writeInline(&out, v, quoted)
	return out.String()
}

func writeInline(out *strings.Builder, v *Value, quoted bool) {
	if v == nil {
		v = &Value{}
	}
	if v.Tag != "" {
		out.WriteString(v.Tag + " ")
	}
	switch v.Kind {
	case Null:
		out.WriteString("null")
	case String:
		out.WriteString(scalar(v.Text, quoted))
	case List:
		out.WriteByte('[')
		for i, item := range v.Items {
			if i > 0 {
				out.WriteString(", ")
			}
			writeInline(out, item, quoted)
		}
		out.WriteByte(']')
	case Map:
		out.WriteByte('{')
		for i, f := range v.Fields {
			if i > 0 {
				out.WriteString(", ")
			}
			out.WriteString(scalar(f.Key, quoted) + ": ")
			writeInline(out, f.Value, quoted)
		}
		out.WriteByte('}')
	default:
		out.WriteString(v.Text)
	}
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
func (v *Value) MarshalJSON() ([]byte, error) { return v.appendJSON(nil), nil }

func (v *Value) appendJSON(out []byte) []byte {
	switch v.Kind {
	case Null:
		return append(out, "null"...)
	case Bool:
		return append(out, strings.ToLower(v.Text)...)
	case Int, Float:
		if n := v.number(); json.Valid([]byte(n)) {
			return append(out, n...)
		}
	case List:
		out = append(out, '[')
		for i, item := range v.Items {
			if i > 0 {
				out = append(out, ',')
			}
			out = item.appendJSON(out)
		}
		return append(out, ']')
	case Map:
		out = append(out, '{')
		for i, f := range v.Fields {
			if i > 0 {
				out = append(out, ',')
			}
			out = f.Value.appendJSON(append(appendJSONString(out, f.Key), ':'))
		}
		return append(out, '}')
	}
	return appendJSONString(out, v.Text)
}

func appendJSONString(out []byte, s string) []byte {
	quoted, _ := json.Marshal(s) // a string always encodes
	return append(out, quoted...)
}
