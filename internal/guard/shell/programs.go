package shell

import (
	"os"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/sitedesk/sitedesk-account/internal/guard/effect"
)

// A handler follows one program. args starts with the program's name.
type handler func(w *walker, args []string, s *syntax.Stmt)

func (w *walker) run(args []string, s *syntax.Stmt) {
	if len(args) == 0 {
		return
	}
	if h := w.handler(args[0]); h != nil {
		h(w, args, s)
	}
}

// handler returns nil for a program that is not followed.
func (w *walker) handler(program string) handler {
	switch name := path.Base(program); name {
	case "cd", "pushd", "popd":
		return (*walker).changeDir
	case "read", "unset", "mapfile", "readarray", "getopts", "shift", "set":
		return (*walker).forget
	case "eval":
		return (*walker).eval
	case "sh", "bash", "dash", "zsh", "ksh":
		return (*walker).shell
	case "command", "builtin":
		return (*walker).builtin
	case "env", "sudo", "doas", "nohup", "timeout", "exec", "nice", "setsid", "stdbuf", "time", "npx":
		return (*walker).wrapper
	case "cp", "mv", "ln", "install":
		return (*walker).transfer
	case "tee", "rm", "rmdir", "unlink", "touch", "mkdir", "truncate":
		return (*walker).eachOperand
	case "chmod", "chown", "chgrp":
		return (*walker).changeMode
	case "apply_patch", "applypatch":
		return (*walker).applyPatch
	case "dd":
		return (*walker).dd
	case "sed", "gsed":
		return (*walker).sed
	case "perl":
		return (*walker).perl
	case "curl", "wget":
		return (*walker).download
	default:
		// npx takes name@version.
		if name, _, _ = strings.Cut(name, "@"); name == w.Watched {
			return (*walker).watched
		}
		return nil
	}
}

// watched notes a call of this tool, whose "run" is a wrapper too.
func (w *walker) watched(args []string, s *syntax.Stmt) {
	if len(args) > 1 && args[1] == "run" {
		w.wrapper(args[1:], s)
		return
	}
	// Even a preview writes its metrics.
	w.record(parseOptions(args, "", "metrics-file").value("metrics-file"), effect.Write{NoFollow: true})
	w.effects.Runs = append(w.effects.Runs, args[1:])
}

// changeDir takes a cd to succeed: its folder may be made a moment earlier.
func (w *walker) changeDir(args []string, _ *syntax.Stmt) {
	const stack = "directory stack" // no variable can have this name
	o := parseOptions(args, "", "")
	here, to := w.get("PWD"), w.get("HOME")
	switch {
	case args[0] == "popd":
		var rest string
		to, rest, _ = strings.Cut(w.get(stack), "\x00")
		if to == "" || len(args) > 1 {
			to = unknown
		}
		w.vars.set(stack, rest)
	case len(o.operands) > 0 && o.operands[0] == "-":
		to = w.get("OLDPWD")
	case len(o.operands) > 0:
		to = o.operands[0]
	case args[0] == "pushd":
		to = unknown
	}
	if args[0] == "pushd" {
		w.vars.set(stack, here+"\x00"+w.get(stack))
	}
	w.vars.set("OLDPWD", here)
	w.enter(to)
}

func (w *walker) enter(dir string) {
	dir = w.abs(dir)
	if !known(dir) {
		// Not cleaned: ".." would take the unknown part away.
		w.vars.set("PWD", dir)
		return
	}
	w.vars.set("PWD", path.Clean(dir))
}

// forget drops the variables that a builtin assigns.
func (w *walker) forget(args []string, _ *syntax.Stmt) {
	operands := parseOptions(args, "o", "").operands
	if args[0] == "shift" || args[0] == "set" {
		if args[0] == "shift" || len(operands) > 0 {
			w.setPositional(nil)
		}
		return
	}
	for _, name := range operands {
		w.vars.set(name, unknown)
	}
}

func (w *walker) eval(args []string, _ *syntax.Stmt) {
	w.nested(func() { w.script(strings.Join(args[1:], " ")) })
}

// shell follows "sh -c SCRIPT" and a script in a here-document.
func (w *walker) shell(args []string, s *syntax.Stmt) {
	// A shell also takes +e and +o NAME. Of these, only +n differs from its - form here.
	args = slices.Clone(args)
	for i := 1; i < len(args) && len(args[i]) > 1 && (args[i][0] == '+' || args[i][0] == '-'); i++ {
		if args[i][0] == '+' {
			args[i] = "-e" + strings.ReplaceAll(args[i][1:], "n", "")
		}
		if args[i][1] != '-' && strings.ContainsAny(args[i][len(args[i])-1:], "oO") {
			i++
		}
	}
	o := parseOptions(args, "+oO", "rcfile init-file")
	var source string
	var params []string
	switch {
	case o.has("n"):
		return
	case o.has("c") && len(o.operands) > 0:
		source, params = o.operands[0], o.operands[1:]
	case len(o.operands) == 0 || o.has("s"):
		source = w.input(s)
	}
	w.vars.subshell(func() {
		w.setPositional(params)
		w.nested(func() { w.script(source) })
	})
}

func (w *walker) builtin(args []string, s *syntax.Stmt) {
	if o := parseOptions(args, "+", ""); !o.has("v", "V") {
		w.nested(func() { w.run(o.operands, s) })
	}
}

// wrapper follows a program that runs the rest of its arguments.
func (w *walker) wrapper(args []string, s *syntax.Stmt) {
	var o options
	dir := ""
	switch path.Base(args[0]) {
	case "env":
		o = parseOptions(args, "+uCS", "unset chdir split-string")
		dir = o.value("C", "chdir")
		if len(o.operands) > 0 && o.operands[0] == "-" {
			o.operands = o.operands[1:]
		}
		o.operands = append(strings.Fields(o.value("S", "split-string")), o.operands...)
	case "sudo", "doas":
		o = parseOptions(args, "+ugpCDRTUrt", "user group prompt close-from chdir chroot command-timeout other-user role type")
		if dir = o.value("D", "chdir"); o.has("i", "login") {
			dir = unknown
		}
		if o.has("l", "list") {
			return
		}
	case "timeout":
		o = parseOptions(args, "+sk", "signal kill-after")
		o.operands = o.operands[min(1, len(o.operands)):]
	case "nice":
		o = parseOptions(args, "+n", "adjustment")
	case "stdbuf":
		o = parseOptions(args, "+ioe", "input output error")
	case "time":
		o = parseOptions(args, "+fo", "format output")
	case "exec":
		o = parseOptions(args, "+a", "")
	default:
		o = parseOptions(args, "+", "package")
	}
	w.vars.subshell(func() {
		if dir != "" {
			w.enter(dir)
		}
		rest := o.operands
		for ; len(rest) > 0; rest = rest[1:] {
			name, value, ok := strings.Cut(rest[0], "=")
			if !ok || !syntax.ValidName(name) {
				break
			}
			w.vars.set(name, value)
		}
		w.nested(func() { w.run(rest, s) })
	})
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
