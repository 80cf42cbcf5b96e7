package shell

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/sitedesk/sitedesk-account/internal/fileio"
	"github.com/sitedesk/sitedesk-account/internal/guard/effect"
)

func (w *walker) sed(args []string, _ *syntax.Stmt) {
	o := parseOptions(args)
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
	o := parseOptions(args)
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

func (w *walker) awk(args []string, _ *syntax.Stmt) {
	o := parseOptions(args)
	editsInPlace := func(library string) bool { return strings.TrimSuffix(library, ".awk") == "inplace" }
	if !slices.ContainsFunc(o.values("i", "include"), editsInPlace) {
		return
	}
	files := o.operands
	if !o.has("e", "f", "E", "source", "file", "exec") {
		files = rest(files)
	}
	isAssignment := func(operand string) bool { return strings.Contains(operand, "=") }
	w.editInPlace(slices.DeleteFunc(slices.Clone(files), isAssignment), "", false)
}

// yq follows both programs of that name. The Go one rewrites only its first
// file; the Python one, known by its output options, rewrites all.
func (w *walker) yq(args []string, _ *syntax.Stmt) {
	o := parseOptions(args)
	files := o.operands
	if !o.has("i", "inplace", "in-place") || len(files) == 0 {
		return
	}
	if slices.Contains([]string{"e", "eval", "ea", "eval-all"}, files[0]) {
		files = files[1:]
	}
	if len(files) > 1 && !o.has("expression", "from-file") {
		files = files[1:]
	}
	if !o.has("y", "Y", "t", "x", "yaml-output", "yaml-roundtrip", "toml-output", "xml-output") {
		files = files[:min(1, len(files))]
	}
	w.editInPlace(files, "", true)
}

func (w *walker) sd(args []string, _ *syntax.Stmt) {
	if o := parseOptions(args); !o.has("p", "preview") {
		w.editInPlace(rest(rest(o.operands)), "", true)
	}
}

// formatter follows the programs that rewrite the files they get when told to.
// Which files they would pick in a folder is not known.
func (w *walker) formatter(args []string, _ *syntax.Stmt) {
	if o := parseOptions(args); o.has("w", "write", "fix") || o.program == "mdformat" && !o.has("check") {
		w.editInPlace(o.operands, "", true)
	}
}

// convertLines follows dos2unix and unix2dos.
func (w *walker) convertLines(args []string, _ *syntax.Stmt) {
	switch o := parseOptions(args); {
	case o.has("i", "info", "O", "to-stdout"):
	case o.has("n", "newfile"):
		for i := 1; i < len(o.operands); i += 2 {
			w.record(o.operands[i], effect.Write{})
		}
	default:
		w.editInPlace(o.operands, "", false)
	}
}

// lineEditor follows ed and ex, if their script has a command that saves.
func (w *walker) lineEditor(args []string, s *syntax.Stmt) {
	o := optionSyntax{short: "cp"}.parse(args)
	script := strings.Join(args[1:], "\n") + "\n" + w.input(s)
	commands := strings.FieldsFunc(script, func(r rune) bool { return r == '\n' || r == '|' })
	saves := func(command string) bool {
		return slices.Contains([]string{"w", "wq", "x"}, strings.Trim(command, "+:! "))
	}
	if slices.ContainsFunc(commands, saves) {
		files := slices.DeleteFunc(o.operands, func(operand string) bool { return strings.HasPrefix(operand, "+") })
		w.recordAll(files, effect.Write{Op: effect.Modify})
	}
}

func (w *walker) patch(args []string, s *syntax.Stmt) {
	o := parseOptions(args)
	if o.has("dry-run") {
		return
	}
	w.inDir(o.value("d", "directory"), func() {
		w.recordOutputs(o.values("o", "output", "r", "reject-file"))
		switch {
		case o.has("o", "output"):
		case len(o.operands) > 0:
			w.record(o.operands[0], effect.Write{NoFollow: true})
		default:
			w.recordAll(diffTargets(w.diff(s, o.values("i", "input")), o.value("p", "strip")), effect.Write{NoFollow: true})
		}
	})
}

// diff returns the text of a patch: that of the named files, or else standard input.
func (w *walker) diff(s *syntax.Stmt, files []string) string {
	text := w.input(s)
	for _, r := range s.Redirs {
		if r.Op == syntax.RdrIn && len(files) == 0 {
			files = []string{w.literal(r.Word)}
		}
	}
	for _, name := range files {
		if w.work > 0 {
			content, _ := fileio.ReadFile(w.abs(name)) // one that is not there yet names nothing
			w.spend(len(content) / 16)
			text += "\n" + content
		}
	}
	return text
}

// diffTargets lists the files that a unified diff changes, less their first strip
// segments. Without a number only the last segment is left.
func diffTargets(diff, strip string) (names []string) {
	parts := -1 // all segments
	if n, err := strconv.Atoi(strip); err == nil && n >= 0 {
		parts = n + 1
	}
	var old string
	for line := range strings.Lines(diff) {
		header, _, _ := strings.Cut(strings.TrimRight(line, "\r\n"), "\t")
		if name, ok := strings.CutPrefix(header, "+++ "); ok && strings.HasPrefix(old, "--- ") {
			if name == "/dev/null" {
				name = old[len("--- "):]
			}
			segments := strings.SplitN(name, "/", parts)
			names = append(names, segments[len(segments)-1])
		}
		old = header
	}
	return names
}
