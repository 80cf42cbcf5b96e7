package sandbox

import (
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"mvdan.cc/sh/v3/shell"

	"github.com/sitedesk/sitedesk-account/internal/guard"
	"github.com/sitedesk/sitedesk-account/internal/layout"
)

// grantClaudeFiles opens what Claude Code's own scripts write. It looks only at
// a script's start and end, which Claude Code writes and the agent does not.
func (r *Rules) grantClaudeFiles(args []string) {
	if len(args) < 2 {
		return
	}
	script := strings.TrimSpace(args[len(args)-1])
	if strings.HasPrefix(script, `\builtin echo '--- claude-code-snapshot-started ---'`) ||
		strings.HasPrefix(script, "SNAPSHOT_FILE=") {
		if dir, err := HarnessDir(Claude); err == nil {
			r.Grants = append(r.Grants, Grant{Path: r.disk.Real(dir + "/shell-snapshots"), Access: Write})
		}
		if r.ShellHome() != "" {
			// Other sessions run the snapshots, so no start-up file that the agent has written may run now.
			r.setVariable("HOME", r.own.dir+"/"+layout.HomesDir)
		}
		return
	}
	// Each command ends by noting its working directory in a new temporary file.
	// That is refused in a folder which is granted around the root, so it is made here.
	const note = "&& pwd -P >| "
	at := strings.LastIndex(script, note)
	if at < 0 {
		return
	}
	words, err := shell.Fields(script[at+len(note):], func(string) string { return "" })
	if err != nil || len(words) != 1 || !path.IsAbs(words[0]) {
		return
	}
	dir, name := r.disk.Real(path.Dir(words[0])), path.Base(words[0])
	if ours, _ := path.Match("claude-*-cwd", name); !ours || r.writable(dir) || dir != r.disk.Real(temporaryDir()) {
		return
	}
	if f, err := os.OpenFile(dir+"/"+name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600); err == nil && f.Close() == nil {
		r.Grants = append(r.Grants, Grant{Path: dir + "/" + name, Access: WriteInPlace})
	}
}

// claudeFault also knows that Claude Code chooses its shell once for each
// process, while a hook sees the settings as they are now.
func (s Scope) claudeFault() string {
	file := os.Getenv("CLAUDE_CODE_SHELL")
	fault := s.shellFault(Claude, file)
	pid, _ := strconv.Atoi(os.Getenv("CLAUDE_PID"))
	started, id, ok := processStart(pid)
	if !ok {
		return fault
	}
	note := temporaryDir() + "/sitedesk-unconfined-" + strconv.Itoa(os.Geteuid()) + "-" + id
	if fault != "" {
		if f, err := os.OpenFile(note, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600); err == nil {
			_ = f.Close()
		}
		return fault
	}
	info, err := os.Stat(file)
	if exists(note) || err == nil && info.ModTime().After(started) && info.ModTime().Before(time.Now()) {
		return "Claude Code was started before the sandbox's shell was in place, and keeps the shell that it has until it is started again"
	}
	return ""
}

// isClaudeNote reports a path in Claude Code's folder that nothing runs, though
// every agent of this user may load it.
func isClaudeNote(name string) bool {
	dir, err := HarnessDir(Claude)
	rel, ok := guard.Below(name, dir)
	if !ok {
		rel, ok = guard.Below(name, new(guard.Disk).Real(dir))
	}
	first, _, _ := strings.Cut(rel, "/")
	return err == nil && ok && slices.Contains([]string{"agent-memory", "CLAUDE.md", "plans", "projects", "rules"}, first)
}
