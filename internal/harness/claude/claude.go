// Package claude knows Claude Code: where its hooks are, what keeps it from running them,
// and how a start hands it an account.
package claude

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/jsonedit"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/guard/hook"
	"github.com/sitedesk/sitedesk-account/internal/harness/cmdline"
	"github.com/sitedesk/sitedesk-account/internal/harness/handover"
	"github.com/sitedesk/sitedesk-account/internal/harness/hookfile"
	"github.com/sitedesk/sitedesk-account/internal/harness/shape"
	"github.com/sitedesk/sitedesk-account/internal/memo"
)

// An account's own hooks are those of Claude Code. The paths are from the account.
const (
	SettingsFile      = ".claude/settings.json"
	LocalSettingsFile = ".claude/settings.local.json"
)

// UserFile holds the user's own hooks. The path is from the harness's folder in the home.
const UserFile = "settings.json"

// Dialect is the form of its hooks.
var Dialect = hookfile.Dialect{FileTools: "Write|Edit|MultiEdit|NotebookEdit", HasFailureEvent: true, HasOnFailure: true}

// What can keep it from running hooks.
const (
	disableHooks     = "disableAllHooks"
	ShellPrefix      = "CLAUDE_CODE_SHELL_PREFIX"
	maxSettingsBytes = 2 << 20
)

// misfits holds the verdicts on the latest files, since each of an account's is asked about several times.
var misfits = memo.New[string, *shape.Misfit](256 << 10)

// Drops finds what makes Claude Code ignore a whole settings file.
func Drops(f hookfile.File) *text.Error {
	const because = "Claude Code ignores this file, hooks included, because "
	root := f.Doc.Root()
	if !root.Exists() {
		return nil
	}
	switch raw := f.Doc.Raw(); {
	case strings.HasPrefix(raw, "\xfe\xff"):
		return f.Fault(root, because+"it is big-endian UTF-16", "save it as UTF-8")
	case len(raw) > maxSettingsBytes:
		return f.Fault(root, because+"it is over 2 MiB", "shorten it")
	}
	if m := misfits.Get(f.Doc.Text, len(f.Doc.Text), func() *shape.Misfit { return settings()(root) }); m != nil {
		return f.Fault(m.At, because+m.String(), "correct it")
	}
	return nil
}

// Layer is a settings file as far as Claude Code heeds it: not at all, if it drops it.
func Layer(name, raw string) hookfile.File {
	if f := hookfile.ParseSettings(name, raw); Drops(f) == nil {
		return f
	}
	return hookfile.File{}
}

// Variable is a variable as the "env" of these files, or else the environment, gives it.
func Variable(name string, files []hookfile.File) (string, hookfile.Setting) {
	if s := hookfile.LookUp(files, "env", name); s.Value.Exists() {
		return s.Value.String(), s
	}
	return os.Getenv(name), hookfile.Setting{}
}

// Machine is Claude Code's set-up outside any project. Lists of files
// start with the one that wins.
type Machine struct {
	Managed  []hookfile.File // an administrator's
	User     []hookfile.File // settings.json, then .claude.json
	off      *text.Error     // whatever a project says
	offAlone *text.Error     // where a project says nothing
}

// ReadMachine reads the settings of this machine and of the user who runs this.
func ReadMachine() *Machine {
	dir := "/etc/claude-code"
	if runtime.GOOS == "darwin" {
		dir = "/Library/Application Support/ClaudeCode"
	}
	dropIns, _ := filepath.Glob(dir + "/managed-settings.d/[^.]*.json") // the pattern is well formed
	slices.Reverse(dropIns)
	m := new(Machine)
	for _, name := range append(dropIns, dir+"/managed-settings.json") {
		m.Managed = append(m.Managed, hookfile.ParseSettings(name, hookfile.ReadOrEmpty(name))) // a wrong value there costs only itself
	}
	name := filepath.Join(handover.HomeOf(hook.Claude), UserFile)
	state := filepath.Join(cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), os.Getenv("HOME")), ".claude.json")
	m.User = []hookfile.File{Layer(name, hookfile.ReadOrEmpty(name)), hookfile.ParseSettings(state, hookfile.ReadOrEmpty(state))}
	m.off = cmp.Or(m.policy(), m.mode())
	m.offAlone = m.switchedOff(nil, hookfile.File{})
	return m
}

// policy finds a managed setting that lets only other hooks run. A value of the wrong type counts as true.
func (m *Machine) policy() *text.Error {
	for _, key := range [...]string{"allowManagedHooksOnly", "strictPluginOnlyCustomization"} {
		s := hookfile.LookUp(m.Managed, key)
		on := s.Value.Exists() && s.Value.String() != "false"
		if key != "allowManagedHooksOnly" && s.Value.IsArray() {
			on = slices.ContainsFunc(s.Value.Array(), func(v jsonedit.Value) bool { return v.Str == "hooks" })
		}
		if on {
			return s.Fault(key + " keeps the hooks of users and projects from running")
		}
	}
	return nil
}

// mode finds a variable that starts Claude Code without hooks. A project cannot set these.
func (m *Machine) mode() *text.Error {
	if hookfile.IsYes(os.Getenv("CLAUDE_CODE_RESTRICTED")) {
		return hookfile.Setting{}.Fault("CLAUDE_CODE_RESTRICTED is set, so Claude Code reads no settings of users and projects")
	}
	for _, name := range [...]string{"CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE"} {
		if value, s := Variable(name, slices.Concat(m.Managed, m.User)); hookfile.IsYes(value) {
			return s.Fault(name + " is set, so Claude Code runs no hooks")
		}
	}
	return nil
}

// Stops finds what keeps every hook from running in a project, given its
// settings.local.json and its settings.json.
func (m *Machine) Stops(local, project hookfile.File) *text.Error {
	if local.Doc.Text == "" && project.Doc.Text == "" {
		return m.offAlone
	}
	return m.switchedOff([]hookfile.File{local}, project)
}

// switchedOff is stops with any number of files that win over the project's.
func (m *Machine) switchedOff(above []hookfile.File, project hookfile.File) *text.Error {
	if m.off != nil {
		return m.off
	}
	files := slices.Concat(m.Managed, above, []hookfile.File{project}, m.User)
	for i, f := range files[:len(files)-1] { // .claude.json has no say here
		s := hookfile.LookUp([]hookfile.File{f}, disableHooks)
		if s.Value.Raw == "true" {
			return s.Fault(disableHooks + " switches the guard off")
		}
		if s.Value.Raw == "false" && i != len(m.Managed)+len(above) { // a project cannot overrule its user
			break
		}
	}
	// A hook that cannot start counts as consent. The prefix ends where its first option begins.
	prefix, s := Variable(ShellPrefix, files)
	if i := strings.LastIndex(prefix, " -"); i > 0 {
		prefix = prefix[:i]
	}
	if prefix != "" {
		if _, err := exec.LookPath(prefix); err != nil {
			return s.Fault(ShellPrefix + " names " + text.Printable(prefix) + ", which cannot be run, so no hook starts")
		}
	}
	return nil
}

// StopsStart finds what keeps hooks from running when Claude Code is started
// so. source is the settings that hold them: "user" or "project".
func (m *Machine) StopsStart(start cmdline.Start, source string) *text.Error {
	if flag := start.HasFlag("--bare", "--safe-mode", "--restricted"); flag != "" {
		return cmdline.FlagFault(flag, "starts Claude Code without these hooks")
	}
	if source == "user" && hookfile.IsYes(os.Getenv("CLAUDE_CODE_USE_COWORK_PLUGINS")) {
		return hookfile.Setting{}.Fault("CLAUDE_CODE_USE_COWORK_PLUGINS is set, so Claude Code reads another settings file")
	}
	sources := []string{"user", "project", "local"}
	for _, list := range start.Values("--setting-sources") {
		sources = strings.Split(strings.ReplaceAll(list, " ", ""), ",")
	}
	if !slices.Contains(sources, source) {
		return cmdline.FlagFault("--setting-sources", "leaves out the "+source+" settings, which hold the hooks")
	}
	read := func(source, name string) hookfile.File {
		if start.Dir == "" || !slices.Contains(sources, source) {
			return hookfile.File{}
		}
		return Layer(name, hookfile.ReadOrEmpty(name))
	}
	var above []hookfile.File
	for _, value := range start.Values("--settings") {
		above = []hookfile.File{hookfile.ParseSettings("--settings", value)}
		if !strings.HasPrefix(strings.TrimSpace(value), "{") {
			above[0] = hookfile.ParseSettings(value, hookfile.ReadOrEmpty(value))
		}
	}
	// The local settings of a repository hold in its subfolders too.
	for _, dir := range [...]string{cmdline.ProjectRoot(start.Dir), start.Dir} {
		above = append(above, read("local", filepath.Join(dir, LocalSettingsFile)))
	}
	return m.switchedOff(above, read("project", filepath.Join(start.Dir, SettingsFile)))
}
