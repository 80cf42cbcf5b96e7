package shell

import (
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
	switch programName(program) {
	case "cd", "pushd", "popd":
		return (*walker).changeDir
	case "[", "test":
		return (*walker).test
	case "exit", "return", "continue", "break":
		return (*walker).exit
	case "read", "unset", "mapfile", "readarray", "getopts", "shift", "set":
		return (*walker).forget
	case "eval":
		return (*walker).eval
	case "sh", "bash", "dash", "zsh", "ksh":
		return (*walker).shell
	case "command", "builtin":
		return (*walker).builtin
	case "env", "sudo", "doas", "nohup", "timeout", "exec", "nice", "ionice", "setsid", "stdbuf", "time",
		"flock", "busybox", "npx", "bunx":
		return (*walker).wrapper
	case "npm", "pnpm", "yarn":
		return (*walker).packageManager
	case "cp", "mv", "ln", "install":
		return (*walker).transfer
	case "rsync", "scp":
		return (*walker).remoteCopy
	case "tee", "sponge", "rm", "rmdir", "unlink", "trash", "trash-put", "shred", "touch", "mkdir", "truncate":
		return (*walker).eachOperand
	case "chmod", "chown", "chgrp":
		return (*walker).changeMode
	case "setfacl":
		return (*walker).setfacl
	case "sort", "shuf", "uniq", "iconv", "pandoc", "gpg", "openssl", "zip":
		return (*walker).output
	case "find":
		return (*walker).find
	case "xargs":
		return (*walker).xargs
	case "git":
		return (*walker).git
	case "patch":
		return (*walker).patch
	case "apply_patch", "applypatch":
		return (*walker).applyPatch
	case "dd":
		return (*walker).dd
	case "sed", "gsed":
		return (*walker).sed
	case "perl", "ruby":
		return (*walker).perl
	case "awk", "gawk":
		return (*walker).awk
	case "sd":
		return (*walker).sd
	case "yq":
		return (*walker).yq
	case "ed", "ex", "vi", "vim":
		return (*walker).lineEditor
	case "prettier", "eslint", "markdownlint", "markdownlint-cli2", "biome", "gofmt", "shfmt", "mdformat":
		return (*walker).formatter
	case "dos2unix", "unix2dos":
		return (*walker).convertLines
	case "gzip", "gunzip", "bzip2", "xz":
		return (*walker).compress
	case "tar":
		return (*walker).tar
	case "unzip":
		return (*walker).unzip
	case "curl":
		return (*walker).curl
	case "wget":
		return (*walker).wget
	case w.Watched:
		return (*walker).watched
	}
	return nil
}

// watched notes a call of this tool, and follows what it runs and the files that it is told to write.
func (w *walker) watched(args []string, s *syntax.Stmt) {
	if at := slices.Index(args, "run"); at == 1 || at == 2 && args[1] == "sandbox" {
		w.wrapper(args[at:], s)
		return
	}
	o := optionSyntax{valued: "metrics-file verify"}.parse(args)
	w.record(o.value("metrics-file"), effect.Write{NoFollow: true}) // even a preview writes it
	if o.has("verify") && !o.has("dry-run", "diff", "fold", "check") {
		w.shell([]string{"sh", "-c", o.value("verify")}, s)
	}
	w.effects.Runs = append(w.effects.Runs, args[1:])
}

// packageManager follows "npm exec PROGRAM" and its like. pnpm and yarn also take the program alone.
func (w *walker) packageManager(args []string, s *syntax.Stmt) {
	switch {
	case len(args) < 2:
	case slices.Contains([]string{"exec", "x", "dlx"}, args[1]):
		command := slices.DeleteFunc(slices.Clone(args[2:]), func(arg string) bool { return arg == "--" })
		w.wrapper(append([]string{"npx"}, command...), s)
	case args[0] != "npm" && slices.Contains([]string{"prettier", "eslint", w.Watched}, args[1]):
		w.run(args[1:], s)
	}
}

// forget drops the variables that a builtin assigns.
func (w *walker) forget(args []string, _ *syntax.Stmt) {
	o := parseOptions(args)
	operands := o.operands
	if args[0] == "set" {
		w.noteExitOnError(o)
	}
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

func (w *walker) noteExitOnError(o options) {
	switch {
	case slices.Contains(o.operands, "+e"):
		w.vars.set(exitOnError, "")
	case o.has("e") || slices.Contains(o.values("o"), "errexit"):
		w.vars.set(exitOnError, yes)
	}
}

func (w *walker) eval(args []string, _ *syntax.Stmt) {
	w.nested(func() { w.script(strings.Join(args[1:], " ")) })
}

// shell follows "sh -c SCRIPT" and a script in a here-document.
func (w *walker) shell(args []string, s *syntax.Stmt) {
	// A shell also takes +e and +o NAME. Of these, only +n and +e differ from their - forms here.
	args = slices.Clone(args)
	for i := 1; i < len(args) && len(args[i]) > 1 && (args[i][0] == '+' || args[i][0] == '-'); i++ {
		if args[i][0] == '+' {
			args[i] = "-x" + strings.NewReplacer("n", "", "e", "").Replace(args[i][1:])
		}
		if args[i][1] != '-' && strings.ContainsAny(args[i][len(args[i])-1:], "oO") {
			i++
		}
	}
	o := parseOptions(args)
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
		w.vars.set(exitOnError, "")
		w.noteExitOnError(o)
		w.nested(func() { w.script(source) })
	})
}

func (w *walker) builtin(args []string, s *syntax.Stmt) {
	if o := parseOptions(args); !o.has("v", "V") {
		w.nested(func() { w.run(o.operands, s) })
	}
}

// wrapper follows a program that runs the rest of its arguments.
func (w *walker) wrapper(args []string, s *syntax.Stmt) {
	o, dir := parseOptions(args), ""
	switch o.program {
	case "env":
		dir = o.value("C", "chdir")
		if len(o.operands) > 0 && o.operands[0] == "-" {
			o.operands = o.operands[1:]
		}
		o.operands = append(strings.Fields(o.value("S", "split-string")), o.operands...)
	case "sudo", "doas":
		dir = o.value("D", "chdir")
		if o.has("i", "login") {
			dir = unknown
		}
		if o.has("l", "list") {
			return
		}
	case "timeout":
		o.operands = rest(o.operands)
	case "flock":
		o.operands = rest(o.operands)
		if len(o.operands) > 0 && o.operands[0] == "-c" {
			o.operands = append([]string{"sh"}, o.operands...)
		}
	case "time":
		w.recordOutputs(o.values("o", "output"))
	}
	w.inDir(dir, func() {
		command := o.operands
		for ; len(command) > 0; command = command[1:] {
			name, value, ok := strings.Cut(command[0], "=")
			if !ok || !syntax.ValidName(name) {
				break
			}
			w.vars.set(name, value)
		}
		w.nested(func() { w.run(command, s) })
	})
}
