package shell

import (
	"path"
	"slices"
	"strings"
)

type option struct{ name, value string }

// options is a command line as getopt reads it.
type options struct {
	program  string
	given    []option
	operands []string
	ended    bool // by "--"
}

// parseOptions reads args, which start with the program's name.
func parseOptions(args []string) options { return syntaxOf(programName(args[0])).parse(args) }

// programName drops the folder, and the version that npx takes after an "@".
func programName(word string) string {
	name, _, _ := strings.Cut(path.Base(word), "@")
	return name
}

// long completes an option's name, if it is the start of only one.
func (s optionSyntax) long(given string) (name string, valued bool) {
	name, matches := given, 0
	for i, list := range [...]string{s.switches, s.valued} {
		for full := range strings.FieldsSeq(list) {
			if full == given {
				return full, i == 1
			}
			if strings.HasPrefix(full, given) {
				name, valued = full, i == 1
				matches++
			}
		}
	}
	if matches > 1 {
		return given, false
	}
	return name, valued
}

func (s optionSyntax) parse(args []string) options {
	short, ordered := strings.CutPrefix(s.short, "+")
	o := options{program: programName(args[0])}
	for i := 1; i < len(args); i++ {
		next := func() string {
			i++
			if i < len(args) {
				return args[i]
			}
			return ""
		}
		switch arg := args[i]; {
		case arg == "--":
			o.operands, o.ended = append(o.operands, args[i+1:]...), true
			return o
		case strings.HasPrefix(arg, "--"):
			name, value, attached := strings.Cut(arg[2:], "=")
			name, valued := s.long(name)
			if valued && !attached {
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

// rest drops the first word, if there is one.
func rest(words []string) []string { return words[min(1, len(words)):] }
