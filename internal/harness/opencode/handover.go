package opencode

import (
	"encoding/json"
	"os"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/jsonedit"
	"github.com/sitedesk/sitedesk-account/internal/format/markdown"
	"github.com/sitedesk/sitedesk-account/internal/guard"
	"github.com/sitedesk/sitedesk-account/internal/guard/hook"
	"github.com/sitedesk/sitedesk-account/internal/harness/handover"
)

// OpenCode merges one more file of configuration, which a variable names, over the user's. That holds everything.

type configFile struct {
	Schema       string                     `json:"$schema"` // Without it, OpenCode rewrites the file.
	Instructions []string                   `json:"instructions,omitempty"`
	Agents       map[string]agentConfig     `json:"agent,omitempty"`
	Commands     map[string]commandConfig   `json:"command,omitempty"`
	Servers      map[string]serverConfig    `json:"mcp,omitempty"`
	Skills       map[string][]string        `json:"skills,omitempty"`
	Permission   map[string]json.RawMessage `json:"permission,omitempty"`
}

type agentConfig struct {
	Mode        string                     `json:"mode"`
	Description string                     `json:"description"`
	Prompt      string                     `json:"prompt"`
	Permission  map[string]json.RawMessage `json:"permission,omitempty"`
}

type commandConfig struct {
	Description string `json:"description,omitempty"`
	Template    string `json:"template"`
}

type serverConfig struct {
	Type    string            `json:"type"`
	Command []string          `json:"command,omitempty"`
	URL     string            `json:"url,omitempty"`
	Headers map[string]string `json:"headers,omitempty"`
}

// Give adds to a hand-over what this harness gets.
func Give(b *handover.Builder) error {
	config := configFile{
		Schema: "https://opencode.ai/config.json",
		Agents: map[string]agentConfig{}, Commands: map[string]commandConfig{}, Servers: map[string]serverConfig{},
	}
	if instructions := b.JoinInstructions(b.SkillNotes()...); instructions != "" {
		config.Instructions = []string{b.AddFile("instructions.md", instructions)}
	}
	subagents, err := b.AllSubagents()
	if err != nil {
		return err
	}
	for _, s := range subagents {
		config.Agents[s.RoutingName()] = agentConfig{"subagent", s.Description(), s.Prompt, denials(b, s.ToolLimit())}
	}
	if err := addPlugins(b, &config); err != nil {
		return err
	}
	b.LackInPlugins(handover.PluginHooks, handover.WhyNoHookFormat)
	b.LackInPlugins(handover.Permissions, handover.WhyClaudeOnly)
	b.LackInPlugins(handover.Extras, handover.WhyClaudeOnly)

	// The second variable is for a caller who uses the first.
	const fileVariable, folderVariable = "OPENCODE_CONFIG", "OPENCODE_CONFIG_DIR"
	isFree := func(name string) bool { return os.Getenv(name) == "" || b.IsOurs(os.Getenv(name)) }
	for _, name := range []string{fileVariable, folderVariable} {
		if b.IsOurs(os.Getenv(name)) {
			b.Env = append(b.Env, name+"=")
		}
	}
	switch {
	case len(config.Instructions)+len(subagents)+len(b.Plugins) == 0:
	case isFree(fileVariable):
		b.Env = append(b.Env, fileVariable+"="+b.AddFile("opencode.json", config.encode()))
	case isFree(folderVariable):
		b.AddFile("opencode.json", config.encode())
		b.Env = append(b.Env, folderVariable+"="+b.Path("."))
	default:
		b.Lose(handover.Instructions+", "+handover.Subagents+" and plugins", "both "+fileVariable+" and "+folderVariable+" are set")
	}
	return nil
}

// encode hides each "{env:" and "{file:", which OpenCode would replace with a variable or any file's text
// before it parses the JSON. Outside a string, a brace is never followed by a letter.
func (c configFile) encode() string {
	encoded, _ := json.Marshal(c) // It holds only strings.
	return strings.NewReplacer("{env:", `\u007benv:`, "{file:", `\u007bfile:`).Replace(string(encoded)) + "\n"
}

func addPlugins(b *handover.Builder, config *configFile) error {
	if len(b.Plugins) == 0 {
		return nil
	}
	if folders := b.SkillFolders(); len(folders) > 0 {
		config.Skills = map[string][]string{"paths": folders}
	}
	config.Permission = map[string]json.RawMessage{outsidePermission: readable(b)}
	for _, p := range b.Plugins {
		for _, command := range p.Commands {
			template, err := handover.ReadDocument(p, command)
			if err != nil {
				return err
			}
			front := markdown.ReadFrontmatter(template)
			config.Commands[p.Namespace+":"+command.Name] = commandConfig{front.Value("description"), template[front.End:]}
		}
	}
	for _, s := range b.ServersOf(whyOpenCodeServers, "http", "streamable-http", "sse") {
		config.Servers[s.Name] = serverConfig{Type: "local", Command: s.Argv}
		if s.URL != "" {
			config.Servers[s.Name] = serverConfig{Type: "remote", URL: s.URL, Headers: s.ExpandedHeaders()}
		}
	}
	return nil
}

// outsidePermission is the permission for paths outside the project. It is written as a pattern, so that it does
// not replace the user's own rules under the plain name.
const outsidePermission = "external_directory*"

// readable opens the plugins' folders. A question about one would end a headless run.
func readable(b *handover.Builder) json.RawMessage {
	rules := map[string]string{}
	for _, p := range b.Plugins {
		rules[p.Dir+"/*"] = "allow"
	}
	return json.RawMessage(jsonedit.Marshal(rules))
}

// toolNames gives the tools of Claude Code that each of OpenCode's permissions stands for.
var toolNames = map[string][]string{
	"bash": {"Bash"}, "edit": {"Write"}, "read": {"Read"}, "glob": {"Glob"}, "grep": {"Grep"}, "list": {"Glob", "LS"},
	"webfetch": {"WebFetch"}, "websearch": {"WebSearch"}, "codesearch": {"WebSearch"}, "task": {"Agent", "Task"},
	"skill": {"Skill"}, "todowrite": {"TodoWrite"}, "lsp": {"LSP"}, "question": {"AskUserQuestion"},
}

// denials turns a limit into rules that only deny. An agent's rules come after the user's, so
// "deny all, then allow these" would let a specialist have a tool that the user has denied.
func denials(b *handover.Builder, limit guard.ToolLimit) map[string]json.RawMessage {
	deny, rules := json.RawMessage(`"deny"`), map[string]json.RawMessage{}
	for permission, tools := range toolNames {
		if !limit.Allows(tools...) || limit.Forbids(tools...) {
			rules[permission] = deny
		}
	}
	if limit.Forbids("Edit") {
		rules["edit"] = deny
	}
	if limit.LimitsServers() {
		// An MCP tool is called SERVER_TOOL. The pattern takes external_directory too; the later key wins.
		rules["*_*"], rules[outsidePermission] = deny, readable(b)
	}
	return rules
}

// The reasons that hooks status and run --dry-run share.
const (
	whyOpenCodeLimit   = "a subagent that has one gets no MCP tool, no part of a tool, and Edit only with Write"
	whyOpenCodeServers = "none of the type ws"
)

// Absences lists what no start is given, or only some are.
func Absences() []handover.Absence {
	return []handover.Absence{
		{Harness: hook.OpenCode, Part: handover.ToolLimits, Why: whyOpenCodeLimit},
		{Harness: hook.OpenCode, Part: handover.Skills, Why: "it loads one only with rg on PATH"},
		{Harness: hook.OpenCode, Part: handover.Servers, Why: whyOpenCodeServers},
		{Harness: hook.OpenCode, Part: handover.PluginHooks, Why: handover.WhyNoHookFormat},
		{Harness: hook.OpenCode, Part: handover.Permissions + ", " + handover.Extras, Why: handover.WhyClaudeOnly},
	}
}
