package settings

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/format/yamledit"
)

// ValueError is a key or value that the caller got wrong.
type ValueError struct{ message string }

func (e *ValueError) Error() string { return text.Printable(e.message) }

// Unwrap gives the error its code.
func (*ValueError) Unwrap() error { return &text.Error{Code: text.CodeInvalidValue} }

// readValue reads the value given for a key, as the type of its default.
func readValue(path []string, given string, defaults *yamledit.Value) (*yamledit.Value, error) {
	key := join(path)
	if !utf8.ValidString(given) {
		return nil, &ValueError{"the value for " + key + " is not UTF-8"}
	}
	def := defaults.Get(path...)
	if def != nil && def.Kind == yamledit.String {
		return &yamledit.Value{Kind: yamledit.String, Text: given}, nil
	}
	v, err := yamledit.ParseValue(given)
	if err != nil {
		if fault, ok := errors.AsType[*text.Error](err); ok {
			err = errors.New(fault.Cause)
		}
		return nil, &ValueError{fmt.Sprintf("the value for %s is read as YAML: %v", key, err)}
	}
	if v.Kind == yamledit.Null && v.Text == "" && strings.TrimSpace(given) != "" {
		return nil, &ValueError{
			fmt.Sprintf("the value for %s is read as YAML, in which %.80q is empty; put it in quotes", key, given),
		}
	}
	return v, checkValue(path, v, defaults)
}

// checkValue refuses a value that has a tag, or does not fit the defaults.
func checkValue(path []string, v, defaults *yamledit.Value) error {
	if hasTag(v) {
		return &ValueError{
			"the value for " + join(path) + " has a YAML tag, which can make a reader run code; leave it out, or quote the value",
		}
	}
	return checkTypeAt(path, v, defaults)
}

// checkTypeAt also refuses a key below one whose default is no map.
func checkTypeAt(path []string, v, defaults *yamledit.Value) error {
	for i := 1; i < len(path); i++ {
		if above := defaults.Get(path[:i]...); above != nil && above.Kind != yamledit.Map && above.Kind != yamledit.Null {
			return &ValueError{fmt.Sprintf("%s takes %s, and has no keys below it", join(path[:i]), typeName(above.Kind))}
		}
	}
	return checkType(join(path), v, defaults.Get(path...))
}

func hasTag(v *yamledit.Value) bool {
	return v.Tag != "" || slices.ContainsFunc(v.Items, hasTag) ||
		slices.ContainsFunc(v.Fields, func(f yamledit.Field) bool { return hasTag(f.Value) })
}

func checkType(key string, v, def *yamledit.Value) error {
	if def == nil || def.Kind == yamledit.Null || def.Kind == yamledit.Float && v.Kind == yamledit.Int {
		return nil
	}
	if v.Kind != def.Kind {
		return &ValueError{fmt.Sprintf("%s takes %s, not %.80s", key, typeName(def.Kind), v)}
	}
	for _, f := range v.Fields {
		if err := checkType(key+"."+f.Key, f.Value, def.Get(f.Key)); err != nil {
			return err
		}
	}
	return nil
}

func typeName(k yamledit.Kind) string {
	return [...]string{
		yamledit.Bool:   "true or false",
		yamledit.Int:    "a whole number",
		yamledit.Float:  "a number",
		yamledit.String: "text",
		yamledit.List:   "a list, such as [a, b]",
		yamledit.Map:    "a map, such as {a: 1}",
	}[k]
}

// valueWarnings reports unknown keys and values of the wrong type in the
// settings file: those at, above or below a key, or all for "".
func (f Files) valueWarnings(about string, c *contract, defaults, values *yamledit.Value) (warnings []error) {
	leaves(values, nil, func(path []string, leaf yamledit.Field) {
		key, def := join(path), defaults.Get(path...)
		fault := &text.Error{File: f.Values.Name, Line: leaf.Line}
		switch {
		case about != "" && !related(about, key), isBlank(leaf.Value):
		case hasDottedName(path) && c.first[key] != nil:
			fault.Cause, fault.Cure = "`"+key+"` has a dot inside one YAML key, so it does not set that setting", "write it as nested keys"
		case def == nil && c.governing(path) == nil && c.below[key] == nil:
			fault.Cause, fault.Cure = fmt.Sprintf("%q is no known setting", key), "check its spelling and indentation"
		default:
			if err := checkTypeAt(path, leaf.Value, defaults); err != nil {
				fault.Cause = err.Error()
			}
		}
		fault.Cause = text.Printable(fault.Cause)
		if fault.Cause != "" {
			warnings = append(warnings, fault)
		}
	})
	return warnings
}

// related reports whether two keys are the same, or one lies below the other.
func related(a, b string) bool {
	return strings.HasPrefix(a+".", b+".") || strings.HasPrefix(b, a+".")
}
