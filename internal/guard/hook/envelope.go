package hook

import (
	"errors"
	"path"
	"strconv"
	"strings"
	"syscall"

	"github.com/sitedesk/sitedesk-account/internal/format/jsonedit"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/guard"
	"github.com/sitedesk/sitedesk-account/internal/guard/effect"
)

// call is a harness's tool call, reduced to what the guard asks about.
type call struct {
	id      string // the same before and after a command
	dir     string // where relative paths start; may be empty
	session string // where the agent works, when dir can be somewhere else
	files   []effect.Write
	command string // empty if it plainly writes nothing
	awaited bool   // the harness reports the command's end
}

func (c call) empty() bool { return len(c.files) == 0 && c.command == "" && !c.awaited }

type envelope struct {
	tool, id, session, cwd string
	input                  jsonedit.Value
}

func parseEnvelope(raw string) (envelope, error) {
	var e envelope
	doc, err := jsonedit.ParseObject(raw)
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
	for key, value := range jsonedit.Children(doc.Root()) {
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

func (e envelope) call(h string) call {
	c := call{id: e.session + "\x00" + e.id, dir: e.cwd}
	switch h {
	case Codex:
		// Its cwd is the command's workdir. The hook itself starts in the session's.
		c.session, _ = syscall.Getwd()
	case OpenCode:
		c.session = e.cwd
	}
	return c
}

// before reads the envelope that precedes a tool call. Paths come out as the
// harness would resolve them.
func (e envelope) before(h, home string) (call, error) {
	if e.tool == "" {
		return call{}, errors.New("the hook's input has no tool_name")
	}
	c := e.call(h)
	kind, key := kindOf(h, e.tool)
	// Monitor can watch a socket instead of running a command.
	if kind == harmless || kind == backgroundTool && !jsonedit.Member(e.input, key).Exists() {
		return c, nil
	}
	value, err := e.field(key)
	if err != nil {
		return c, err
	}
	switch kind {
	case fileTool:
		value, err = resolve(h, value, home)
		c.files = []effect.Write{{Path: value}}
	case patchTool:
		if c.files = effect.Patch(value); c.files == nil {
			err = errors.New("the patch names no file")
		}
	default:
		if c.awaited = kind == shellTool; !effect.Inert(value, guard.Program) {
			c.command = value
		}
		if dir := jsonedit.Member(e.input, "workdir").Str; h == OpenCode && dir != "" {
			if c.dir = path.Join(e.cwd, dir); path.IsAbs(dir) {
				c.dir = dir
			}
		}
	}
	return c, err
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
		if rest, ok := strings.CutPrefix(name, "file://"); ok {
			return urlPath(rest)
		}
	}
	if (h == Claude || h == Pi) && home != "" && (name == "~" || strings.HasPrefix(name, "~/")) {
		name = home + name[1:]
	}
	return name, nil
}

// urlPath decodes what follows "file://". Package net/url is initialised too
// late for a hook.
func urlPath(rest string) (string, error) {
	if end := strings.IndexAny(rest, "?#"); end >= 0 {
		rest = rest[:end]
	}
	parts := strings.Split(strings.ReplaceAll(strings.TrimPrefix(rest, "localhost"), `\`, "/"), "%")
	if !path.IsAbs(parts[0]) {
		return "", errors.New("the file URL has no path on this machine")
	}
	decoded := []byte(parts[0])
	for _, part := range parts[1:] {
		b, err := strconv.ParseUint(part[:min(2, len(part))], 16, 8)
		if err != nil || len(part) < 2 {
			return "", errors.New("the file URL has a % without two hex digits")
		}
		decoded = append(append(decoded, byte(b)), part[2:]...)
	}
	return string(decoded), nil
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
