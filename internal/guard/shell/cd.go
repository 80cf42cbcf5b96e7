package shell

import (
	"os"
	"path"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// The walker keeps these among the variables, so that a subshell undoes them.
// No real variable has a space in its name.
const (
	dirStack    = "directory stack"
	exitOnError = "set -e"
	stopped     = "has exited"
	yes         = "yes"
)

// What the command itself has done to a folder.
const (
	made    = "made"
	removed = "removed"
)

// cdFailures is the state of the second walk, in which each cd fails whose folder
// is not sure to be there.
type cdFailures struct {
	possible bool // the first walk met such a cd
	assumed  bool // this is the second walk
	failed   bool // the last command failed for that reason
	handling int  // how many branches are under way that run because of it
	guessed  bool // a cd has failed whose folder is not even known
}

func (w *walker) changeDir(args []string, _ *syntax.Stmt) {
	o := parseOptions(args)
	here, to := w.get("PWD"), w.get("HOME")
	switch {
	case args[0] == "popd":
		var rest string
		to, rest, _ = strings.Cut(w.get(dirStack), "\x00")
		if to == "" || len(args) > 1 {
			to = unknown
		}
		w.vars.set(dirStack, rest)
	case len(o.operands) > 0 && o.operands[0] == "-":
		to = w.get("OLDPWD")
	case len(o.operands) > 0:
		to = o.operands[0]
		if w.failsWithout(to) {
			w.cd.guessed = w.cd.guessed || !known(to)
			return
		}
	case args[0] == "pushd":
		to = unknown
	}
	if args[0] == "pushd" {
		w.vars.set(dirStack, here+"\x00"+w.get(dirStack))
	}
	w.vars.set("OLDPWD", here)
	w.enter(to)
}

// failsWithout reports whether a command that needs this folder fails in this walk.
func (w *walker) failsWithout(dir string) bool {
	if state := w.folder(dir); state == made || state != removed && known(dir) && w.isDir(dir, true) {
		return false
	}
	w.cd.possible, w.cd.failed = true, w.cd.assumed
	return w.cd.failed
}

// test follows "[ -d DIR ]", which fails whenever the cd that it guards would.
func (w *walker) test(args []string, _ *syntax.Stmt) {
	if w.cd.assumed && len(args) > 2 && len(args) <= 4 && (args[1] == "-d" || args[1] == "-e") {
		w.failsWithout(args[2])
	}
}

// exit ends the second walk, if it is what the command does about a failed cd.
func (w *walker) exit([]string, *syntax.Stmt) {
	if w.cd.handling > 0 {
		w.vars.set(stopped, yes)
	}
}

// onFailure runs a branch that is certain to run, because a cd has failed.
func (w *walker) onFailure(branch func()) {
	w.cd.failed = false
	w.cd.handling++
	branch()
	w.cd.handling--
}

func (w *walker) enter(dir string) {
	// A path with an unknown part is not cleaned: ".." would take that part away.
	dir = w.abs(dir)
	if known(dir) {
		dir = path.Clean(dir)
	}
	w.vars.set("PWD", dir)
}

// inDir runs f in a subshell that starts in dir; "" is the current directory.
func (w *walker) inDir(dir string, f func()) {
	w.vars.subshell(func() {
		w.enter(dir)
		f()
	})
}

// folder is made, removed, or "". The notes outlast a subshell, as the folders do.
func (w *walker) folder(name string) string { return w.folders[path.Clean(w.abs(name))] }

func (w *walker) noteFolder(name, state string) {
	if w.folders == nil {
		w.folders = map[string]string{}
	}
	w.folders[path.Clean(w.abs(name))] = state
}

// willBeDir notes a folder that the command makes, with those above it.
func (w *walker) willBeDir(name string) {
	for dir := path.Clean(w.abs(name)); len(dir) > 1 && w.folder(dir) != made && w.spend(len(dir)); dir = path.Dir(dir) {
		w.noteFolder(dir, made)
	}
}

// isDir reports a folder that exists now.
func (w *walker) isDir(name string, follow bool) bool {
	stat := os.Lstat
	if follow {
		stat = os.Stat
	}
	info, err := stat(w.abs(name))
	return err == nil && info.IsDir()
}

// namesDir reports whether a destination is a folder to copy into.
func (w *walker) namesDir(name string, follow bool) bool {
	return spelledAsDir(name) || w.isDir(name, follow) || w.folder(name) == made
}

func (w *walker) exists(name string) bool {
	_, err := os.Lstat(w.abs(name))
	return err == nil
}
