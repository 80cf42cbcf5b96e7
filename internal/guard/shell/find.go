package shell

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/sitedesk/sitedesk-account/internal/guard/effect"
)

// find follows -delete and -exec, as far as the command shows what they get.
func (w *walker) find(args []string, s *syntax.Stmt) {
	tests := fromOption(args[1:])
	starts := args[1 : len(args)-len(tests)]
	if len(starts) == 0 {
		starts = []string{"."}
	}
	at := slices.IndexFunc(tests, func(arg string) bool { return arg == "-delete" || arg == "-exec" })
	if at < 0 {
		return
	}
	command := tests[at+1:]
	end := slices.IndexFunc(command, func(arg string) bool { return arg == ";" || arg == "+" })
	act := func(found string) {
		if tests[at] == "-delete" {
			w.record(found, effect.Write{Op: effect.Remove, NoFollow: true, Tree: at == 0})
		} else if end > 0 && w.spend(16*end) {
			w.runWith(command[:end], "{}", found, s)
		}
	}
	filter, understood := parseFindTests(tests[:at])
	for _, start := range starts {
		if at == 0 || !w.isDir(start, false) {
			act(start)
			continue
		}
		some, earlier := unknown, len(w.effects.Writes)
		if understood && filter.name != "*" {
			some = filter.name
		}
		act(start + "/" + some)
		switch {
		case !understood || len(w.effects.Writes) == earlier: // nothing more is known, or nothing is written
		case filter.name == "*" && !filter.shallow:
			w.widen(w.effects.Writes[earlier:], start)
		default:
			for _, name := range w.matching(start, filter) {
				act(start + "/" + name)
			}
		}
	}
}

// findFilter is a list of find's tests that can be applied here.
type findFilter struct {
	name      string // a pattern
	filesOnly bool
	shallow   bool // it enters no folder
}

func parseFindTests(tests []string) (f findFilter, understood bool) {
	for pair := range slices.Chunk(tests, 2) {
		switch test := strings.Join(pair, " "); {
		case pair[0] == "-name" && len(pair) == 2 && f.name == "":
			f.name = pair[1]
		case test == "-type f":
			f.filesOnly = true
		case test == "-maxdepth 1":
			f.shallow = true
		case test != "-mindepth 1":
			return f, false
		}
	}
	f.name = cmp.Or(f.name, "*")
	return f, true
}

// matching lists the entries of a folder that pass the filter. Those further down are left unknown.
func (w *walker) matching(dir string, f findFilter) (names []string) {
	const most = 100                    // more than an account's top level has
	entries, _ := w.readDir(w.abs(dir)) // find could not list it either
	for _, e := range entries {
		if ok, _ := path.Match(f.name, e.Name()); ok && (!f.filesOnly || e.Type().IsRegular()) && len(names) < most {
			names = append(names, e.Name())
		}
	}
	return names
}

// widen turns the writes to some unknown name in a folder into writes to all of it.
func (w *walker) widen(writes []effect.Write, dir string) {
	for i, write := range writes {
		if write.Inside && write.Path == w.abs(dir+"/") {
			writes[i].Tree = true
		}
	}
}

func (w *walker) xargs(args []string, s *syntax.Stmt) {
	o := parseOptions(args)
	if o.has("I", "i", "replace") {
		w.runWith(o.operands, cmp.Or(o.value("I", "i", "replace"), "{}"), unknown, s)
	} else {
		w.runWith(append(slices.Clone(o.operands), "{}"), "{}", unknown, s)
	}
}

// runWith follows a command after putting a value in the place of each mark.
func (w *walker) runWith(args []string, mark, value string, s *syntax.Stmt) {
	args = slices.Clone(args)
	for i, arg := range args {
		if w.spend(len(value) * strings.Count(arg, mark)) {
			args[i] = strings.ReplaceAll(arg, mark, value)
		}
	}
	w.vars.subshell(func() { w.nested(func() { w.run(args, s) }) })
}
