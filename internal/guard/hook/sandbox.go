package hook

import (
	"cmp"
	"os"
	"path"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/jsonedit"
	"github.com/sitedesk/sitedesk-account/internal/guard/sandbox"
	"github.com/sitedesk/sitedesk-account/internal/trail"
)

// askSandbox is the part of a response that applies only with the sandbox on.
// Before a command it checks that the harness will confine it, and after one it
// explains what was denied. It keeps read tools to what a command could read, and
// all tools from what runs outside the sandbox.
func (h Hook) askSandbox(r *response, writesFiles bool) error {
	e := r.envelope
	kind, _ := kindOf(h.Harness, e.tool)
	read, isRead := readToolOf(h.Harness, e.tool)
	command := jsonedit.Member(e.input, "command")
	isCommand := (kind == shellTool || kind == backgroundTool) && command.Exists()
	if !isRead && !isCommand && !writesFiles {
		return nil
	}
	account := h.Account
	if _, err := os.Stat(account); err != nil {
		account = "" // it has been renamed, or none is named
	}
	scope, err := sandbox.Find(account, cmp.Or(r.place.Session, e.cwd))
	if err != nil || !scope.On(h.Harness) {
		return nil // the guard reports what keeps it from finding the account
	}
	dir := cmp.Or(e.cwd, scope.Account, scope.Home)
	r.place.Outside = sandbox.WriteCheck()
	switch {
	case isRead && !h.After:
		return read.check(h.Harness, r, scope, dir)
	case !isCommand:
	case h.After:
		workdir := jsonedit.Member(e.input, "workdir").Str
		if h.Harness == OpenCode {
			dir = from(dir, workdir)
		}
		denials := scope.Explain(sandbox.Ran{Harness: h.Harness, Command: command.Str, Output: e.output(), Dir: dir})
		r.report(trail.Denied, denials.Message(), denials...)
	default:
		session := sandbox.Session{
			Harness:    h.Harness,
			Shell:      jsonedit.Member(e.root, "shell").Str,
			Transcript: jsonedit.Member(e.root, "transcript_path").Str,
		}
		if d := scope.CheckCommand(session); d.Blocked() {
			r.block(d)
		}
	}
	return nil
}

// output is what a command printed, wherever the harness puts it.
func (e envelope) output() string {
	response := jsonedit.Member(e.root, "tool_response")
	return strings.Join([]string{
		response.Str,
		jsonedit.Member(response, "stdout").Str,
		jsonedit.Member(response, "stderr").Str,
		jsonedit.Member(e.root, "error").Str,
	}, "\n")
}

// readTool says under which keys a tool that reads has its path and its glob.
type readTool struct {
	pathKey, globKey string
	searches         bool // it takes in all that is below the path
}

func readToolOf(h, tool string) (readTool, bool) {
	switch h + " " + tool {
	case "claude Read":
		return readTool{pathKey: "file_path"}, true
	case "opencode read":
		return readTool{pathKey: "filePath"}, true
	case "pi read", "pi ls":
		return readTool{pathKey: "path"}, true
	case "claude Grep", "opencode grep", "opencode list", "pi grep":
		return readTool{pathKey: "path", searches: true}, true
	case "claude Glob", "opencode glob", "pi find":
		return readTool{"path", "pattern", true}, true
	}
	return readTool{}, false
}

func (t readTool) check(h string, r *response, scope sandbox.Scope, dir string) error {
	name, err := resolve(h, jsonedit.Member(r.envelope.input, t.pathKey).Str, r.place.Home)
	if err != nil {
		return err
	}
	name = from(dir, name)
	glob := jsonedit.Member(r.envelope.input, t.globKey).Str
	if t.globKey != "" {
		// The folders before the first wildcard can lead elsewhere.
		fixed, _ := path.Split(glob[:strings.IndexAny(glob+"*", "*?[{")])
		name = from(name, fixed)
	}
	d, err := scope.CheckRead(name, t.searches)
	if d.Blocked() {
		r.block(d)
	}
	return err
}

// from makes a path absolute without cleaning it, since ".." may follow a link.
func from(dir, name string) string {
	if path.IsAbs(name) {
		return name
	}
	return dir + "/" + name
}
