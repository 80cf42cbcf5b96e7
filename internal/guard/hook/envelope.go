package hook

import (
	"errors"
	"io"
	"net/url"
	"os"
	"path"
	"strings"
	"syscall"

	"github.com/sitedesk/sitedesk-account/internal/format/jsonedit"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/guard/effect"
)

// Request is a harness's tool call, reduced to what the guard decides on.
type Request struct {
	id      string // the same before and after a command
	dir     string // where relative paths start; may be empty
	session string // where the agent works, when dir can be somewhere else
	files   []effect.Write
	command string
	awaited bool // the harness reports the command's end
}

func (r Request) empty() bool { return len(r.files) == 0 && r.command == "" && !r.awaited }

type envelope struct {
	tool, id, session, cwd string
	root, input            jsonedit.Value
}

func readEnvelope(r io.Reader) (e envelope, err error) {
	const limit = 64 << 20
	raw, err := io.ReadAll(io.LimitReader(r, limit+1))
	if err != nil {
		return e, text.InFile("the hook's input", err)
	}
	if len(raw) > limit {
		return e, errors.New("the hook's input is larger than the limit of 64 MiB")
	}
	doc, err := jsonedit.ParseObject(string(raw))
	if err != nil {
		var fault *text.Error
		if errors.As(err, &fault) {
			err = errors.New(fault.Cause) // the cure is for a person with an editor
		}
		return e, text.InFile("the hook's input", err)
	}
	if doc.Text == "" {
		return e, errors.New("the hook's input is empty")
	}
	e.root = doc.Root()
	for key, value := range jsonedit.Children(e.root) {
		switch key.Str {
		case "tool_name":
			e.tool = value.Str
		case "tool_use_id":
			e.id = value.Str
		case "session_id":
			e.session = value.Str
		case "cwd":
			e.cwd = value.Str
		case "tool_input":
			e.input = value
		}
	}
	return e, nil
}

// field returns a string that the tool cannot work without.
func (e envelope) field(name string) (string, error) {
	v := jsonedit.Member(e.input, name)
	if v.Str == "" && (name != "command" || v.Raw != `""`) {
		return "", errors.New("the " + e.tool + " call has no text in tool_input." + name)
	}
	return v.Str, nil
}

func (e envelope) request(h string) Request {
	r := Request{id: e.session + "\x00" + e.id, dir: e.cwd}
	switch h {
	case Claude:
		// Its cwd follows the shell, also out of the account.
		r.session = os.Getenv("CLAUDE_PROJECT_DIR")
	case Codex:
		// Its cwd is the command's workdir. The hook itself starts in the session's.
		r.session, _ = syscall.Getwd()
	case OpenCode:
		r.session = e.cwd
	}
	return r
}

// before reads the envelope that precedes a tool call. Paths come out as the
// harness would resolve them.
func (e envelope) before(h, home string) (Request, error) {
	if e.tool == "" {
		return Request{}, errors.New("the hook's input has no tool_name")
	}
	r := e.request(h)
	kind, key := kindOf(h, e.tool)
	// Monitor can watch a socket instead of running a command.
	if kind == harmless || kind == backgroundTool && !jsonedit.Member(e.input, key).Exists() {
		return r, nil
	}
	value, err := e.field(key)
	if err != nil {
		return r, err
	}
	switch kind {
	case fileTool:
		value, err = resolve(h, value, home)
		r.files = []effect.Write{{Path: value}}
	case patchTool:
		r.files = effect.Patch(value)
		if r.files == nil {
			err = errors.New("the patch names no file")
		}
	default:
		r.command, r.awaited = value, kind == shellTool
		if dir := jsonedit.Member(e.input, "workdir").Str; h == OpenCode && dir != "" {
			r.dir = path.Join(e.cwd, dir)
			if path.IsAbs(dir) {
				r.dir = dir
			}
		}
	}
	return r, err
}

type toolKind uint8

const (
	harmless toolKind = iota
	fileTool
	patchTool
	shellTool
	backgroundTool // starts a shell command and returns at once
)

// kindOf says what a tool does, and under which key its input has the subject.
func kindOf(h, tool string) (toolKind, string) {
	switch h + " " + tool {
	case "claude Write", "claude Edit", "claude MultiEdit":
		return fileTool, "file_path"
	case "claude NotebookEdit":
		return fileTool, "notebook_path"
	case "claude Monitor":
		return backgroundTool, "command"
	case "claude Bash", "codex Bash", "opencode bash", "pi bash":
		return shellTool, "command"
	case "codex apply_patch":
		return patchTool, "command"
	case "opencode write", "opencode edit", "opencode multiedit":
		return fileTool, "filePath"
	case "opencode apply_patch", "opencode patch":
		return patchTool, "patchText"
	case "pi write", "pi edit":
		return fileTool, "path"
	}
	return harmless, ""
}

// resolve applies a harness's own reading of a file tool's path.
func resolve(h, name, home string) (string, error) {
	if h == Pi {
		name = strings.TrimPrefix(plainSpaces(name), "@")
		if strings.HasPrefix(name, "file://") {
			return urlPath(name)
		}
	}
	if (h == Claude || h == Pi) && home != "" && (name == "~" || strings.HasPrefix(name, "~/")) {
		name = home + name[1:]
	}
	return name, nil
}

// urlPath is the file that a file URL names. Node reads a backslash there as a slash.
func urlPath(raw string) (string, error) {
	u, err := url.Parse(strings.ReplaceAll(raw, `\`, "/"))
	if err != nil || u.Host != "" && u.Host != "localhost" || u.Path == "" {
		return "", errors.New("the file URL names no path on this machine")
	}
	return u.Path, nil
}

// plainSpaces replaces the Unicode spaces that pi does.
func plainSpaces(s string) string {
	return strings.Map(func(r rune) rune {
		if r == 0xa0 || r >= 0x2000 && r <= 0x200a || r == 0x202f || r == 0x205f || r == 0x3000 {
			return ' '
		}
		return r
	}, s)
}
