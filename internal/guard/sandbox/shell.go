package sandbox

import (
	"errors"
	"net/url"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"mvdan.cc/sh/v3/shell"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/layout"
)

// The harnesses.
const (
	Claude   = "claude"
	Codex    = "codex"
	OpenCode = "opencode"
	Pi       = "pi"
)

// The sandbox's files. Those of a user are in HarnessDir.
const (
	ShellName      = "sitedesk-bash" // Claude Code takes only a path with "bash" in it
	ShellFile      = layout.ClaudeDir + "/" + ShellName
	SwitchFile     = layout.ClaudeDir + "/sitedesk-sandbox" // the sandbox is on in an account that has it
	UserSwitchName = "sitedesk-sandbox-home"                // it is on in every account and agent home
)

// UserHome is the home of the user who runs this.
func UserHome() (string, error) {
	if os.Getenv("HOME") == "" {
		return "", text.WithCode(text.CodeUsage, errors.New("HOME is not set; set it to the home of the user who runs the agents"))
	}
	return filepath.Abs(os.Getenv("HOME"))
}

// HarnessDir is where a harness keeps the settings of the user who runs this.
func HarnessDir(harness string) (string, error) {
	variable, underHome, sub := "CLAUDE_CONFIG_DIR", ".claude", ""
	switch harness {
	case Codex:
		variable, underHome = "CODEX_HOME", ".codex"
	case OpenCode:
		variable, underHome, sub = "XDG_CONFIG_HOME", ".config", "opencode"
	case Pi:
		variable, underHome = "PI_CODING_AGENT_DIR", ".pi/agent"
	}
	dir := os.Getenv(variable)
	if dir == "" {
		home, err := UserHome()
		if err != nil {
			return "", err
		}
		dir = filepath.Join(home, underHome)
	} else if resolved, err := filepath.EvalSymlinks(dir); err == nil && harness == Codex {
		dir = resolved // as Codex spells it in its trust records
	} else if harness == Pi {
		dir = PiPath(dir)
	}
	return filepath.Abs(filepath.Join(dir, sub))
}

// PiPath reads a path as pi does, which takes ~ and file URLs where no shell has expanded them.
func PiPath(name string) string {
	if name == "~" || strings.HasPrefix(name, "~/") {
		return os.Getenv("HOME") + name[1:]
	}
	if u, err := url.Parse(name); err == nil && strings.HasPrefix(name, "file://") {
		return u.Path
	}
	return name
}

// OnForUser reports whether the user's own settings switch the sandbox on under a harness.
func OnForUser(harness string) bool {
	dir, err := HarnessDir(harness)
	return err == nil && exists(dir+"/"+UserSwitchName)
}

// On reports whether a harness must confine the commands of this scope.
func (s Scope) On(harness string) bool {
	return s.Account != "" && switched(s.Account) || !s.Empty() && OnForUser(harness)
}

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
