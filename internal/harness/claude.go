package harness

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
	"github.com/sitedesk/sitedesk-account/internal/memo"
)

const (
	disableHooks   = "disableAllHooks"
	shellPrefix    = "CLAUDE_CODE_SHELL_PREFIX"
	maxClaudeBytes = 2 << 20
)

// misfits holds the verdicts on the latest files, since each of an account's is asked about several times.
var misfits = memo.New[string, *misfit](256 << 10)

// claudeDrops finds what makes Claude Code ignore a whole settings file.
func claudeDrops(f hooksFile) *text.Error {
	const because = "Claude Code ignores this file, hooks included, because "
	root := f.doc.Root()
	if !root.Exists() {
		return nil
	}
	switch raw := f.doc.Raw(); {
	case strings.HasPrefix(raw, "\xfe\xff"):
		return f.fault(root, because+"it is big-endian UTF-16", "save it as UTF-8")
	case len(raw) > maxClaudeBytes:
		return f.fault(root, because+"it is over 2 MiB", "shorten it")
	}
	if m := misfits.Get(f.doc.Text, len(f.doc.Text), func() *misfit { return claudeSettings()(root) }); m != nil {
		return f.fault(m.at, because+m.String(), "correct it")
	}
	return nil
}

// claudeLayer is a settings file as far as Claude Code heeds it: not at all, if it drops it.
func claudeLayer(name, raw string) hooksFile {
	if f := jsonFile(name, raw); claudeDrops(f) == nil {
		return f
	}
	return hooksFile{}
}

// jsonFile is a file without its entries. One that does not parse is empty.
func jsonFile(name, raw string) hooksFile {
	if raw == "" {
		return hooksFile{}
	}
	doc, _ := jsonedit.ParseObject(raw)
	return hooksFile{name: name, doc: doc}
}

// readOrEmpty is for a file that switches nothing if it cannot be read.
func readOrEmpty(name string) string {
	raw, _ := readOptional(name)
	return raw
}

// setting is a value in a file, or with an empty file name in the environment.
type setting struct {
	file  hooksFile
	value jsonedit.Value
}

// lookUp returns the setting of the first file that has one at a path of keys.
func lookUp(files []hooksFile, path ...string) setting {
	for _, f := range files {
		v := f.doc.Root()
		for _, key := range path {
			v = jsonedit.Member(v, key)
		}
		if jsonedit.Given(v) {
			return setting{f, v}
		}
	}
	return setting{}
}

func (s setting) fault(cause string) *text.Error {
	if s.file.name == "" {
		return &text.Error{Cause: cause, Cure: "unset it"}
	}
	return s.file.fault(s.value, cause, "remove it")
}

// claudeVariable is a variable as the "env" of these files, or else the environment, gives it.
func claudeVariable(name string, files []hooksFile) (string, setting) {
	if s := lookUp(files, "env", name); s.value.Exists() {
		return s.value.String(), s
	}
	return os.Getenv(name), setting{}
}

// isYes reads a variable as Claude Code and OpenCode do.
func isYes(value string) bool {
	return slices.Contains([]string{"1", "true", "yes", "on"}, strings.ToLower(strings.TrimSpace(value)))
}

// claudeMachine is Claude Code's set-up outside any project. Lists of files
// start with the one that wins.
type claudeMachine struct {
	managed  []hooksFile // an administrator's
	user     []hooksFile // settings.json, then .claude.json
	off      *text.Error // whatever a project says
	offAlone *text.Error // where a project says nothing
}

func readClaudeMachine() *claudeMachine {
	dir := "/etc/claude-code"
	if runtime.GOOS == "darwin" {
		dir = "/Library/Application Support/ClaudeCode"
	}
	dropIns, _ := filepath.Glob(dir + "/managed-settings.d/[^.]*.json") // the pattern is well formed
	slices.Reverse(dropIns)
	m := new(claudeMachine)
	for _, name := range append(dropIns, dir+"/managed-settings.json") {
		m.managed = append(m.managed, jsonFile(name, readOrEmpty(name))) // a wrong value there costs only itself
	}
	name, raw, _ := Claude.readUserFile()
	state := filepath.Join(cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), os.Getenv("HOME")), ".claude.json")
	m.user = []hooksFile{claudeLayer(name, raw), jsonFile(state, readOrEmpty(state))}
	m.off = cmp.Or(m.policy(), m.mode())
	m.offAlone = m.switchedOff(nil, hooksFile{})
	return m
}

// policy finds a managed setting that lets only other hooks run. A value of the wrong type counts as true.
func (m *claudeMachine) policy() *text.Error {
	for _, key := range [...]string{"allowManagedHooksOnly", "strictPluginOnlyCustomization"} {
		s := lookUp(m.managed, key)
		on := s.value.Exists() && s.value.String() != "false"
		if key != "allowManagedHooksOnly" && s.value.IsArray() {
			on = slices.ContainsFunc(s.value.Array(), func(v jsonedit.Value) bool { return v.Str == "hooks" })
		}
		if on {
			return s.fault(key + " keeps the hooks of users and projects from running")
		}
	}
	return nil
}

// mode finds a variable that starts Claude Code without hooks. A project cannot set these.
func (m *claudeMachine) mode() *text.Error {
	if isYes(os.Getenv("CLAUDE_CODE_RESTRICTED")) {
		return setting{}.fault("CLAUDE_CODE_RESTRICTED is set, so Claude Code reads no settings of users and projects")
	}
	for _, name := range [...]string{"CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE"} {
		if value, s := claudeVariable(name, slices.Concat(m.managed, m.user)); isYes(value) {
			return s.fault(name + " is set, so Claude Code runs no hooks")
		}
	}
	return nil
}

// stops finds what keeps every hook from running in a project, given its
// settings.local.json and its settings.json.
func (m *claudeMachine) stops(local, project hooksFile) *text.Error {
	if local.doc.Text == "" && project.doc.Text == "" {
		return m.offAlone
	}
	return m.switchedOff([]hooksFile{local}, project)
}

// switchedOff is stops with any number of files that win over the project's.
func (m *claudeMachine) switchedOff(above []hooksFile, project hooksFile) *text.Error {
	if m.off != nil {
		return m.off
	}
	files := slices.Concat(m.managed, above, []hooksFile{project}, m.user)
	for i, f := range files[:len(files)-1] { // .claude.json has no say here
		s := lookUp([]hooksFile{f}, disableHooks)
		if s.value.Raw == "true" {
			return s.fault(disableHooks + " switches the guard off")
		}
		if s.value.Raw == "false" && i != len(m.managed)+len(above) { // a project cannot overrule its user
			break
		}
	}
	// A hook that cannot start counts as consent. The prefix ends where its first option begins.
	prefix, s := claudeVariable(shellPrefix, files)
	if i := strings.LastIndex(prefix, " -"); i > 0 {
		prefix = prefix[:i]
	}
	if prefix != "" {
		if _, err := exec.LookPath(prefix); err != nil {
			return s.fault(shellPrefix + " names " + text.Printable(prefix) + ", which cannot be run, so no hook starts")
		}
	}
	return nil
}

// claudeStart finds what keeps hooks from running when Claude Code is started
// so. source is the settings that hold them: "user" or "project".
func (host *Host) claudeStart(start Start, source string) *text.Error {
	if flag := start.hasFlag("--bare", "--safe-mode", "--restricted"); flag != "" {
		return flagFault(flag, "starts Claude Code without these hooks")
	}
	if source == "user" && isYes(os.Getenv("CLAUDE_CODE_USE_COWORK_PLUGINS")) {
		return setting{}.fault("CLAUDE_CODE_USE_COWORK_PLUGINS is set, so Claude Code reads another settings file")
	}
	sources := []string{"user", "project", "local"}
	for _, list := range start.values("--setting-sources") {
		sources = strings.Split(strings.ReplaceAll(list, " ", ""), ",")
	}
	if !slices.Contains(sources, source) {
		return flagFault("--setting-sources", "leaves out the "+source+" settings, which hold the hooks")
	}
	read := func(source, name string) hooksFile {
		if start.Dir == "" || !slices.Contains(sources, source) {
			return hooksFile{}
		}
		return claudeLayer(name, readOrEmpty(name))
	}
	var above []hooksFile
	for _, value := range start.values("--settings") {
		above = []hooksFile{jsonFile("--settings", value)}
		if !strings.HasPrefix(strings.TrimSpace(value), "{") {
			above[0] = jsonFile(value, readOrEmpty(value))
		}
	}
	// The local settings of a repository hold in its subfolders too.
	above = append(
		above,
		read("local", filepath.Join(projectRoot(start.Dir), localSettingsFile)),
		read("local", filepath.Join(start.Dir, localSettingsFile)),
	)
	return host.claude().switchedOff(above, read("project", filepath.Join(start.Dir, settingsFile)))
}
