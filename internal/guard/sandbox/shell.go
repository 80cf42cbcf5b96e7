package sandbox

import (
	"errors"
	"os"
	"os/exec"
	"path"
	"strconv"
	"strings"
	"syscall"

	"mvdan.cc/sh/v3/shell"

	"github.com/sitedesk/sitedesk-account/internal/layout"
)

// The sandbox's files. Those of a user are in HarnessDir.
const (
	ShellName      = "sitedesk-bash" // Claude Code takes only a path with "bash" in it
	ShellFile      = layout.ClaudeDir + "/" + ShellName
	SwitchFile     = layout.ClaudeDir + "/sitedesk-sandbox" // the sandbox is on in an account that has it
	UserSwitchName = "sitedesk-sandbox-home"                // it is on in every account and agent home
)

// Shell is the script that a harness runs in place of bash. If its program is
// gone the script fails, where a link would have the harness fall back.
type Shell struct {
	Program  string
	Account  string // for the script in an account
	Harness  string // for one in a user's settings, which finds the account itself
	Replaces string // the harness's earlier setting, as JSON
}

const (
	shellHeader   = "#!/bin/sh\n# Written by sitedesk-account. The agents' shell: it starts bash in the sandbox.\n"
	shellReplaces = "# Switching the sandbox off restores this setting: "
)

// String is the script.
func (s Shell) String() string {
	quote := func(s string) string { return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'" }
	script, whose := shellHeader, "--harness "+s.Harness
	if s.Replaces != "" {
		script += shellReplaces + s.Replaces + "\n"
	}
	if s.Account != "" {
		whose = "--account " + quote(s.Account)
	}
	return script + "exec " + quote(s.Program) + " sandbox shell " + whose + ` -- "$@"` + "\n"
}

// ParseShell reads a script, and reports whether it is just as String gives it.
func ParseShell(script string) (s Shell, intact bool) {
	rest := strings.TrimPrefix(script, shellHeader)
	if line, ok := strings.CutPrefix(rest, shellReplaces); ok {
		s.Replaces, rest, _ = strings.Cut(line, "\n")
	}
	words, err := shell.Fields(rest, func(string) string { return "" })
	if err != nil || len(words) < 6 {
		return s, false
	}
	s.Program = words[1]
	if words[4] == "--account" {
		s.Account = words[5]
	} else {
		s.Harness = words[5]
	}
	return s, s.String() == script
}

// startVariable is set by the OpenCode plugin, whose commands can start anywhere.
const startVariable = "SITEDESK_SESSION_DIR"

// startDir is where the harness that runs this shell was started.
func startDir(harness string) (string, error) {
	if dir := os.Getenv(startVariable); dir != "" && harness == OpenCode {
		return dir, nil
	}
	if harness == Pi { // it runs every command there
		return os.Getwd()
	}
	return os.Readlink("/proc/" + strconv.Itoa(os.Getppid()) + "/cwd")
}

// Run is what the script does: it runs bash with the arguments that a harness
// gave. Where the sandbox is off, this process becomes a plain bash.
func (s Shell) Run(args []string, serve Handler) (int, error) {
	var dir string
	var err error
	if s.Account == "" {
		if dir, err = startDir(s.Harness); err != nil {
			return 0, errors.New("cannot tell where " + s.Harness + " was started: " + err.Error())
		}
	}
	scope, err := Find(s.Account, dir)
	if err != nil {
		return 0, err
	}
	bash := "/bin/bash"
	if !exists(bash) {
		if bash, err = exec.LookPath("bash"); err != nil {
			return 0, err
		}
	}
	argv, env := append([]string{bash}, args...), []string(nil)
	if path.Base(os.Getenv("SHELL")) == ShellName {
		env = []string{"SHELL=" + bash}
	}
	if s.Account == "" && !scope.On(s.Harness) {
		return 0, &StartError{bash, syscall.Exec(bash, argv, environment(env, nil))}
	}
	r, err := Load(scope, s.Program)
	if err != nil {
		return 0, err
	}
	r.Env = append(r.Env, env...)
	if s.Account != "" || s.Harness == Claude {
		r.grantClaudeFiles(args)
	}
	return r.Run(argv, serve)
}
