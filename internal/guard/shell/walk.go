package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/sitedesk/sitedesk-account/internal/guard/effect"
)

// walker follows a command in the order that a shell would run it.
type walker struct {
	Start
	vars        variables
	functions   map[string]*syntax.Stmt
	expansion   *expand.Config
	folders     map[string]string
	cd          cdFailures
	inCondition bool
	work        int
	depth       int
	calls       int // functions and inner scripts under way
	effects     Effects
	err         error
}

func (w *walker) stmts(list []*syntax.Stmt) {
	for _, s := range list {
		w.stmt(s)
		// "set -e" ignores a failure before the last command of an && list.
		if _, list := s.Cmd.(*syntax.BinaryCmd); w.cd.failed && !list && w.get(exitOnError) == yes && !w.inCondition {
			w.vars.set(stopped, yes)
		}
	}
}

func (w *walker) stmt(s *syntax.Stmt) {
	if w.depth >= maxDepth {
		w.err = errTooDeep
	}
	if s == nil || w.err != nil || w.cd.assumed && w.get(stopped) == yes {
		return
	}
	w.cd.failed = false
	w.depth++
	for _, r := range s.Redirs {
		w.redirect(r)
	}
	if s.Background {
		w.vars.subshell(func() { w.command(s) })
	} else {
		w.command(s)
	}
	w.depth--
}

func (w *walker) redirect(r *syntax.Redirect) {
	w.substitutions(r)
	switch r.Op {
	case syntax.DplOut:
		// ">&2" and ">&-" name a descriptor; ">&file" is "&>file".
		if r.N != nil || strings.Trim(w.literal(r.Word), "0123456789-") == "" {
			return
		}
	case syntax.RdrOut, syntax.AppOut, syntax.RdrClob, syntax.RdrAll, syntax.AppAll, syntax.RdrInOut:
	default:
		return
	}
	if names := w.fields(r.Word); len(names) == 1 {
		w.record(names[0], effect.Write{})
	}
}

// substitutions follows the commands that run while a node is expanded.
func (w *walker) substitutions(node syntax.Node) {
	syntax.Walk(node, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.CmdSubst:
			w.vars.subshell(func() { w.stmts(n.Stmts) })
		case *syntax.ProcSubst:
			w.vars.subshell(func() { w.stmts(n.Stmts) })
		default:
			return true
		}
		return false
	})
}

func (w *walker) command(s *syntax.Stmt) {
	switch c := s.Cmd.(type) {
	case nil:
	case *syntax.CallExpr:
		w.call(c, s)
	case *syntax.BinaryCmd:
		w.binary(c)
	case *syntax.Subshell:
		w.vars.subshell(func() { w.stmts(c.Stmts) })
	case *syntax.Block:
		w.stmts(c.Stmts)
	case *syntax.IfClause:
		w.ifClause(c)
	case *syntax.WhileClause:
		if !w.conditionFails(c.Cond) {
			w.vars.maybe(func() { w.stmts(c.Do) })
		}
	case *syntax.ForClause:
		w.forClause(c)
	case *syntax.CaseClause:
		w.substitutions(c.Word)
		branches := make([]func(), len(c.Items))
		for i, item := range c.Items {
			branches[i] = func() { w.stmts(item.Stmts) }
		}
		w.vars.maybe(branches...)
	case *syntax.FuncDecl:
		if w.functions == nil {
			w.functions = map[string]*syntax.Stmt{}
		}
		if c.Name != nil {
			w.functions[c.Name.Value] = c.Body
		}
	case *syntax.DeclClause:
		w.substitutions(c)
		w.assign(c.Args)
	case *syntax.TestClause:
		w.substitutions(c)
		if test, ok := c.X.(*syntax.UnaryTest); ok {
			if word, ok := test.X.(*syntax.Word); ok {
				w.test([]string{"test", test.Op.String(), w.literal(word)}, s)
			}
		}
	case *syntax.TimeClause:
		w.stmt(c.Stmt)
	case *syntax.CoprocClause:
		w.vars.subshell(func() { w.stmt(c.Stmt) })
	default:
		w.substitutions(c)
	}
}

func (w *walker) binary(c *syntax.BinaryCmd) {
	switch c.Op {
	case syntax.AndStmt:
		w.stmt(c.X)
		if !w.cd.failed {
			w.stmt(c.Y)
		} else if c.X.Negated {
			w.onFailure(func() { w.stmt(c.Y) })
		}
	case syntax.OrStmt:
		before := w.get("PWD")
		w.stmt(c.X)
		if w.cd.failed {
			w.onFailure(func() { w.stmt(c.Y) })
		} else {
			w.vars.maybe(w.afterFailure(before, func() { w.stmt(c.Y) }))
		}
	default:
		w.vars.subshell(func() { w.stmt(c.X) })
		w.vars.subshell(func() { w.stmt(c.Y) })
	}
}

// afterFailure wraps a branch that runs when what came before it failed. If
// that held a cd, there is no telling where the branch starts.
func (w *walker) afterFailure(before string, branch func()) func() {
	return func() {
		here := w.get("PWD")
		if here == before {
			branch()
			return
		}
		w.vars.values["PWD"] = unknown // not logged: the branch did not assign it
		mark := len(w.vars.undoLog)
		branch()
		for i := mark; i < len(w.vars.undoLog); i++ {
			if w.vars.undoLog[i].name == "PWD" {
				return // it moved, so the directory is unknown from here on
			}
		}
		w.vars.values["PWD"] = here
	}
}

// conditionFails walks the condition of an if or a loop, and reports a failed cd at its end.
func (w *walker) conditionFails(condition []*syntax.Stmt) bool {
	outer := w.inCondition
	w.inCondition = true
	w.stmts(condition)
	w.inCondition = outer
	failed := w.cd.failed
	w.cd.failed = false
	return failed
}

func (w *walker) ifClause(c *syntax.IfClause) {
	before := w.get("PWD")
	failed := w.conditionFails(c.Cond)
	then := func() { w.stmts(c.Then) }
	otherwise := func() {
		if c.Else != nil {
			w.stmt(&syntax.Stmt{Cmd: c.Else})
		}
	}
	if len(c.Cond) > 0 && c.Cond[len(c.Cond)-1].Negated {
		then, otherwise = otherwise, then
	}
	switch {
	case failed:
		w.onFailure(otherwise)
	case len(c.Cond) == 0: // an else
		then()
	default:
		w.vars.maybe(then, w.afterFailure(before, otherwise))
	}
}

func (w *walker) forClause(c *syntax.ForClause) {
	w.substitutions(c.Loop)
	loop, ok := c.Loop.(*syntax.WordIter)
	if !ok {
		w.vars.maybe(func() { w.stmts(c.Do) })
		return
	}
	values := []string{unknown}
	if loop.InPos.IsValid() && !c.Select {
		values = w.arguments(loop.Items)
	}
	if w.spend(size(c)) && picksAmong(c, loop.Name.Value) {
		values = []string{unknown}
	}
	w.vars.maybe(func() {
		for i, value := range values {
			if i > 0 && !w.spend(size(c)) {
				break
			}
			w.vars.set(loop.Name.Value, value)
			w.stmts(c.Do)
		}
	})
}

// picksAmong reports a loop that tests its variable, so that a writer in it may
// get only some of the values. Asking whether a file exists leaves none out.
func picksAmong(c *syntax.ForClause, variable string) (picks bool) {
	mention := func(n syntax.Node) bool {
		p, ok := n.(*syntax.ParamExp)
		picks = picks || ok && p.Param != nil && p.Param.Value == variable
		return !picks
	}
	syntax.Walk(c, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.CaseClause:
			syntax.Walk(n.Word, mention)
		case *syntax.TestClause:
			syntax.Walk(n, mention)
			return false
		case *syntax.CallExpr:
			if len(n.Args) > 1 && slices.Contains([]string{"[", "test", "grep"}, n.Args[0].Lit()) {
				if flag := n.Args[1].Lit(); len(n.Args) > 4 || flag != "-e" && flag != "-f" {
					syntax.Walk(n, mention)
				}
				return false
			}
		}
		return !picks
	})
	return picks
}

func size(n syntax.Node) int { return int(n.End().Offset() - n.Pos().Offset()) }

func (w *walker) assign(assigns []*syntax.Assign) {
	for _, a := range assigns {
		switch {
		case a.Name == nil || a.Naked:
		case a.Array != nil || a.Index != nil:
			w.vars.set(a.Name.Value, unknown)
		case a.Append:
			w.vars.set(a.Name.Value, w.get(a.Name.Value)+w.literal(a.Value))
		default:
			w.vars.set(a.Name.Value, w.literal(a.Value))
		}
	}
}

func (w *walker) arguments(words []*syntax.Word) []string {
	args := make([]string, 0, len(words))
	for _, word := range words {
		args = append(args, w.fields(word)...)
	}
	return args
}

func (w *walker) call(c *syntax.CallExpr, s *syntax.Stmt) {
	w.substitutions(c)
	w.cd.failed = false
	if len(c.Args) == 0 {
		w.assign(c.Assigns)
		return
	}
	// The arguments of a program that is not followed are never expanded.
	if name, ok := plain(c.Args[0]); ok && w.functions[name] == nil && w.handler(name) == nil {
		return
	}
	args := w.arguments(c.Args)
	run := func() {
		if len(args) > 0 && w.functions[args[0]] != nil {
			w.function(w.functions[args[0]], args)
		} else {
			w.run(args, s)
		}
	}
	if len(c.Assigns) == 0 {
		run()
		return
	}
	w.vars.maybe(func() {
		w.assign(c.Assigns)
		run()
	})
}

func (w *walker) function(body *syntax.Stmt, args []string) {
	if !w.spend(size(body)) {
		return
	}
	var saved [10]string
	for i := range saved {
		saved[i] = w.get(positional(i))
	}
	w.setPositional(args)
	w.nested(func() { w.stmt(body) })
	w.setPositional(saved[:])
}

// nested stops following a function or script that calls itself.
func (w *walker) nested(f func()) {
	const deepest = 16
	if w.calls < deepest {
		w.calls++
		f()
		w.calls--
	}
}

func positional(i int) string { return "0123456789"[i : i+1] }

// setPositional sets $0 to $9. Those not given are unknown.
func (w *walker) setPositional(args []string) {
	for i := range 10 {
		value := unknown
		if i < len(args) {
			value = args[i]
		}
		w.vars.set(positional(i), value)
	}
}
