package shell

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/sitedesk/sitedesk-account/internal/guard/effect"
)

// git follows the commands that change named files in the work tree, and those
// that take ignored files. What changes tracked files wholesale, as
// "git reset --hard" does, is left out: an account's own files are not tracked.
func (w *walker) git(args []string, s *syntax.Stmt) {
	global := parseOptions(args)
	if len(global.operands) == 0 {
		return
	}
	args = global.operands
	o := syntaxOf("git " + args[0]).parse(args)
	if o.has("h", "help") {
		return
	}
	w.vars.subshell(func() {
		for _, dir := range global.values("C") {
			w.enter(dir)
		}
		if tree := cmp.Or(global.value("work-tree"), w.vars.values["GIT_WORK_TREE"]); tree != "" {
			w.enter(tree)
			w.willBeDir(".git")
		}
		w.gitCommand(args, o, s)
	})
	if args[0] == "init" && !global.has("C") {
		w.willBeDir(cmp.Or(append(o.operands, ".")...) + "/.git")
	}
}

func (w *walker) gitCommand(args []string, o options, s *syntax.Stmt) {
	preview := o.has("n", "dry-run")
	switch args[0] {
	case "mv":
		if !preview {
			w.transfer(append([]string{"mv", "--"}, o.operands...), s)
		}
	case "rm":
		if !preview && !o.has("cached") {
			w.recordPathspecs(o.operands, effect.Write{Op: effect.Remove, NoFollow: true, Tree: o.has("r")})
		}
	case "restore":
		if !o.has("S", "staged") || o.has("W", "worktree") {
			w.recordPathspecs(o.operands, effect.Write{Op: effect.Modify, NoFollow: true})
		}
	case "checkout":
		if !o.has("b", "B", "orphan") {
			w.recordPathspecs(w.checkedOut(args, o.operands), effect.Write{Op: effect.Modify, NoFollow: true})
		}
	case "clean":
		// An --exclude that starts with "!" stops a file from being ignored.
		unignores := func(pattern string) bool { return strings.HasPrefix(pattern, "!") }
		takesIgnored := o.has("x", "X") || slices.ContainsFunc(o.values("e", "exclude"), unignores)
		if takesIgnored && !preview {
			w.takeIgnored(o.operands, ".")
		}
	case "stash":
		w.gitStash(o)
	case "apply":
		if o.has("apply") || !o.has("check", "stat", "numstat", "summary", "cached") {
			for _, name := range diffTargets(w.diff(s, o.operands), cmp.Or(o.value("p"), "1")) {
				// Seen from a subfolder, git skips the files outside it.
				name = w.workTree() + "/" + under(o.value("directory"), name)
				if strings.HasPrefix(name, w.get("PWD")+"/") {
					w.record(name, effect.Write{NoFollow: true})
				}
			}
		}
	case "clone":
		if len(o.operands) == 2 {
			w.record(o.operands[1], effect.Write{Op: effect.Place})
		}
	case "archive":
		w.recordOutputs(o.values("o", "output"))
	case "diff", "log", "show":
		w.recordOutputs(optionSyntax{valued: "output"}.parse(args).values("output"))
	}
}

func (w *walker) gitStash(o options) {
	verb, paths := "push", o.operands
	if len(paths) > 0 && (!o.ended || paths[0] == "push") {
		verb, paths = paths[0], paths[1:]
	}
	switch {
	case verb == "save" && o.has("a", "all"): // its operands are a message
		w.takeIgnored(nil, ":/")
	case verb != "push":
	case o.has("a", "all"):
		w.takeIgnored(paths, ":/")
	default:
		w.recordPathspecs(paths, effect.Write{Op: effect.Modify, NoFollow: true})
	}
}

// checkedOut leaves the paths among the operands of "git checkout [BRANCH] [--] PATH...".
func (w *walker) checkedOut(args, operands []string) []string {
	if dashes := slices.Index(args, "--"); dashes >= 0 {
		return args[dashes+1:]
	}
	if len(operands) == 0 {
		return nil
	}
	looksLikeBranch := !w.exists(operands[0]) && path.Ext(operands[0]) == ""
	if looksLikeBranch || w.exists(w.workTree()+"/.git/refs/heads/"+operands[0]) {
		return operands[1:]
	}
	return operands
}

// takeIgnored notes the removal of all that the pathspecs hold, or else of whole.
func (w *walker) takeIgnored(pathspecs []string, whole string) {
	pathspecs = slices.DeleteFunc(slices.Clone(pathspecs), excludes)
	if len(pathspecs) == 0 {
		pathspecs = []string{whole}
	}
	w.recordPathspecs(pathspecs, effect.Write{Op: effect.Remove, NoFollow: true, Tree: true, Ignored: true})
}

func excludes(pathspec string) bool {
	return strings.HasPrefix(pathspec, ":!") || strings.HasPrefix(pathspec, ":^") || strings.HasPrefix(pathspec, ":(exclude")
}

func (w *walker) recordPathspecs(pathspecs []string, write effect.Write) {
	for _, name := range pathspecs {
		for _, top := range [...]string{":/", ":(top)"} {
			if fromTop, ok := strings.CutPrefix(name, top); ok {
				name = w.workTree() + "/" + fromTop
			}
		}
		dir, pattern := path.Split(w.abs(name))
		switch {
		case strings.HasPrefix(name, ":"):
		case !strings.ContainsAny(pattern, "*?["):
			w.record(name, write)
		case write.Op == effect.Remove: // git matches a pattern itself, dot files too
			entries, _ := w.readDir(dir)
			for _, e := range entries {
				if ok, _ := path.Match(pattern, e.Name()); ok && e.Name() != ".git" {
					w.record(dir+e.Name(), write)
				}
			}
		}
	}
}

// workTree is the top of the repository that holds the current directory. A
// folder that is not there yet may become a repository of its own.
func (w *walker) workTree() string {
	for dir := w.get("PWD"); known(dir) && dir != "/" && w.spend(len(dir)); dir = path.Dir(dir) {
		if w.exists(dir+"/.git") || w.folder(dir+"/.git") == made || !w.exists(dir) && w.folder(dir) != made {
			return dir
		}
	}
	return unknown
}
