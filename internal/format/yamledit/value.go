// Package yamledit reads a YAML map within fixed limits, and changes its values
// by splicing, so that comments, order, quoting and line ends stay.
package yamledit

import (
	"slices"
	"strconv"
	"strings"
)

// Kind is the type of a value, by YAML 1.2: "yes" and "off" are strings.
type Kind uint8

// The kinds of value. A date is a String.
const (
	Null Kind = iota
	Bool
	Int
	Float
	String
	List
	Map
)

// Value is a YAML value with its aliases and merge keys resolved. Values are
// shared and never modified. A nil *Value is an absent one.
type Value struct {
	Kind   Kind
	Text   string // a string's content, or another scalar's spelling
	Tag    string // a tag that is not one of YAML's plain types
	Items  []*Value
	Fields []Field

	index map[string]int // of Fields, by key
}

// Field is one entry of a map.
type Field struct {
	Key   string
	Value *Value
	Line  int
}

// NewMap makes a map of fields whose keys differ.
func NewMap(fields []Field) *Value {
	v := &Value{Kind: Map}
	for _, f := range fields {
		v.add(f)
	}
	return v
}

func (v *Value) add(f Field) {
	if v.index == nil {
		v.index = map[string]int{}
	}
	v.index[f.Key] = len(v.Fields)
	v.Fields = append(v.Fields, f)
}

func (v *Value) find(key string) int {
	if v != nil {
		if i, ok := v.index[key]; ok {
			return i
		}
	}
	return -1
}

// Entries returns a map's fields, and none for any other value.
func (v *Value) Entries() []Field {
	if v == nil {
		return nil
	}
	return v.Fields
}

// Get returns the value at a path of map keys, or nil.
func (v *Value) Get(path ...string) *Value {
	for _, key := range path {
		i := v.find(key)
		if i < 0 {
			return nil
		}
		v = v.Fields[i].Value
	}
	return v
}

// Line is the line of a map's key, or 0 if it has no such key.
func (v *Value) Line(key string) int {
	if i := v.find(key); i >= 0 {
		return v.Fields[i].Line
	}
	return 0
}

// With returns a copy of v that has x at a path; a nil x removes the key.
// A value on the path that is not a map is replaced by one.
func (v *Value) With(path []string, x *Value) *Value {
	if len(path) == 0 {
		return x
	}
	fields := slices.Clone(v.Entries())
	child := v.Get(path[0]).With(path[1:], x)
	switch i := v.find(path[0]); {
	case i >= 0 && child == nil:
		fields = slices.Delete(fields, i, i+1)
	case i >= 0:
		fields[i].Value = child
	case x == nil:
		return v
	default:
		fields = append(fields, Field{Key: path[0], Value: child})
	}
	out := NewMap(fields)
	if v != nil && v.Kind == Map {
		out.Tag = v.Tag
	}
	return out
}

// Equal compares by meaning: the order of a map's keys and the spelling of a
// scalar do not count, so 0.50 equals 0.5 and 1.0 equals 1.
func Equal(a, b *Value) bool {
	switch {
	case a == b:
		return true
	case a == nil || b == nil || a.Tag != b.Tag:
		return false
	case a.isNumber() && b.isNumber():
		return a.number() == b.number()
	case a.Kind != b.Kind:
		return false
	}
	switch a.Kind {
	case Null:
		return true
	case Bool:
		return strings.EqualFold(a.Text, b.Text)
	case List:
		return slices.EqualFunc(a.Items, b.Items, Equal)
	case Map:
		differs := func(f Field) bool { return !Equal(f.Value, b.Get(f.Key)) }
		return len(a.Fields) == len(b.Fields) && !slices.ContainsFunc(a.Fields, differs)
	}
	return a.Text == b.Text
}

// IsZero reports whether v is null, false, 0, "", [] or {}.
func (v *Value) IsZero() bool {
	switch v.Kind {
	case Bool:
		return strings.EqualFold(v.Text, "false")
	case Int, Float:
		return v.number() == "0"
	case String:
		return v.Text == ""
	}
	return len(v.Items) == 0 && len(v.Fields) == 0
}

func (v *Value) isNumber() bool { return v.Kind == Int || v.Kind == Float }

// number is the canonical spelling of a number. Those that readers disagree on, such
// as 010 and integers past 64 bits, keep their own and so equal no other.
func (v *Value) number() string {
	s := strings.TrimPrefix(strings.ReplaceAll(v.Text, "_", ""), "+")
	digits := strings.TrimPrefix(s, "-")
	if whole := strings.Trim(digits, "0123456789") == ""; whole && s != "-0" {
		return s
	}
	if n, err := strconv.ParseInt(s, 0, 64); err == nil {
		return strconv.FormatInt(n, 10)
	}
	f, err := strconv.ParseFloat(s, 64)
	switch {
	case err != nil:
		return strings.ToLower(s)
	case f == 0:
		return "0"
	}
	return strconv.FormatFloat(f, 'f', -1, 64)
}
