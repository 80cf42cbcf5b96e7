package hook

import (
	"errors"
	"os"
	"path"
	"syscall"

	"github.com/sitedesk/sitedesk-account/internal/format/jsonedit"
	"github.com/sitedesk/sitedesk-account/internal/guard/effect"
)

// request is a harness's tool call, reduced to what the guard decides on.
type request struct {
	kind    toolKind
	files   []effect.Write
	reads   []effect.Read
	command string
	name    string // of the subagent or the skill
}

// callID is the same before and after a command.
func (e envelope) callID() string { return e.session + "\x00" + e.id }

// workDir is where the call's relative paths start. It may be empty.
func (e envelope) workDir(harness string) string {
	dir := e.argument("workdir")
	switch {
	case harness != OpenCode || e.tool != "bash" || dir == "":
		return e.cwd
	case path.IsAbs(dir):
		return dir
	}
	return path.Join(e.cwd, dir)
}

// sessionDir is where the agent works, under a harness whose workDir can be somewhere else.
func (e envelope) sessionDir(harness string) (dir string) {
	switch harness {
	case Claude:
		// Its cwd follows the shell, also out of the account.
		dir = os.Getenv("CLAUDE_PROJECT_DIR")
	case Codex:
		// Its cwd is the command's workdir. The hook itself starts in the session's.
		dir, _ = syscall.Getwd()
	case OpenCode:
		dir = e.cwd
	}
	return dir
}

// request reads the envelope that precedes a tool call.
func (e envelope) request(harness, home string) (r request, err error) {
	if e.tool == "" {
		return r, errors.New("the hook's input has no tool_name")
	}
	kind, key := kindOf(harness, e.tool)
	// Monitor can watch a socket instead of running a command.
	if kind == backgroundTool && !jsonedit.Member(e.input, key).Exists() {
		return r, nil
	}
	r.kind = kind
	switch kind {
	case fileTool:
		r.files, err = e.writes(harness, key, home)
	case patchTool:
		r.files, err = e.patched(key)
	case shellTool, backgroundTool:
		r.command, err = e.field(key)
	case readTool, searchTool, globTool:
		r.reads, err = e.reads(harness, home)
	case dispatchTool, skillTool:
		r.name = e.argument(key)
	}
	return r, err
}

func (e envelope) writes(harness, key, home string) (writes []effect.Write, err error) {
	given, err := e.field(key)
	if err != nil {
		return nil, err
	}
	names, err := spellings(harness, given, e.cwd, home)
	for _, name := range names {
		writes = append(writes, effect.Write{Path: name})
	}
	return writes, err
}

func (e envelope) patched(key string) ([]effect.Write, error) {
	patch, err := e.field(key)
	writes := effect.Patch(patch)
	if err == nil && writes == nil {
		err = errors.New("the patch names no file")
	}
	return writes, err
}

// reads takes a missing path for the working directory.
func (e envelope) reads(harness, home string) (reads []effect.Read, err error) {
	kind, key := kindOf(harness, e.tool)
	names, err := spellings(harness, e.argument(key), e.cwd, home)
	if err != nil {
		return nil, err
	}
	starts := []string{""}
	if kind == globTool {
		starts, err = spellings(harness, globStart(e.argument("pattern")), e.cwd, home)
	}
	for _, name := range names {
		for _, start := range starts {
			reads = append(reads, effect.Read{Path: from(name, start), Tree: kind != readTool})
			if path.IsAbs(start) && harness != Claude { // the others search the path, whatever the pattern says
				reads = append(reads, effect.Read{Path: name, Tree: true})
			}
		}
	}
	return reads, err
}
