package shell

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// OnlyReads reports whether a command does nothing but run these programs, with
// constant arguments and no redirect, in ways that start and write nothing.
func OnlyReads(command string, programs []string) bool {
	file, err := syntax.NewParser().Parse(&shallowReader{rest: command}, "")
	if err != nil {
		return false
	}
	plain := true
	var calls []*syntax.CallExpr
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case nil, *syntax.File, *syntax.Stmt, *syntax.BinaryCmd, *syntax.Word, *syntax.Lit, *syntax.SglQuoted, *syntax.DblQuoted:
		case *syntax.CallExpr:
			calls = append(calls, node)
		default:
			plain = false
		}
		return plain
	})
	return plain && !slices.ContainsFunc(calls, func(call *syntax.CallExpr) bool { return !isPlainRead(call, programs) })
}

func isPlainRead(call *syntax.CallExpr, programs []string) bool {
	var args []string
	for _, word := range call.Args {
		// A pattern or a brace could become an option.
		if slices.ContainsFunc(word.Parts, expands) {
			return false
		}
		fields, err := expand.Fields(nil, word)
		if err != nil {
			return false
		}
		args = append(args, fields...)
	}
	if len(args) == 0 || !slices.Contains(programs, args[0]) {
		return false
	}
	switch args[0] {
	case "rg":
		return !slices.ContainsFunc(args, func(arg string) bool {
			return strings.HasPrefix(arg, "--pre") || strings.HasPrefix(arg, "--hostname-bin")
		})
	case "sed":
		return len(args) > 2 && args[1] == "-n" && lineRange().MatchString(args[2]) && len(fromOption(args[3:])) == 0
	}
	return true
}

func expands(part syntax.WordPart) bool {
	literal, ok := part.(*syntax.Lit)
	return ok && strings.ContainsAny(literal.Value, "*?[{")
}

// lineRange matches the script with which sed prints some lines.
var lineRange = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[0-9]+(,([0-9]+|\$))?p$`) })
