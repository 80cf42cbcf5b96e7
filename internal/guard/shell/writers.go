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

// eachOperand follows the programs that do one thing to each name they get.
func (w *walker) eachOperand(args []string, _ *syntax.Stmt) {
	var o options
	var write effect.Write
	switch path.Base(args[0]) {
	case "tee":
		o = parseOptions(args, "", "")
	case "touch", "truncate":
		o = parseOptions(args, "rdts", "reference date time size")
		if o.has("c", "no-create") {
			write.Op = effect.Modify
		}
	case "mkdir":
		o = parseOptions(args, "m", "mode")
		write = effect.Write{Op: effect.Place, NoFollow: true}
		if o.has("p", "parents") {
			o.operands = slices.DeleteFunc(o.operands, func(name string) bool { return w.isDir(name, true) })
		}
		for _, name := range o.operands {
			w.willBeDir(name)
		}
	default:
		o = parseOptions(args, "", "")
		write = effect.Write{Op: effect.Remove, NoFollow: true, Tree: o.has("r", "R", "recursive")}
	}
	w.recordAll(o.operands, write)
}

// willBeDir notes a folder that the command makes, for a later copy into it.
func (w *walker) willBeDir(name string) { w.vars.set(dirKey(w.abs(name)), "made") }

func dirKey(dir string) string { return "folder " + path.Clean(dir) }

func spelledAsDir(name string) bool {
	last := name[strings.LastIndexByte(name, '/')+1:]
	return name != "" && (last == "" || last == "." || last == "..")
}

// transfer follows cp, mv, ln and install.
func (w *walker) transfer(args []string, _ *syntax.Stmt) {
	program := path.Base(args[0])
	short := "tS"
	if program == "install" {
		short += "mog"
	}
	o := parseOptions(args, short, "target-directory suffix mode owner group")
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
		into = !o.has("T", "no-target-directory") &&
			(last > 1 || spelledAsDir(dest) || w.isDir(dest, follow) || w.get(dirKey(w.abs(dest))) != unknown)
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
			w.merge(source, to, write)
		} else {
			w.record(to, write)
		}
	}
}

// merge follows a recursive copy onto a folder that exists: what it writes
// there has the names that are in the source.
func (w *walker) merge(source, dest string, write effect.Write) {
	entries, err := w.readDir(w.abs(source))
	if err != nil {
		w.record(dest+"/"+unknown, write)
	}
	for _, e := range entries {
		w.record(dest+"/"+e.Name(), write)
	}
}

func (w *walker) changeMode(args []string, _ *syntax.Stmt) {
	o := parseOptions(args, "", "reference from")
	files := o.operands
	// In "chmod -x FILE" the mode looks like an option.
	modeIsOption := path.Base(args[0]) == "chmod" && o.has("r", "w", "x", "X", "s", "t")
	if len(files) > 0 && !modeIsOption && !o.has("reference") {
		files = files[1:]
	}
	w.recordAll(files, effect.Write{Op: effect.Modify, NoFollow: o.has("h", "no-dereference"), Tree: o.has("R", "recursive")})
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

func (w *walker) sed(args []string, _ *syntax.Stmt) {
	o := parseOptions(args, "efli?", "expression file line-length")
	if !o.has("i", "in-place") {
		return
	}
	files := o.operands
	if len(files) > 0 && files[0] == "" { // BSD's "-i ''"
		files = files[1:]
	}
	if len(files) > 0 && !o.has("e", "f", "expression", "file") {
		files = files[1:]
	}
	w.editInPlace(files, o.value("i", "in-place"), o.has("follow-symlinks"))
}

func (w *walker) perl(args []string, _ *syntax.Stmt) {
	o := parseOptions(args, "+eEIi?M?m?F?C?x?d?D?V?", "")
	if !o.has("i") {
		return
	}
	files := o.operands
	if len(files) > 0 && !o.has("e", "E") {
		files = files[1:]
	}
	w.editInPlace(files, o.value("i"), false)
}

// editInPlace follows an editor that renames a new file over each old one.
func (w *walker) editInPlace(files []string, backupSuffix string, follow bool) {
	w.recordAll(files, effect.Write{Op: effect.Modify, NoFollow: !follow})
	if backupSuffix != "" && !strings.ContainsAny(backupSuffix, "*/") {
		for _, name := range files {
			w.record(name+backupSuffix, effect.Write{NoFollow: true})
		}
	}
}

func (w *walker) download(args []string, _ *syntax.Stmt) {
	var names []string
	dir := ""
	if path.Base(args[0]) == "curl" {
		o := parseOptions(args, "AbcCdDeEFHKmoPQrtTuUwxXyYz", "output output-dir data data-raw data-binary header form user")
		names, dir = o.values("o", "output"), o.value("output-dir")
	} else {
		o := parseOptions(args, "aABDeiIlnoOPQRtTUwX", "output-document header post-data")
		names = o.values("O", "output-document")
	}
	for _, name := range names {
		switch {
		case name == "-":
		case dir != "":
			w.record(dir+"/"+name, effect.Write{})
		default:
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
		if write.Path = w.abs(write.Path); known(write.Path) {
			w.effects.Patched = append(w.effects.Patched, write)
		}
	}
}
