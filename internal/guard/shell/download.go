package shell

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/sitedesk/sitedesk-account/internal/guard/effect"
)

func (w *walker) curl(args []string, _ *syntax.Stmt) {
	o := parseOptions(args)
	w.recordOutputs(o.values("D", "dump-header", "c", "cookie-jar", "trace", "trace-ascii", "stderr"))
	w.recordOutputs(o.values("libcurl", "etag-save", "hsts", "alt-svc"))
	names := slices.DeleteFunc(o.values("o", "output"), func(name string) bool { return name == "-" })
	switch {
	case !o.has("O", "remote-name", "remote-name-all"):
	case o.has("J", "remote-header-name"):
		names = append(names, "./"+unknown)
	default:
		names = append(names, remoteNames(append(o.operands, o.values("url")...))...)
	}
	for _, name := range names {
		w.record(under(o.value("output-dir"), name), effect.Write{})
	}
}

func (w *walker) wget(args []string, _ *syntax.Stmt) {
	o := parseOptions(args)
	w.recordOutputs(o.values("O", "output-document", "o", "output-file", "a", "append-output", "save-cookies", "rejected-log"))
	dir := cmp.Or(o.value("P", "directory-prefix"), ".")
	switch {
	case o.has("O", "output-document", "spider"):
	case o.has("r", "recursive", "m", "mirror", "p", "page-requisites", "x", "force-directories", "i"):
		w.record(dir+"/"+unknown, effect.Write{})
	default:
		for _, name := range remoteNames(o.operands) {
			// Unless told to update a file that exists, wget numbers the new one.
			name = dir + "/" + name
			if w.exists(name) && !o.has("N", "timestamping", "c", "continue") {
				name += ".1"
			}
			w.record(name, effect.Write{})
		}
	}
}

// remoteNames gives the last segment of each URL's path. A word without a host
// is the value of an option that is not known here, and may be a password.
func remoteNames(urls []string) (names []string) {
	for _, url := range urls {
		if end := strings.IndexAny(url, "?#"); end >= 0 {
			url = url[:end]
		}
		_, rest, hasScheme := strings.Cut(url, "://")
		host, file, _ := strings.Cut(cmp.Or(rest, url), "/")
		if _, name := path.Split(file); name != "" && (hasScheme || strings.Contains(host, ".")) {
			names = append(names, "./"+name)
		} else {
			names = append(names, "./"+unknown)
		}
	}
	return names
}

// under puts a name below a folder, if one is given.
func under(dir, name string) string {
	if dir == "" {
		return name
	}
	return dir + "/" + name
}

// remoteCopy follows rsync and scp, as far as they write on this machine.
func (w *walker) remoteCopy(args []string, _ *syntax.Stmt) {
	o := parseOptions(args)
	w.recordOutputs(o.values("log-file", "write-batch", "only-write-batch"))
	if len(o.operands) < 2 || o.has("n", "dry-run", "list-only", "only-write-batch") {
		return
	}
	sources, dest := o.operands[:len(o.operands)-1], o.operands[len(o.operands)-1]
	_, toRemote := remotePath(dest)
	// Of rsync's filters only a plain --exclude is followed.
	filtered := o.has("include", "include-from", "exclude-from", "files-from",
		"f", "filter", "F", "C", "cvs-exclude", "ignore-existing")
	excluded := func(name string) bool {
		return slices.ContainsFunc(o.values("exclude"), func(pattern string) bool {
			matches, _ := path.Match(strings.Trim(strings.TrimSuffix(pattern, "/***"), "/"), name)
			return matches || !known(pattern) || strings.HasPrefix(strings.TrimPrefix(pattern, "/"), name+"/")
		})
	}
	recursive := o.has("a", "archive", "r", "recursive")
	deletes := slices.ContainsFunc(o.given, func(g option) bool { return g.name == "del" || strings.HasPrefix(g.name, "delete") })
	for _, source := range sources {
		name, fromRemote := remotePath(source)
		if o.has("remove-source-files") && !fromRemote {
			w.record(source, effect.Write{Op: effect.Remove, NoFollow: true, Tree: recursive && !filtered && !o.has("exclude")})
		}
		write := effect.Write{Op: effect.Place, NoFollow: true}
		switch {
		case toRemote:
		case o.has("R", "relative"):
			w.record(dest+"/"+name[strings.Index(name, "/./")+1:], write)
		case spelledAsDir(name) && filtered:
			w.record(dest+"/"+unknown, write)
		case spelledAsDir(name):
			w.merge(source, dest, write, excluded)
			if deletes {
				w.merge(dest, dest, effect.Write{Op: effect.Remove, NoFollow: true, Tree: true}, excluded)
			}
		case len(sources) > 1 || w.namesDir(dest, true) || !fromRemote && w.isDir(source, false):
			w.record(dest+"/"+path.Base(name), write)
		default:
			w.record(dest, write)
		}
	}
}

// remotePath takes the host off "host:path".
func remotePath(name string) (string, bool) {
	if host, rest, ok := strings.Cut(name, ":"); ok && !strings.Contains(host, "/") {
		return rest, true
	}
	return name, false
}
