// Package shape holds a JSON file against what a harness accepts.
package shape

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/jsonedit"
)

// A Shape is what a harness accepts at one place in a JSON file. It returns nil
// for a value that fits. Claude Code and Codex both drop a whole file, hooks
// included, over one value that does not.
type Shape func(jsonedit.Value) *Misfit

// Misfit is a value that a harness rejects.
type Misfit struct {
	At      jsonedit.Value
	path    string // the keys that lead to it, each after a dot
	Problem string // such as "is not a string"
}

// Under puts a key before the path of a misfit, which may be nil.
func (m *Misfit) Under(key string) *Misfit {
	if m != nil {
		m.path = "." + key + m.path
	}
	return m
}

func (m *Misfit) String() string {
	return strings.TrimSpace(strings.TrimPrefix(m.path, ".") + " " + m.Problem)
}

// Is is the shape of the values that fit. what names them in a message.
func Is(what string, fits func(jsonedit.Value) bool) Shape {
	return func(v jsonedit.Value) *Misfit {
		if fits(v) {
			return nil
		}
		return &Misfit{At: v, Problem: "is not " + what}
	}
}

func anything(jsonedit.Value) *Misfit { return nil }

func oneOf(words ...string) Shape {
	fits := func(v jsonedit.Value) bool { return jsonedit.IsString(v) && slices.Contains(words, v.Str) }
	return Is(`"`+strings.Join(words, `" or "`)+`"`, fits)
}

// Number is Is for numbers.
func Number(what string, fits func(float64) bool) Shape {
	return Is(what, func(v jsonedit.Value) bool {
		n, err := strconv.ParseFloat(v.Raw, 64)
		return err == nil && fits(n)
	})
}

func wholeFrom(least float64) Shape {
	fits := func(n float64) bool { return n >= least && n == math.Trunc(n) && n < 1<<53 }
	return Number(fmt.Sprint("a whole number from ", least), fits)
}

// either reports the last alternative's misfit.
func either(alternatives ...Shape) Shape {
	return func(v jsonedit.Value) (m *Misfit) {
		for _, fits := range alternatives {
			m = fits(v)
			if m == nil {
				break
			}
		}
		return m
	}
}

// OrNull also lets null pass.
func OrNull(s Shape) Shape {
	return either(Is("null", isNull), s)
}

func isNull(v jsonedit.Value) bool { return !jsonedit.Given(v) }

func listOf(element Shape) Shape {
	return func(v jsonedit.Value) *Misfit {
		if !v.IsArray() {
			return &Misfit{At: v, Problem: "is not a list"}
		}
		for i, child := range jsonedit.Children(v) {
			if m := element(child); m != nil {
				return m.Under(strconv.Itoa(int(i.Num)))
			}
		}
		return nil
	}
}

// Object is an object as JavaScript reads it: of a repeated key the last counts.
// A key that ends in ! must be there, and the key * stands for all that are not listed.
func Object(members map[string]Shape) Shape { return objectShape(members, false) }

// objectShape with unique is an object as a Rust program reads it: no known key may be repeated.
func objectShape(members map[string]Shape, unique bool) Shape {
	shapes, required := map[string]Shape{"*": anything}, []string{}
	for name, s := range members {
		name, must := strings.CutSuffix(name, "!")
		shapes[name] = s
		if must {
			required = append(required, name)
		}
	}
	slices.Sort(required)
	return func(v jsonedit.Value) (first *Misfit) {
		if !v.IsObject() {
			return &Misfit{At: v, Problem: "is not an object"}
		}
		found := map[string]*Misfit{}
		for key, value := range jsonedit.Children(v) {
			fits, known := shapes[key.Str]
			if !known {
				fits = shapes["*"]
			}
			if _, seen := found[key.Str]; seen && known && unique {
				return (&Misfit{At: value, Problem: "is given twice"}).Under(key.Str)
			}
			found[key.Str] = fits(value).Under(key.Str)
		}
		for _, m := range found {
			if m != nil && (first == nil || m.At.Index < first.At.Index) {
				first = m
			}
		}
		for _, name := range required {
			if _, ok := found[name]; !ok && first == nil {
				first = &Misfit{At: v, Problem: "has no " + strconv.Quote(name)}
			}
		}
		return first
	}
}

// byType is an object whose "type" chooses its shape.
func byType(kinds map[string]Shape) Shape {
	typed := Object(map[string]Shape{"type!": oneOf(slices.Sorted(maps.Keys(kinds))...)})
	return func(v jsonedit.Value) *Misfit {
		if fits := kinds[jsonedit.Member(v, "type").Str]; fits != nil {
			return fits(v)
		}
		return typed(v)
	}
}
