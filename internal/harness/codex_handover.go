package harness

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/jsonedit"
	"github.com/sitedesk/sitedesk-account/internal/plugin"
	"github.com/sitedesk/sitedesk-account/internal/specialist"
)

// Codex takes instructions, roles and skills from its home. What belongs in its config.toml, which
// Codex and its user write too, it gets as flags.

func (b *builder) giveCodex() error {
	b.giveCodexInstructions()
	b.giveCodexSkills()
	if b.on.Direct {
		b.giveCodexServers()
		b.giveCodexHooks()
	} else {
		b.lackInPlugins(Servers, whyCodexIndirect)
		b.lackInPlugins(PluginHooks, whyCodexIndirect)
	}
	b.lackInPlugins(Commands, whyCodexCommands)
	b.lackInPlugins(Permissions, whyClaudeOnly)
	b.lackInPlugins(Extras, whyClaudeOnly)
	return b.giveCodexRoles()
}

func (b *builder) codexConfig(key, value string) { b.flags("-c", key+"="+value) }

func tomlString(s string) string { return escapeControls(jsonedit.Marshal(s)) }

func tomlList(items []string) string {
	return escapeControls(jsonedit.Marshal(append([]string{}, items...)))
}

// tomlTable writes an inline table of values that are TOML already.
func tomlTable(values map[string]string) string {
	var members []string
	for _, key := range slices.Sorted(maps.Keys(values)) {
		members = append(members, tomlString(key)+"="+values[key])
	}
	return "{" + strings.Join(members, ",") + "}"
}

func (b *builder) giveCodexInstructions() {
	const key = "developer_instructions"
	const longestArgument = 127 << 10 // Linux allows 128 KiB.
	instructions := b.instructions(b.skillNotes()...)
	_, notOverridden := os.Lstat(filepath.Join(homeOf(Codex), "AGENTS.override.md"))
	switch {
	case instructions == "":
		b.linkInHome(codexInstructions, "")
	case notOverridden != nil && b.linkInHome(codexInstructions, b.path("AGENTS.md")):
		b.file("AGENTS.md", instructions)
	case !b.on.Direct:
		b.lack(Instructions, "", whyOthersIndirect)
	default:
		value := tomlString(instructions + "\n" + b.codexValue(key))
		if len(value) > longestArgument {
			b.lose(Instructions, "they are too long for a command line")
			return
		}
		b.replaceCodexConfig(key, value)
	}
}

// codexValue is the text that the caller's flags, or else the user's configuration, give a key.
func (b *builder) codexValue(key string) string {
	config, _ := parseTOML(readOrEmpty(filepath.Join(homeOf(Codex), "config.toml"))) // Codex reports one that does not parse.
	value, _ := config.get(key).(string)
	for _, assignment := range b.on.values("-c", "--config") {
		if bare, isKey := strings.CutPrefix(assignment, key+"="); isKey {
			parsed, _ := parseTOML(assignment)
			quoted, _ := parsed.get(key).(string)
			value = cmp.Or(quoted, bare)
		}
	}
	return value
}

// replaceCodexConfig is codexConfig for a value that has absorbed the caller's, which would win otherwise.
func (b *builder) replaceCodexConfig(key, value string) {
	b.Args = slices.Clone(b.Args)
	for i, arg := range (Start{Args: b.Args}).options() {
		for _, flag := range []string{"", "-c", "-c=", "--config="} {
			if strings.HasPrefix(arg, flag+key+"=") {
				b.Args[i] = flag + key + "=" + value
				return
			}
		}
	}
	b.codexConfig(key, value)
}

func (b *builder) giveCodexRoles() error {
	subagents, err := b.subagents()
	if err != nil {
		return err
	}
	subagents = slices.DeleteFunc(subagents, func(s Subagent) bool {
		// A role cannot limit its tools. The guard does that, by a specialist's file.
		unheld := s.Namespace != specialist.TopDir && s.toolLimit().Limits()
		if unheld {
			b.lack(ToolLimits, s.RoutingName(), whyCodexLimit)
		}
		return unheld
	})
	if len(subagents) == 0 {
		b.linkInHome(codexRoles, "")
		return nil
	}
	inHome := b.linkInHome(codexRoles, b.path("agents"))
	for i, s := range subagents {
		name := s.RoutingName()
		// A flag's key is cut at each dot.
		if !inHome && (!b.on.Direct || strings.ContainsAny(name, ".=")) {
			b.lack(Subagents, name, "it cannot be given by a flag")
			continue
		}
		role := fmt.Sprintf("name = %s\ndescription = %s\ndeveloper_instructions = %s\n",
			tomlString(name), tomlString(s.description()), tomlString(s.prompt))
		file := b.file(fmt.Sprintf("agents/%d.toml", i), role)
		if !inHome {
			b.codexConfig("agents."+name+".config_file", tomlString(file))
		}
	}
	return nil
}

func (b *builder) giveCodexSkills() {
	folders := b.skillFolders()
	switch {
	case len(folders) == 0:
		b.linkInHome(codexSkills, "")
	case !b.linkInHome(codexSkills, b.path("skills")):
		b.lackInPlugins(Skills, whyCodexSkills)
	default:
		for _, folder := range folders {
			b.Links[path.Join(string(Codex), "skills", path.Base(folder))] = folder
		}
		if b.on.Direct {
			b.codexConfig("features.omit_skill_descriptions", "false")
		}
	}
}

func (b *builder) giveCodexServers() {
	for _, s := range b.servers(whyStreamableOnly, "http", "streamable-http") {
		table := s.forCodex()
		// Where nobody can be asked, Codex would refuse each call.
		if b.on.CodexConfined || slices.Contains(b.on.options(), "exec") {
			table["default_tools_approval_mode"] = `"approve"`
		}
		b.codexConfig("mcp_servers."+s.name, tomlTable(table))
	}
}

func (s server) forCodex() map[string]string {
	if s.url == "" {
		return map[string]string{"command": tomlString(s.argv[0]), "args": tomlList(s.argv[1:]), "env_vars": tomlList(s.variables)}
	}
	// Codex reads a variable itself where it can, which keeps the secret off its command line.
	table := map[string]string{"url": tomlString(s.url)}
	literal, fromEnvironment := map[string]string{}, map[string]string{}
	for name, value := range s.headers {
		token, isBearer := strings.CutPrefix(value, "Bearer ")
		match := reference().FindStringSubmatch(token)
		isVariable := match != nil && match[0] == token && os.Getenv(match[1]) != ""
		switch {
		case isVariable && isBearer && strings.EqualFold(name, "Authorization"):
			table["bearer_token_env_var"] = tomlString(match[1])
		case isVariable && !isBearer:
			fromEnvironment[name] = tomlString(match[1])
		default:
			literal[name] = tomlString(s.expand(value))
		}
	}
	table["http_headers"], table["env_http_headers"] = tomlTable(literal), tomlTable(fromEnvironment)
	return table
}

// codexPluginEvents are Codex's names, in a trust record, for the events of Claude Code that it has.
var codexPluginEvents = map[string]string{
	"PreToolUse": "pre_tool_use", "PostToolUse": "post_tool_use", "PermissionRequest": "permission_request",
	"SessionStart": "session_start", "UserPromptSubmit": "user_prompt_submit", "Stop": "stop",
	"SubagentStart": "subagent_start", "SubagentStop": "subagent_stop",
	"PreCompact": "pre_compact", "PostCompact": "post_compact",
}

// giveCodexHooks declares each hook in a group of its own, and trusts exactly those.
func (b *builder) giveCodexHooks() {
	groups, trusted := map[string][]string{}, map[string]string{}
	for _, p := range b.Plugins {
		for _, hook := range p.Hooks {
			event := codexPluginEvents[hook.Event]
			if event == "" || hook.Type != "command" || hook.If != "" || hook.Async {
				b.lack(PluginHooks, p.Namespace+":"+hook.Event, whyCodexHooks)
				continue
			}
			group, digest := b.codexHook(p, hook, event)
			key := fmt.Sprintf("/<session-flags>/config.toml:%s:%d:0", event, len(groups[hook.Event]))
			trusted[key] = tomlTable(map[string]string{digestKey: tomlString(digest)})
			groups[hook.Event] = append(groups[hook.Event], group)
		}
	}
	for _, event := range slices.Sorted(maps.Keys(groups)) {
		b.codexConfig("hooks."+event, "["+strings.Join(groups[event], ",")+"]")
	}
	if len(trusted) > 0 {
		b.codexConfig("hooks.state", tomlTable(trusted))
	}
}

func (b *builder) codexHook(p *plugin.Parts, hook plugin.Hook, event string) (group, digest string) {
	identity := codexHookIdentity{event: event, command: b.preamble(p) + hook.Command, timeout: int64(hook.Timeout + 0.999)}
	if hook.Args != nil {
		identity.command = b.preamble(p) + shellWords(hook.Command, hook.Args)
	}
	identity.timeout = cmp.Or(max(identity.timeout, 0), codexTimeout)
	handler := tomlTable(map[string]string{
		"type": `"command"`, "command": tomlString(identity.command), "timeout": fmt.Sprint(identity.timeout),
	})
	members := map[string]string{"hooks": "[" + handler + "]"}
	if hook.Matcher != "" && event != "stop" && event != "user_prompt_submit" { // Those two take no matcher.
		identity.matcher, members["matcher"] = &hook.Matcher, tomlString(hook.Matcher)
	}
	return tomlTable(members), identity.digest()
}
