package shell

import (
	"cmp"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"syscall"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// unknown stands in a word for whatever is known only at run time. It is a
// Unicode noncharacter, so it passes through expansion and a second parse.
const unknown = "\ufdd0"

func known(s string) bool { return !strings.Contains(s, unknown) }

// variables holds what the command has assigned, with a log to undo it by.
type variables struct {
	values  map[string]string
	undoLog []assignment
}

type assignment struct {
	name, old string
	existed   bool
}

func (v *variables) set(name, value string) {
	const longest = 4096 // of a path; a=$a$a doubles, and each cd adds
	if len(value) > longest {
		value = unknown
	}
	if v.values == nil {
		v.values = map[string]string{}
	}
	old, existed := v.values[name]
	v.undoLog = append(v.undoLog, assignment{name, old, existed})
	v.values[name] = value
}

// subshell runs f and undoes its assignments, a change of directory included.
func (v *variables) subshell(f func()) {
	mark := len(v.undoLog)
	f()
	for i := len(v.undoLog) - 1; i >= mark; i-- {
		if a := v.undoLog[i]; a.existed {
			v.values[a.name] = a.old
		} else {
			delete(v.values, a.name)
		}
	}
	v.undoLog = v.undoLog[:mark]
}

// maybe runs branches that may not happen, each from the same start. What any
// of them assigns is unknown afterwards.
func (v *variables) maybe(branches ...func()) {
	var touched []string
	for _, f := range branches {
		mark := len(v.undoLog)
		v.subshell(func() {
			f()
			for _, a := range v.undoLog[mark:] {
				touched = append(touched, a.name)
			}
		})
	}
	for _, name := range touched {
		if v.values[name] != unknown {
			v.set(name, unknown)
		}
	}
}

func (w *walker) get(name string) string {
	if value, ok := w.vars.values[name]; ok {
		return value
	}
	return cmp.Or(w.Env[name], unknown)
}

// environ shows the walker's variables to package expand.
type environ struct{ *walker }

func (e environ) Get(name string) expand.Variable {
	if _, assigned := e.vars.values[name]; name == "IFS" && !assigned {
		return expand.Variable{}
	}
	value := e.get(name)
	if len(value) > 256 && !e.spend(len(value)) {
		value = unknown
	}
	return expand.Variable{Set: true, Kind: expand.String, Str: value}
}

func (environ) Each(func(string, expand.Variable) bool) {}

func (w *walker) config() *expand.Config {
	if w.expansion == nil {
		w.expansion = &expand.Config{
			Env:       environ{w},
			ReadDir2:  w.readDir,
			ProcSubst: func(*syntax.ProcSubst) (string, error) { return unknown, nil },
			CmdSubst: func(out io.Writer, c *syntax.CmdSubst) error {
				_, err := io.WriteString(out, w.outputOf(c))
				return err
			},
		}
	}
	return w.expansion
}

// outputOf is what a command substitution gives, as far as that is known.
func (w *walker) outputOf(c *syntax.CmdSubst) string {
	if len(c.Stmts) != 1 {
		return unknown
	}
	switch call, ok := c.Stmts[0].Cmd.(*syntax.CallExpr); {
	case !ok || len(call.Args) == 0:
	case len(call.Args) == 1 && call.Args[0].Lit() == "pwd":
		return w.get("PWD")
	case call.Args[0].Lit() == "mktemp": // its name is not known, but a cd to it will not fail
		w.willBeDir(unknown + "mktemp")
		return unknown + "mktemp"
	}
	return unknown
}

// readDir serves globs, and never opens what is not a folder.
func (w *walker) readDir(dir string) ([]fs.DirEntry, error) {
	const entryCost, listCost = 16, 256
	if !known(dir) || !w.spend(listCost) {
		return nil, fs.ErrNotExist
	}
	f, err := os.OpenFile(dir, os.O_RDONLY|syscall.O_DIRECTORY, 0)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	entries, err := f.ReadDir(-1)
	w.spend(entryCost * len(entries))
	return entries, err
}

// plain returns a word that needs no expansion. Most are such.
func plain(word *syntax.Word) (string, bool) {
	s := word.Lit()
	return s, s != "" && !strings.ContainsAny(s, `~*?[{\`)
}

// masked replaces each part that computes with a value by unknown, unless that
// value is known: ${name:1} must not cut the mark off and look like "".
func (w *walker) masked(word *syntax.Word) *syntax.Word {
	parts := slices.Clone(word.Parts)
	for i, part := range parts {
		switch part := part.(type) {
		case *syntax.DblQuoted:
			quoted := *part
			quoted.Parts = w.masked(&syntax.Word{Parts: part.Parts}).Parts
			parts[i] = &quoted
		case *syntax.ArithmExp:
			parts[i] = &syntax.Lit{Value: unknown}
		case *syntax.ParamExp:
			if !w.computable(part) {
				parts[i] = &syntax.Lit{Value: unknown}
			}
		}
	}
	return &syntax.Word{Parts: parts}
}

// computable allows a plain variable, and a known one with a default or with a
// fixed prefix or suffix taken off.
func (w *walker) computable(p *syntax.ParamExp) bool {
	if p.Param == nil || p.Excl || p.Length || p.Index != nil || p.Slice != nil || p.Repl != nil {
		return false
	}
	if p.Exp == nil {
		return true
	}
	switch p.Exp.Op {
	case syntax.DefaultUnset, syntax.DefaultUnsetOrNull, syntax.ErrorUnset, syntax.ErrorUnsetOrNull,
		syntax.RemSmallPrefix, syntax.RemLargePrefix, syntax.RemSmallSuffix, syntax.RemLargeSuffix:
		return known(w.get(p.Param.Value)) && (p.Exp.Word == nil || p.Exp.Word.Lit() != "")
	}
	return false
}

// fields expands a word as a command's argument.
func (w *walker) fields(word *syntax.Word) []string {
	if s, ok := plain(word); ok {
		return []string{s}
	}
	if w.work < 0 {
		return []string{w.literal(word)}
	}
	fields, err := expand.Fields(w.config(), w.masked(word))
	if err != nil {
		return []string{unknown}
	}
	w.spend(16 * max(len(fields)-1, 0))
	return fields
}

// literal expands a word as an assignment's value.
func (w *walker) literal(word *syntax.Word) string {
	if word == nil {
		return ""
	}
	if s, ok := plain(word); ok {
		return s
	}
	s, err := expand.Literal(w.config(), w.masked(word))
	if err != nil {
		return unknown
	}
	return s
}

// input is the text that a statement's here-document or here-string feeds it.
func (w *walker) input(stmt *syntax.Stmt) string {
	for _, r := range stmt.Redirs {
		switch {
		case r.Op == syntax.WordHdoc:
			return w.literal(r.Word)
		case r.Hdoc == nil:
		case r.Word.Lit() == "" || strings.Contains(r.Word.Lit(), `\`): // a quoted delimiter
			return r.Hdoc.Lit()
		default:
			if s, err := expand.Document(w.config(), w.masked(r.Hdoc)); err == nil {
				return s
			}
		}
	}
	return ""
}
