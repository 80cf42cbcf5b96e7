// Package shell works out what a shell command plainly writes, without running
// it. What cannot be known beforehand is left out.
package shell

import (
	"errors"
	"io"
	"path"
	"runtime"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/sitedesk/sitedesk-account/internal/guard/effect"
)

// errTooDeep is returned for a command that nests past any reasonable depth.
var errTooDeep = errors.New("the command nests too deeply to be checked")

// Limits that keep the time linear in the command's length.
const (
	maxFrames = 20_000 // of the stack, in the parser
	maxDepth  = 5_000  // of statements, in the walk
	// spareWork is spent on what multiplies: loop turns, function calls,
	// scripts in variables and folders listed. Past it those count as unknown.
	spareWork = 1 << 20
)

// Start is where a command starts.
type Start struct {
	Dir     string
	Env     map[string]string // the variables whose values are known; an empty one is not
	Watched string            // a program name, for Effects.Runs
}

// Effects is what a command is seen to do. Its paths are absolute.
type Effects struct {
	Writes []effect.Write
	// Patched is what apply_patch changes: a file tool, even when a command starts it.
	Patched []effect.Write
	// IfCdFails is Writes again, for when each cd fails whose folder may be missing.
	IfCdFails []effect.Write
	// Runs holds the arguments of each call of the watched program.
	Runs [][]string
}

// Analyse reads a Bash command. A shell runs the lines before a syntax error,
// so those count and the error is the shell's to report.
func Analyse(command string, in Start) (Effects, error) {
	walk := func(cdFails bool) *walker {
		w := &walker{Start: in, work: spareWork + 2*len(command), cd: cdFailures{assumed: cdFails}}
		w.vars.set("PWD", in.Dir)
		w.script(command)
		return w
	}
	w := walk(false)
	if w.cd.possible && w.err == nil {
		failing := walk(true).effects
		w.effects.IfCdFails = slices.Concat(failing.Writes, failing.Patched)
	}
	return w.effects, w.err
}

func (w *walker) script(source string) {
	if !w.spend(len(source)) {
		return
	}
	// A here-document's body is filled in only after its statement is yielded.
	var stmts []*syntax.Stmt
	failed := false
	// No break: the parser yields an error twice, whatever the loop says.
	for stmt, err := range syntax.NewParser().StmtsSeq(&shallowReader{rest: source}) {
		if errors.Is(err, errTooDeep) {
			w.err = errTooDeep
		}
		failed = failed || err != nil
		if !failed {
			stmts = append(stmts, stmt)
		}
	}
	w.stmts(stmts)
}

func (w *walker) spend(work int) bool {
	w.work -= work
	return w.work >= 0
}

// shallowReader stops the parser, which recurses without limit, before it
// exhausts the stack.
type shallowReader struct {
	rest    string
	started bool
}

func (r *shallowReader) Read(p []byte) (int, error) {
	if r.rest == "" {
		return 0, io.EOF
	}
	var pc [1]uintptr
	if r.started && runtime.Callers(maxFrames, pc[:]) > 0 {
		return 0, errTooDeep
	}
	n := copy(p, r.rest)
	r.rest, r.started = r.rest[n:], true
	return n, nil
}

// record notes a write to a path as the command spelled it.
func (w *walker) record(name string, write effect.Write) {
	if name == "" {
		return
	}
	write.Path = w.abs(name)
	if known, _, partly := strings.Cut(write.Path, unknown); partly {
		if known == "" {
			return
		}
		write = effect.Write{Path: known[:strings.LastIndexByte(known, '/')+1], Op: write.Op, Inside: true}
	}
	if w.cd.guessed && write.Op != effect.Remove {
		write.Op = effect.Modify // too unlikely to count against the rule about new files
	}
	if !isStream(write.Path) {
		w.effects.Writes = append(w.effects.Writes, write)
	}
}

// abs is a name from the current directory. Either may hold unknown parts.
func (w *walker) abs(name string) string {
	if strings.HasPrefix(name, "/") || strings.HasPrefix(name, unknown) {
		return name
	}
	return w.get("PWD") + "/" + name
}

// isStream reports a device, or a name that leads elsewhere for each process.
func isStream(p string) bool {
	return path.Dir(p) == "/dev" || strings.HasPrefix(p, "/dev/fd/") || strings.HasPrefix(p, "/proc/self/")
}
