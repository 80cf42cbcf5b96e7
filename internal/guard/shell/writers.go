package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/sitedesk/sitedesk-account/internal/guard/effect"
)

func (w *walker) recordAll(names []string, write effect.Write) {
	for _, name := range names {
		w.record(name, write)
	}
}

// recordOutputs notes the values of output options, where "-" is standard output.
func (w *walker) recordOutputs(names []string) {
	w.recordAll(slices.DeleteFunc(names, func(name string) bool { return name == "-" }), effect.Write{})
}

// eachOperand follows the programs that do one thing to each name they get.
func (w *walker) eachOperand(args []string, _ *syntax.Stmt) {
	o := parseOptions(args)
	var write effect.Write
	switch o.program {
	case "tee", "sponge":
	case "shred":
		write.Op = effect.Modify
		if o.has("u", "remove") {
			w.recordAll(o.operands, effect.Write{Op: effect.Remove, NoFollow: true})
		}
	case "touch", "truncate":
		if o.has("c", "no-create") {
			write.Op = effect.Modify
		}
	case "mkdir":
		write = effect.Write{Op: effect.Place, NoFollow: true}
		for _, name := range o.operands {
			w.willBeDir(name)
		}
		if o.has("p", "parents") {
			o.operands = slices.DeleteFunc(o.operands, func(name string) bool { return w.isDir(name, true) })
		}
	default:
		write = effect.Write{Op: effect.Remove, NoFollow: true, Tree: o.has("r", "R", "recursive")}
		if o.program == "rmdir" { // it leaves files alone
			o.operands = slices.DeleteFunc(o.operands, func(name string) bool { return w.exists(name) && !w.isDir(name, false) })
		}
		for _, name := range o.operands {
			w.noteFolder(name, removed)
		}
	}
	w.recordAll(o.operands, write)
}

// output follows the filters that can write their result to a file.
func (w *walker) output(args []string, _ *syntax.Stmt) {
	switch o := parseOptions(args); o.program {
	case "uniq":
		w.recordOutputs(rest(o.operands))
	case "zip":
		w.recordOutputs(o.operands[:min(1, len(o.operands))])
	case "openssl":
		for i, arg := range args[:len(args)-1] {
			if arg == "-out" || arg == "-keyout" {
				w.recordOutputs([]string{args[i+1]})
			}
		}
	default:
		w.recordOutputs(o.values("o", "output"))
	}
}

func spelledAsDir(name string) bool {
	last := name[strings.LastIndexByte(name, '/')+1:]
	return name != "" && (last == "" || last == "." || last == "..")
}

// transfer follows cp, mv, ln and install.
func (w *walker) transfer(args []string, _ *syntax.Stmt) {
	o := parseOptions(args)
	program := o.program
	if program == "install" && o.has("d", "directory") {
		w.recordAll(o.operands, effect.Write{Op: effect.Place})
		return
	}
	sources, dest := o.operands, o.value("t", "target-directory")
	into := dest != ""
	switch last := len(sources) - 1; {
	case into:
	case last == 0 && program == "ln":
		dest, into = ".", true
	case last < 1:
		return
	default:
		sources, dest = sources[:last], sources[last]
		follow := program != "ln" || !o.has("n", "no-dereference")
		into = !o.has("T", "no-target-directory") && (last > 1 || w.namesDir(dest, follow))
	}
	if program == "mv" {
		w.recordAll(sources, effect.Write{Op: effect.Remove, NoFollow: true, Tree: true})
	}
	// Only cp writes through a link that it finds in its way.
	write := effect.Write{Op: effect.Place, NoFollow: program != "cp" || o.has("remove-destination")}
	for _, source := range sources {
		to := dest
		switch {
		case into && o.has("parents"):
			to += "/" + source
		case into:
			to += "/" + path.Base(source)
		}
		if program == "cp" && o.has("r", "R", "a", "recursive", "archive") && w.isDir(to, true) {
			w.merge(source, to, write, func(string) bool { return false })
		} else {
			w.record(to, write)
		}
	}
}

// merge follows a recursive copy onto a folder that exists: what it writes
// there has the names that are in the source.
func (w *walker) merge(source, dest string, write effect.Write, excluded func(name string) bool) {
	entries, err := w.readDir(w.abs(source))
	if err != nil {
		w.record(dest+"/"+unknown, write)
	}
	for _, e := range entries {
		if !excluded(e.Name()) {
			w.record(dest+"/"+e.Name(), write)
		}
	}
}

func (w *walker) changeMode(args []string, _ *syntax.Stmt) {
	o := parseOptions(args)
	files := o.operands
	// In "chmod -x FILE" the mode looks like an option.
	modeIsOption := o.program == "chmod" && o.has("r", "w", "x", "X", "s", "t")
	if len(files) > 0 && !modeIsOption && !o.has("reference") {
		files = files[1:]
	}
	w.recordAll(files, effect.Write{Op: effect.Modify, NoFollow: o.has("h", "no-dereference"), Tree: o.has("R", "recursive")})
}

func (w *walker) setfacl(args []string, _ *syntax.Stmt) {
	if o := parseOptions(args); !o.has("test") {
		w.recordAll(o.operands, effect.Write{Op: effect.Modify, Tree: o.has("R", "recursive")})
	}
}

func (w *walker) dd(args []string, _ *syntax.Stmt) {
	for _, arg := range args[1:] {
		if name, ok := strings.CutPrefix(arg, "of="); ok {
			// Bash expands a tilde in a word that looks like an assignment.
			if rest, ok := strings.CutPrefix(name, "~/"); ok {
				name = w.get("HOME") + "/" + rest
			}
			w.record(name, effect.Write{})
		}
	}
}

// applyPatch follows Codex's patch tool, which it also offers as a command.
func (w *walker) applyPatch(args []string, s *syntax.Stmt) {
	patch := w.input(s)
	if len(args) > 1 {
		patch = args[1]
	}
	for _, write := range effect.Patch(patch) {
		write.Path = w.abs(write.Path)
		if known(write.Path) {
			w.effects.Patched = append(w.effects.Patched, write)
		}
	}
}
