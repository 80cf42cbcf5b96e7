package shell

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/sitedesk/sitedesk-account/internal/guard/effect"
)

// compress follows gzip and its like, which replace each file by another.
func (w *walker) compress(args []string, _ *syntax.Stmt) {
	o := parseOptions(args)
	if o.has("c", "stdout", "to-stdout", "l", "list", "t", "test") {
		return
	}
	for _, name := range o.operands {
		if !o.has("k", "keep") {
			w.record(name, effect.Write{Op: effect.Remove, NoFollow: true, Tree: o.has("r", "recursive")})
		}
		if o.program == "gunzip" || o.has("d", "decompress") {
			w.record(strings.TrimSuffix(name, path.Ext(name)), effect.Write{NoFollow: true})
		}
	}
}

func (w *walker) tar(args []string, _ *syntax.Stmt) {
	// In the older form, "tar czf FILE", the letters come first and their values follow.
	if len(args) > 1 && !strings.HasPrefix(args[1], "-") {
		spelled, values := []string{args[0]}, args[2:]
		for _, letter := range args[1] {
			spelled = append(spelled, "-"+string(letter))
			if strings.ContainsRune(syntaxOf("tar").short, letter) && len(values) > 0 {
				spelled, values = append(spelled, values[0]), values[1:]
			}
		}
		args = slices.Concat(spelled, values)
	}
	o := parseOptions(args)
	dir := cmp.Or(o.value("C", "directory"), ".")
	switch {
	case o.has("c", "create", "r", "append", "u", "update"):
		w.recordOutputs(o.values("f", "file"))
		if o.has("remove-files") {
			w.inDir(dir, func() { w.recordAll(o.operands, effect.Write{Op: effect.Remove, NoFollow: true, Tree: true}) })
		}
	case !o.has("x", "extract", "get") || o.has("O", "to-stdout", "to-command"):
	case o.has("strip-components", "transform", "xform", "one-top-level"):
		w.extract(dir, nil)
	default:
		w.extract(dir, o.operands)
	}
}

func (w *walker) unzip(args []string, _ *syntax.Stmt) {
	if end := slices.Index(args, "-x"); end > 0 { // what follows is left out
		args = slices.Concat(args[:end], fromOption(args[end+1:]))
	}
	o := parseOptions(args)
	dir := cmp.Or(o.value("d"), ".")
	switch {
	case o.has("l", "p", "c", "t", "v", "z", "Z"):
	case o.has("j"):
		w.extract(dir, nil)
	default:
		w.extract(dir, rest(o.operands))
	}
}

// fromOption drops the words before the first option.
func fromOption(args []string) []string {
	for len(args) > 0 && !strings.HasPrefix(args[0], "-") {
		args = args[1:]
	}
	return args
}

// extract notes the named members of an archive in dir, or else unknown ones.
func (w *walker) extract(dir string, members []string) {
	if len(members) == 0 {
		members = []string{unknown}
	}
	for _, name := range members {
		w.record(dir+"/"+name, effect.Write{Op: effect.Place, NoFollow: true})
	}
}
