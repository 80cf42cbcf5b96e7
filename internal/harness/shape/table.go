package shape

import (
	"maps"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/jsonedit"
)

// Table is a harness's keys.json: the version that it was read from, and shapes in this notation.
//
//	"string"            a named shape; "null|string" is either of two
//	["on", "off"]       one of these words
//	{"key": SHAPE}      an object; see object
//	{"$unique": {...}}  an object in which no known key may be repeated
//	{"$list": SHAPE}    a list
//	{"$either": [...]}  any of several shapes
//	{"$byType": {...}}  an object whose "type" chooses its shape
type Table struct{ root jsonedit.Value }

// ParseTable reads a table that is built into the program, and panics at a mistake in it.
func ParseTable(data string) Table {
	doc, err := jsonedit.ParseObject(data)
	if err != nil {
		panic(err)
	}
	return Table{doc.Root()}
}

// Words returns one of the table's lists of words.
func (t Table) Words(key string) []string { return wordsOf(jsonedit.Member(t.root, key)) }

func wordsOf(list jsonedit.Value) (words []string) {
	for _, word := range jsonedit.Children(list) {
		words = append(words, word.Str)
	}
	return words
}

// Shape builds one of the table's shapes. named adds to the names that every table may use.
func (t Table) Shape(key string, named map[string]Shape) Shape {
	str := Is("a string", jsonedit.IsString)
	all := names{
		"anything":     anything,
		"null":         Is("null", isNull),
		"boolean":      Is("true or false", jsonedit.Value.IsBool),
		"number":       Number("a number", func(float64) bool { return true }),
		"whole from 0": wholeFrom(0),
		"whole from 1": wholeFrom(1),
		"string":       str,
		"strings":      listOf(str),
		"word":         Is("a string", func(v jsonedit.Value) bool { return v.Str != "" }),
	}
	maps.Copy(all, named)
	return all.build(jsonedit.Member(t.root, key))
}

type names map[string]Shape

func (n names) build(notation jsonedit.Value) Shape {
	if notation.IsArray() {
		return oneOf(wordsOf(notation)...)
	}
	if !notation.IsObject() {
		return n.lookUpNames(notation.Str)
	}
	for form, inner := range jsonedit.Children(notation) {
		switch form.Str {
		case "$unique":
			return objectShape(n.members(inner), true)
		case "$list":
			return listOf(n.build(inner))
		case "$byType":
			return byType(n.members(inner))
		case "$either":
			var alternatives []Shape
			for _, alternative := range jsonedit.Children(inner) {
				alternatives = append(alternatives, n.build(alternative))
			}
			return either(alternatives...)
		}
	}
	return Object(n.members(notation))
}

func (n names) members(notation jsonedit.Value) map[string]Shape {
	members := map[string]Shape{}
	for key, member := range jsonedit.Children(notation) {
		members[key.Str] = n.build(member)
	}
	return members
}

func (n names) lookUpNames(list string) Shape {
	var alternatives []Shape
	for name := range strings.SplitSeq(list, "|") {
		if n[name] == nil {
			panic("a table of keys names the unknown shape " + name)
		}
		alternatives = append(alternatives, n[name])
	}
	return either(alternatives...)
}
