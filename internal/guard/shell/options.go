package shell

import (
	"slices"
	"strings"
)

type option struct{ name, value string }

// options is a command line as getopt reads it.
type options struct {
	given    []option
	operands []string
}

// parseOptions reads args, which start with the program's name. short holds the
// letters that take a value, and long the names that do, with spaces between.
// A letter followed by "?" takes only an attached value. After a leading "+" in
// short, the first operand ends the options.
func parseOptions(args []string, short, long string) options {
	short, ordered := strings.CutPrefix(short, "+")
	var o options
	for i := 1; i < len(args); i++ {
		next := func() string {
			if i++; i < len(args) {
				return args[i]
			}
			return ""
		}
		switch arg := args[i]; {
		case arg == "--":
			o.operands = append(o.operands, args[i+1:]...)
			return o
		case strings.HasPrefix(arg, "--"):
			name, value, attached := strings.Cut(arg[2:], "=")
			if !attached && strings.Contains(" "+long+" ", " "+name+" ") {
				value = next()
			}
			o.given = append(o.given, option{name, value})
		case len(arg) > 1 && arg[0] == '-':
			for j := 1; j < len(arg); j++ {
				at := strings.IndexByte(short, arg[j])
				if at < 0 {
					o.given = append(o.given, option{name: arg[j : j+1]})
					continue
				}
				value := arg[j+1:]
				if value == "" && !strings.HasPrefix(short[at+1:], "?") {
					value = next()
				}
				o.given = append(o.given, option{arg[j : j+1], value})
				break
			}
		case ordered:
			o.operands = args[i:]
			return o
		default:
			o.operands = append(o.operands, arg)
		}
	}
	return o
}

func (o options) has(names ...string) bool {
	return slices.ContainsFunc(o.given, func(g option) bool { return slices.Contains(names, g.name) })
}

// values returns each value given under one of the names.
func (o options) values(names ...string) []string {
	var values []string
	for _, g := range o.given {
		if slices.Contains(names, g.name) {
			values = append(values, g.value)
		}
	}
	return values
}

// value returns the last of values, or "".
func (o options) value(names ...string) string {
	if values := o.values(names...); len(values) > 0 {
		return values[len(values)-1]
	}
	return ""
}
