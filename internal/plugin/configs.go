package plugin

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/jsonedit"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
)

// Hook is one handler of an event.
type Hook struct {
	Event   string   `json:"-"`
	Matcher string   `json:"-"`
	Type    string   `json:"type"`
	Command string   `json:"command"`
	Args    []string `json:"args"` // if given, Command is a program and not a line for the shell
	If      string   `json:"if"`   // a permission rule that narrows the matcher
	Timeout float64  `json:"timeout"`
	Async   bool     `json:"async"`
	Raw     string   `json:"-"`
}

// Server is an MCP server. It has a Command or a URL.
type Server struct {
	Name    string            `json:"-"`
	Type    string            `json:"type"`
	Command string            `json:"command"`
	Args    []string          `json:"args"`
	Env     map[string]string `json:"env"`
	Cwd     string            `json:"cwd"`
	URL     string            `json:"url"`
	Headers map[string]string `json:"headers"`
	Raw     string            `json:"-"`
}

// Program is anything else that Claude Code runs for a plugin, and no other harness does.
type Program struct {
	Kind    string // lsp-server, monitor, mcp-bundle or setting
	Name    string
	Command string
	Raw     string
}

// Permissions are those of a plugin's settings.json, by their key.
type Permissions struct {
	Lists map[string][]string // such as allow, ask and deny
	Modes map[string]string   // such as defaultMode
}

func (p *Parts) addHooks(in config, events jsonedit.Value) {
	const cure = `write it as {"hooks": {"EVENT": [{"hooks": [{"type": "command", "command": "..."}]}]}}`
	if !events.IsObject() {
		p.refuse(in, events, "the hooks are not an object", cure)
		return
	}
	for event, groups := range jsonedit.Children(events) {
		if event.Str == "description" || event.Str == "$schema" || event.Str == "modules" {
			continue
		}
		for _, group := range oneOrMany(groups) {
			handlers := jsonedit.Member(group, "hooks")
			if !groups.IsArray() || !handlers.IsArray() {
				p.refuse(in, group, fmt.Sprintf("this entry of %q has no list of hooks", event.Str), cure)
				continue
			}
			for _, handler := range jsonedit.Children(handlers) {
				hook := Hook{Event: event.Str, Matcher: jsonedit.Member(group, "matcher").Str, Raw: handler.Raw}
				if p.decode(in, handler, &hook) {
					p.Hooks = append(p.Hooks, hook)
					p.checkCommand(in, handler, hook.Command, hook.Args)
				}
			}
		}
	}
}

func (p *Parts) addServers(in config, servers jsonedit.Value) {
	const cure = `write it as {"mcpServers": {"NAME": {"command": "...", "args": ["..."]}}}`
	if !servers.IsObject() {
		p.refuse(in, servers, "the servers are not an object", cure)
		return
	}
	for name, definition := range jsonedit.Children(servers) {
		server := Server{Name: name.Str, Raw: definition.Raw}
		if name.Str == "$schema" || !p.decode(in, definition, &server) {
			continue
		}
		if server.Command == "" && server.URL == "" {
			p.refuse(in, definition, fmt.Sprintf("the server %q has neither a command nor a URL", name.Str), cure)
			continue
		}
		p.Servers = append(p.Servers, server)
		p.checkCommand(in, definition, server.Command, server.Args)
	}
}

func (p *Parts) decode(in config, object jsonedit.Value, into any) bool {
	err := json.Unmarshal([]byte(object.Raw), into)
	if err == nil {
		return true
	}
	cause := "this entry is not an object"
	if wrong, ok := err.(*json.UnmarshalTypeError); ok && wrong.Field != "" { //nolint:errorlint // It is not wrapped.
		cause = fmt.Sprintf("%q of this entry cannot be or hold a JSON %s", wrong.Field, wrong.Value)
	}
	p.refuse(in, object, cause, "correct it")
	return false
}

// checkCommand refuses a command that names a file of the plugin which is not there: the store is read-only,
// so nothing can make it later. The name may go on in a way that only a shell knows, so its start must match.
func (p *Parts) checkCommand(in config, at jsonedit.Value, command string, args []string) {
	line := strings.ReplaceAll(command+" "+strings.Join(args, " "), `"`, "")
	for _, rest := range strings.Split(line, "${"+RootVariable+"}/")[1:] {
		name := path.Clean(rest[:strings.IndexAny(rest+" ", " \t\n'`$*?[{;&|<>()\\:,=")])
		if _, outcome := p.resolve(name); outcome != found && len(p.withPrefix(name)) == 0 {
			p.refuse(in, at, fmt.Sprintf("it names %q, which the plugin lacks", name), "build the plugin first, or "+cureCopy)
		}
	}
}

func (p *Parts) addLanguageServers(_ config, servers jsonedit.Value) {
	for name, definition := range jsonedit.Children(servers) {
		p.addProgram("lsp-server", name.Str, definition)
	}
}

func (p *Parts) addProgram(kind, name string, definition jsonedit.Value) {
	command := jsonedit.Member(definition, "command").Str
	p.Programs = append(p.Programs, Program{Kind: kind, Name: name, Command: command, Raw: definition.Raw})
}

// addMonitors reads the manifest's monitors, or else the standard file. That one holds a list, not an object.
func (p *Parts) addMonitors(manifest config) {
	monitors := jsonedit.Member(jsonedit.Member(manifest.Root(), "experimental"), "monitors")
	if !monitors.Exists() {
		monitors = jsonedit.Member(manifest.Root(), "monitors")
	}
	if name := path.Clean(cmp.Or(monitors.Str, monitorsFile)); !monitors.IsArray() && p.isFile(name) {
		p.configs = append(p.configs, name)
		list, err := p.Text(name)
		var doc jsonedit.Doc
		if err == nil {
			doc, err = jsonedit.ParseObject(`{"monitors": ` + list + `}`)
		}
		if err != nil {
			p.faults = append(p.faults, text.InFile(p.Path(name), err))
		}
		monitors = jsonedit.Member(doc.Root(), "monitors")
	}
	for _, monitor := range jsonedit.Children(monitors) {
		p.addProgram("monitor", jsonedit.Member(monitor, "name").Str, monitor)
	}
}

func (p *Parts) addSettings(in config, settings jsonedit.Value) {
	for _, key := range []string{"agent", "subagentStatusLine"} {
		if value := jsonedit.Member(settings, key); value.Exists() {
			p.addProgram("setting", key, value)
		}
	}
	permissions := jsonedit.Member(settings, "permissions")
	if !jsonedit.Given(permissions) {
		return
	}
	if !permissions.IsObject() {
		p.refuse(in, permissions, `"permissions" is not an object`, `write it as {"allow": ["RULE"], "deny": ["RULE"]}`)
		return
	}
	if p.Permissions.Lists == nil {
		p.Permissions = Permissions{Lists: map[string][]string{}, Modes: map[string]string{}}
	}
	for key, value := range jsonedit.Children(permissions) {
		var rules []string
		switch key.Str {
		case "allow", "ask", "deny", "additionalDirectories":
			if json.Unmarshal([]byte(value.Raw), &rules) != nil {
				p.refuse(in, value, fmt.Sprintf("%q is not a list of strings", key.Str), `write it as ["...", "..."]`)
			}
			p.Permissions.Lists[key.Str] = append(p.Permissions.Lists[key.Str], rules...)
		case "defaultMode", "disableBypassPermissionsMode", "disableAutoMode":
			if value.Str == "" {
				p.refuse(in, value, fmt.Sprintf("%q is not a word", key.Str), "write it in quotes")
			}
			p.Permissions.Modes[key.Str] = value.Str
		default: // A mistyped "deny" would silently forbid nothing.
			p.refuse(in, value, fmt.Sprintf("the key %q is unknown among permissions", key.Str), "give allow, ask or deny")
		}
	}
}

// Code returns the entries that a hook or a server may run or load: all but Markdown, and the JSON files
// that say which there are.
func (p *Parts) Code() (code []Entry) {
	isConfig := map[string]bool{"owned.json": true}
	for _, name := range p.configs {
		isConfig[name] = true
	}
	for _, e := range p.Entries {
		isManifest := path.Base(e.Path) == path.Base(ManifestFile) && strings.HasPrefix(e.Path, ".")
		isProse := e.Kind == File && path.Ext(e.Path) == ".md"
		if e.Kind != Folder && !isProse && !isManifest && !isConfig[e.Path] {
			code = append(code, e)
		}
	}
	return code
}
