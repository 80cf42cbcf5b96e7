package settings

import (
	"fmt"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/format/yamledit"
)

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
			if err := checkType(key, leaf.Value, def); err != nil {
				fault.Cause = err.Error()
			}
		}
		if fault.Cause = text.Printable(fault.Cause); fault.Cause != "" {
			warnings = append(warnings, fault)
		}
	})
	return warnings
}

// related reports whether two keys are the same, or one lies below the other.
func related(a, b string) bool {
	return strings.HasPrefix(a+".", b+".") || strings.HasPrefix(b, a+".")
}
