package sandbox

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/sitedesk/sitedesk-account/internal/fileio"
	"github.com/sitedesk/sitedesk-account/internal/guard"
	"github.com/sitedesk/sitedesk-account/internal/guard/effect"
)

// Reasons that only the sandbox gives.
const (
	Unconfined guard.Reason = "unconfined" // the command would run outside the sandbox
	ReadOnly   guard.Reason = "read-only"  // no rule of the guard closes the path, and no grant opens it
)

// Session is what a hook knows of the harness that calls it.
type Session struct {
	Harness    string
	Shell      string // the setting in force, under OpenCode and pi
	Transcript string // under Codex
}

// CheckCommand blocks a command that the harness would not confine. The sandbox must be On.
func (s Scope) CheckCommand(session Session) guard.Decision {
	var fault string
	switch session.Harness {
	case Codex:
		fault = s.codexFault(session.Transcript)
	case Claude:
		fault = s.claudeFault()
	default:
		fault = s.shellFault(session.Harness, session.Shell)
	}
	if fault == "" {
		return guard.Decision{}
	}
	return guard.Decision{
		Path: "-", Reason: Unconfined, Rule: "the sandbox is on, and this command would run outside it: " + fault,
		Cure: "No command can run until the operator has put that right; \"" + guard.Program + " hooks status\" says how.",
	}
}

// shellFault says why the shell at this path would not confine the scope, or "".
func (s Scope) shellFault(harness, file string) string {
	dir, _ := HarnessDir(harness) // without one, no file is the user's
	switch {
	case file == "":
		return harness + " is not set up with the sandbox's shell"
	case path.Base(file) != ShellName:
		return "a setting has replaced the sandbox's shell with " + file
	}
	script, err := fileio.ReadFile(file)
	shell, intact := ParseShell(script)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "the shell " + file + " is missing"
	case !intact:
		return "the shell " + file + " was changed"
	case unix.Access(file, unix.X_OK) != nil:
		return "the shell " + file + " is not executable"
	case shell.Account != "" && (!sameFile(shell.Account, s.Account) || !sameFile(file, s.Account+"/"+ShellFile)):
		return "the shell " + file + " is another account's"
	case shell.Account == "" && (shell.Harness != harness || !sameFile(file, dir+"/"+ShellName)):
		return "the shell " + file + " is not the one for " + harness
	}
	return ""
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

// WriteCheck returns a rule for guard.Place.Outside that blocks changes to what runs
// outside the sandbox. The kernel stops neither a file tool nor a change of mode,
// and either could leave the next start without hooks. The sandbox must be On.
func WriteCheck() func(string, effect.Write) guard.Decision {
	closed := sync.OnceValue(func() []closedPath {
		r := new(Rules)
		program, _ := os.Executable() // without a name it is not closed
		r.findClosed([]string{program})
		return r.closed
	})
	return func(name string, w effect.Write) guard.Decision {
		for _, c := range closed() {
			if within(name, c.path) && !isClaudeNote(name) || w.Tree && within(c.path, name) && exists(c.path) {
				return guard.Decision{
					Path: name, Reason: ReadOnly, Rule: "the sandbox is on, and no agent may change " + c.path + ": " + c.why,
					Cure: "Leave it as it is, and ask the operator if it has to change.",
				}
			}
		}
		return guard.Decision{}
	}
}

// isClaudeNote reports a path in Claude Code's folder that nothing runs. It writes its plans and memory there.
func isClaudeNote(name string) bool {
	dir, err := HarnessDir(Claude)
	rel, ok := below(name, dir)
	if !ok {
		rel, ok = below(name, new(guard.Disk).Real(dir))
	}
	first, _, _ := strings.Cut(rel, "/")
	return err == nil && ok && slices.Contains([]string{"agent-memory", "CLAUDE.md", "plans", "projects", "rules"}, first)
}

// CheckRead keeps a client's read and search tools out of its siblings, whose
// files its commands cannot read either. The sandbox must be On.
func (s Scope) CheckRead(name string, search bool) (guard.Decision, error) {
	if s.Account == "" {
		return guard.Decision{}, nil
	}
	r := &Rules{Scope: s}
	r.findRoots()
	written := r.disk.Real(path.Dir(path.Clean(name)))
	resolved, before := r.disk.Follow(name)
	for _, name := range slices.Concat([]string{resolved, r.disk.Real(path.Clean(name)), path.Join(written, path.Base(name))}, before) {
		d := r.decideRead(path.Clean(name), search)
		if !d.Blocked() {
			continue
		}
		if client, err := guard.IsClient(s.Account); !client || err != nil {
			return guard.Decision{}, err
		}
		return d, nil
	}
	return guard.Decision{}, nil
}

// decideRead decides as for a client.
func (r *Rules) decideRead(name string, search bool) guard.Decision {
	d := guard.Decision{Path: r.shown(name), Reason: guard.OtherAccount, Cure: "Work inside your own account, " + r.Account + "."}
	if dir, _ := r.siblingHolding(name); dir != "" {
		d.Rule = path.Base(dir) + " is another account, and a client account reads only its own"
		return d
	}
	if search && slices.ContainsFunc(r.roots, func(root string) bool { return within(root, name) }) {
		d.Rule = "the search would take in other accounts, and a client account reads only its own"
		return d
	}
	return guard.Decision{}
}

// shown spells a real path as the guard does.
func (r *Rules) shown(name string) string {
	for _, dir := range [...]string{r.own.dir, r.home} {
		if rel, ok := below(name, dir); ok {
			return path.Clean(rel)
		}
	}
	for _, root := range r.roots {
		if rel, ok := below(name, root); ok && root != "/" {
			return path.Join("..", rel)
		}
	}
	return name
}
