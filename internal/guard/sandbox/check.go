package sandbox

import (
	"errors"
	"io/fs"
	"path"

	"golang.org/x/sys/unix"

	"github.com/sitedesk/sitedesk-account/internal/fileio"
	"github.com/sitedesk/sitedesk-account/internal/guard"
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
	case shell.Account != "" && (!fileio.SameFile(shell.Account, s.Account) || !fileio.SameFile(file, s.Account+"/"+ShellFile)):
		return "the shell " + file + " is another account's"
	case shell.Account == "" && (shell.Harness != harness || !fileio.SameFile(file, dir+"/"+ShellName)):
		return "the shell " + file + " is not the one for " + harness
	}
	return ""
}
