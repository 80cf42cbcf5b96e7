package harness

import (
	"encoding/json"
	"os"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/jsonedit"
	"github.com/sitedesk/sitedesk-account/internal/format/markdown"
	"github.com/sitedesk/sitedesk-account/internal/guard"
)

// OpenCode merges one more file of configuration, which a variable names, over the user's. That holds everything.

type openCodeConfig struct {
	Schema       string                     `json:"$schema"` // Without it, OpenCode rewrites the file.
	Instructions []string                   `json:"instructions,omitempty"`
	Agents       map[string]openCodeAgent   `json:"agent,omitempty"`
	Commands     map[string]openCodeCommand `json:"command,omitempty"`
	Servers      map[string]openCodeServer  `json:"mcp,omitempty"`
	Skills       map[string][]string        `json:"skills,omitempty"`
	Permission   map[string]json.RawMessage `json:"permission,omitempty"`
}

type openCodeAgent struct {
	Mode        string                     `json:"mode"`
	Description string                     `json:"description"`
	Prompt      string                     `json:"prompt"`
	Permission  map[string]json.RawMessage `json:"permission,omitempty"`
}

type openCodeCommand struct {
	Description string `json:"description,omitempty"`
	Template    string `json:"template"`
}

type openCodeServer struct {
	Type    string            `json:"type"`
	Command []string          `json:"command,omitempty"`
	URL     string            `json:"url,omitempty"`
	Headers map[string]string `json:"headers,omitempty"`
}

func (b *builder) giveOpenCode() error {
	config := openCodeConfig{
		Schema: "https://opencode.ai/config.json",
		Agents: map[string]openCodeAgent{}, Commands: map[string]openCodeCommand{}, Servers: map[string]openCodeServer{},
	}
	if instructions := b.instructions(b.skillNotes()...); instructions != "" {
		config.Instructions = []string{b.file("instructions.md", instructions)}
	}
	subagents, err := b.subagents()
	if err != nil {
		return err
	}
	for _, s := range subagents {
		config.Agents[s.RoutingName()] = openCodeAgent{"subagent", s.description(), s.prompt, b.openCodeDenials(s.toolLimit())}
	}
	if err := b.addOpenCodePlugins(&config); err != nil {
		return err
	}
	b.lackInPlugins(PluginHooks, whyNoHookFormat)
	b.lackInPlugins(Permissions, whyClaudeOnly)
	b.lackInPlugins(Extras, whyClaudeOnly)

	// The second variable is for a caller who uses the first.
	const fileVariable, folderVariable = "OPENCODE_CONFIG", "OPENCODE_CONFIG_DIR"
	isFree := func(name string) bool { return os.Getenv(name) == "" || b.isOurs(os.Getenv(name)) }
	for _, name := range []string{fileVariable, folderVariable} {
		if b.isOurs(os.Getenv(name)) {
			b.Env = append(b.Env, name+"=")
		}
	}
	switch {
	case len(config.Instructions)+len(subagents)+len(b.Plugins) == 0:
	case isFree(fileVariable):
		b.Env = append(b.Env, fileVariable+"="+b.file("opencode.json", config.encode()))
	case isFree(folderVariable):
		b.file("opencode.json", config.encode())
		b.Env = append(b.Env, folderVariable+"="+b.path("."))
	default:
		b.lose(Instructions+", "+Subagents+" and plugins", "both "+fileVariable+" and "+folderVariable+" are set")
	}
	return nil
}

// encode hides each "{env:" and "{file:", which OpenCode would replace with a variable or any file's text
// before it parses the JSON. Outside a string, a brace is never followed by a letter.
func (c openCodeConfig) encode() string {
	encoded, _ := json.Marshal(c) // It holds only strings.
	return strings.NewReplacer("{env:", `\u007benv:`, "{file:", `\u007bfile:`).Replace(string(encoded)) + "\n"
}

func (b *builder) addOpenCodePlugins(config *openCodeConfig) error {
	if len(b.Plugins) == 0 {
		return nil
	}
	if folders := b.skillFolders(); len(folders) > 0 {
		config.Skills = map[string][]string{"paths": folders}
	}
	config.Permission = map[string]json.RawMessage{openCodeOutside: b.openCodeReadable()}
	for _, p := range b.Plugins {
		for _, command := range p.Commands {
			template, err := readDocument(p, command)
			if err != nil {
				return err
			}
			front := markdown.ReadFrontmatter(template)
			config.Commands[p.Namespace+":"+command.Name] = openCodeCommand{front.Value("description"), template[front.End:]}
		}
	}
	for _, s := range b.servers(whyOpenCodeServers, "http", "streamable-http", "sse") {
		config.Servers[s.name] = openCodeServer{Type: "local", Command: s.argv}
		if s.url != "" {
			config.Servers[s.name] = openCodeServer{Type: "remote", URL: s.url, Headers: s.expandedHeaders()}
		}
	}
	return nil
}

// openCodeOutside is the permission for paths outside the project. It is written as a pattern, so that it does
// not replace the user's own rules under the plain name.
const openCodeOutside = "external_directory*"

// openCodeReadable opens the plugins' folders. A question about one would end a headless run.
func (b *builder) openCodeReadable() json.RawMessage {
	rules := map[string]string{}
	for _, p := range b.Plugins {
		rules[p.Dir+"/*"] = "allow"
	}
	return json.RawMessage(jsonedit.Marshal(rules))
}

// openCodeTools gives the tools of Claude Code that each of OpenCode's permissions stands for.
var openCodeTools = map[string][]string{
	"bash": {"Bash"}, "edit": {"Write"}, "read": {"Read"}, "glob": {"Glob"}, "grep": {"Grep"}, "list": {"Glob", "LS"},
	"webfetch": {"WebFetch"}, "websearch": {"WebSearch"}, "codesearch": {"WebSearch"}, "task": {"Agent", "Task"},
	"skill": {"Skill"}, "todowrite": {"TodoWrite"}, "lsp": {"LSP"}, "question": {"AskUserQuestion"},
}

// openCodeDenials turns a limit into rules that only deny. An agent's rules come after the user's, so
// "deny all, then allow these" would let a specialist have a tool that the user has denied.
func (b *builder) openCodeDenials(limit guard.ToolLimit) map[string]json.RawMessage {
	deny, rules := json.RawMessage(`"deny"`), map[string]json.RawMessage{}
	for permission, tools := range openCodeTools {
		if !limit.Allows(tools...) || limit.Forbids(tools...) {
			rules[permission] = deny
		}
	}
	if limit.Forbids("Edit") {
		rules["edit"] = deny
	}
	if limit.LimitsServers() {
		// An MCP tool is called SERVER_TOOL. The pattern takes external_directory too; the later key wins.
		rules["*_*"], rules[openCodeOutside] = deny, b.openCodeReadable()
	}
	return rules
}
