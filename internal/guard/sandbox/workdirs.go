package sandbox

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// workingDirs lists the directories that a command works in, in order. It gives
// none if one of them cannot be known.
func workingDirs(command, start, home string) []string {
	file, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	if err != nil || !path.IsAbs(start) {
		return nil
	}
	dirs := []string{start}
	config := &expand.Config{Env: expand.ListEnviron("HOME=" + home), NoUnset: true}
	for node := range syntax.Preorder(file) {
		call, ok := node.(*syntax.CallExpr)
		if !ok || len(call.Args) == 0 {
			continue
		}
		at := slices.IndexFunc(call.Args, func(w *syntax.Word) bool { return w.Lit() == "-C" }) + 1
		switch call.Args[0].Lit() {
		case "cd", "pushd":
			at = len(call.Args) - 1
		case "git", "make", "tar", "env":
		default:
			at = 0
		}
		if at == 0 || at == len(call.Args) {
			continue
		}
		dir, err := expand.Literal(config, call.Args[at])
		if err != nil {
			return nil
		}
		// One that does not exist was not entered, or is where the harness already counts from.
		dir = locate(dir, dirs)
		if isDir(dir) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

// locate makes a path absolute: from the last directory in which it exists, or
// else from the last. It gives "" if the directory is not known.
func locate(name string, dirs []string) string {
	if path.IsAbs(name) {
		return name
	}
	for _, dir := range slices.Backward(dirs) {
		if exists(dir + "/" + name) {
			return dir + "/" + name
		}
	}
	if len(dirs) == 0 {
		return ""
	}
	return dirs[len(dirs)-1] + "/" + name
}
