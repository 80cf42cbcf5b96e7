package harness

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/jsonedit"
)

// A shape is what a harness accepts at one place in a JSON file. It returns nil
// for a value that fits. Claude Code and Codex both drop a whole file, hooks
// included, over one value that does not.
type shape func(jsonedit.Value) *misfit

// misfit is a value that a harness rejects.
type misfit struct {
	at      jsonedit.Value
	path    string // the keys that lead to it, each after a dot
	problem string // such as "is not a string"
}

func (m *misfit) under(key string) *misfit {
	if m != nil {
		m.path = "." + key + m.path
	}
	return m
}

func (m *misfit) String() string {
	return strings.TrimSpace(strings.TrimPrefix(m.path, ".") + " " + m.problem)
}

func is(what string, fits func(jsonedit.Value) bool) shape {
	return func(v jsonedit.Value) *misfit {
		if fits(v) {
			return nil
		}
		return &misfit{at: v, problem: "is not " + what}
	}
}

func anything(jsonedit.Value) *misfit { return nil }

func oneOf(words ...string) shape {
	return is(
		`"`+strings.Join(words, `" or "`)+`"`,
		func(v jsonedit.Value) bool { return isString(v) && slices.Contains(words, v.Str) },
	)
}

func number(what string, fits func(float64) bool) shape {
	return is(what, func(v jsonedit.Value) bool {
		n, err := strconv.ParseFloat(v.Raw, 64)
		return err == nil && fits(n)
	})
}

func wholeFrom(least float64) shape {
	return number(
		fmt.Sprint("a whole number from ", least),
		func(n float64) bool { return n >= least && n == math.Trunc(n) && n < 1<<53 },
	)
}

// either reports the last alternative's misfit.
func either(alternatives ...shape) shape {
	return func(v jsonedit.Value) (m *misfit) {
		for _, fits := range alternatives {
			m = fits(v)
			if m == nil {
				break
			}
		}
		return m
	}
}

func orNull(s shape) shape {
	return either(is("null", func(v jsonedit.Value) bool { return !jsonedit.Given(v) }), s)
}

func listOf(element shape) shape {
	return func(v jsonedit.Value) *misfit {
		if !v.IsArray() {
			return &misfit{at: v, problem: "is not a list"}
		}
		for i, child := range jsonedit.Children(v) {
			if m := element(child); m != nil {
				return m.under(strconv.Itoa(int(i.Num)))
			}
		}
		return nil
	}
}

// keys gives the shapes of an object's members. One entry may list several
// keys, with spaces between. A key that ends in ! must be there, and the key *
// stands for all that are not listed.
type keys map[string]shape

// object is an object as JavaScript reads it: of a repeated key the last counts.
func object(members keys) shape { return objectShape(members, false) }

// record is an object as a Rust program reads it: no known key may be repeated.
func record(members keys) shape { return objectShape(members, true) }

func mapOf(value shape) shape { return object(keys{"*": value}) }

func objectShape(members keys, unique bool) shape {
	shapes, required := map[string]shape{"*": anything}, []string{}
	for names, s := range members {
		for name := range strings.FieldsSeq(names) {
			name, must := strings.CutSuffix(name, "!")
			shapes[name] = s
			if must {
				required = append(required, name)
			}
		}
	}
	slices.Sort(required)
	return func(v jsonedit.Value) (first *misfit) {
		if !v.IsObject() {
			return &misfit{at: v, problem: "is not an object"}
		}
		found := map[string]*misfit{}
		for key, value := range jsonedit.Children(v) {
			fits, known := shapes[key.Str]
			if !known {
				fits = shapes["*"]
			}
			if _, seen := found[key.Str]; seen && known && unique {
				return (&misfit{at: value, problem: "is given twice"}).under(key.Str)
			}
			found[key.Str] = fits(value).under(key.Str)
		}
		for _, m := range found {
			if m != nil && (first == nil || m.at.Index < first.at.Index) {
				first = m
			}
		}
		for _, name := range required {
			if _, ok := found[name]; !ok && first == nil {
				first = &misfit{at: v, problem: "has no " + strconv.Quote(name)}
			}
		}
		return first
	}
}

// byType is an object whose "type" chooses its shape.
func byType(kinds map[string]shape) shape {
	typed := object(keys{"type!": oneOf(slices.Sorted(maps.Keys(kinds))...)})
	return func(v jsonedit.Value) *misfit {
		if fits := kinds[jsonedit.Member(v, "type").Str]; fits != nil {
			return fits(v)
		}
		return typed(v)
	}
}
