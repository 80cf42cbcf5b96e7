package codex

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/guard/hook"
	"github.com/sitedesk/sitedesk-account/internal/harness/cmdline"
	"github.com/sitedesk/sitedesk-account/internal/harness/handover"
	"github.com/sitedesk/sitedesk-account/internal/specialist"
)

// Codex takes instructions, roles and skills from its home. What belongs in its config.toml, which
// Codex and its user write too, it gets as flags.

// Give adds to a hand-over what this harness gets.
func Give(b *handover.Builder) error {
	giveInstructions(b)
	giveSkills(b)
	if b.On.Direct {
		giveServers(b)
		giveHooks(b)
	} else {
		b.LackInPlugins(handover.Servers, whyCodexIndirect)
		b.LackInPlugins(handover.PluginHooks, whyCodexIndirect)
	}
	b.LackInPlugins(handover.Commands, whyCodexCommands)
	b.LackInPlugins(handover.Permissions, handover.WhyClaudeOnly)
	b.LackInPlugins(handover.Extras, handover.WhyClaudeOnly)
	return giveRoles(b)
}

func setConfig(b *handover.Builder, key, value string) { b.AddFlags("-c", key+"="+value) }

func giveInstructions(b *handover.Builder) {
	const key = "developer_instructions"
	const longestArgument = 127 << 10 // Linux allows 128 KiB.
	instructions := b.JoinInstructions(b.SkillNotes()...)
	_, err := os.Lstat(filepath.Join(handover.HomeOf(hook.Codex), "AGENTS.override.md"))
	overridden := err == nil
	switch {
	case instructions == "":
		b.LinkInHome(instructionsLink, "")
	case !overridden && b.LinkInHome(instructionsLink, b.Path("AGENTS.md")):
		b.AddFile("AGENTS.md", instructions)
	case !b.On.Direct:
		b.Lack(handover.Instructions, "", handover.WhyOthersIndirect)
	default:
		value := tomlString(instructions + "\n" + configValue(b, key))
		if len(value) > longestArgument {
			b.Lose(handover.Instructions, "they are too long for a command line")
			return
		}
		replaceConfig(b, key, value)
	}
}

// configValue is the text that the caller's flags, or else the user's configuration, give a key.
func configValue(b *handover.Builder, key string) string {
	config := ReadLayer(filepath.Join(handover.HomeOf(hook.Codex), "config.toml"))
	value, _ := config.get(key).(string)
	for _, assignment := range b.On.Values("-c", "--config") {
		if bare, isKey := strings.CutPrefix(assignment, key+"="); isKey {
			parsed, _ := parseTOML(assignment)
			quoted, _ := parsed.get(key).(string)
			value = cmp.Or(quoted, bare)
		}
	}
	return value
}

// replaceConfig is setConfig for a value that has absorbed the caller's, which would win otherwise.
func replaceConfig(b *handover.Builder, key, value string) {
	b.Args = slices.Clone(b.Args)
	for i, arg := range (cmdline.Start{Args: b.Args}).Options() {
		for _, flag := range []string{"", "-c", "-c=", "--config="} {
			if strings.HasPrefix(arg, flag+key+"=") {
				b.Args[i] = flag + key + "=" + value
				return
			}
		}
	}
	setConfig(b, key, value)
}

func giveRoles(b *handover.Builder) error {
	subagents, err := b.AllSubagents()
	if err != nil {
		return err
	}
	subagents = slices.DeleteFunc(subagents, func(s handover.Subagent) bool {
		// A role cannot limit its tools. The guard does that, by a specialist's file.
		unheld := s.Namespace != specialist.TopDir && s.ToolLimit().Limits()
		if unheld {
			b.Lack(handover.ToolLimits, s.RoutingName(), whyCodexLimit)
		}
		return unheld
	})
	if len(subagents) == 0 {
		b.LinkInHome(rolesLink, "")
		return nil
	}
	inHome := b.LinkInHome(rolesLink, b.Path("agents"))
	for i, s := range subagents {
		name := s.RoutingName()
		// A flag's key is cut at each dot.
		if !inHome && (!b.On.Direct || strings.ContainsAny(name, ".=")) {
			b.Lack(handover.Subagents, name, "it cannot be given by a flag")
			continue
		}
		role := fmt.Sprintf("name = %s\ndescription = %s\ndeveloper_instructions = %s\n",
			tomlString(name), tomlString(s.Description()), tomlString(s.Prompt))
		file := b.AddFile(fmt.Sprintf("agents/%d.toml", i), role)
		if !inHome {
			setConfig(b, "agents."+name+".config_file", tomlString(file))
		}
	}
	return nil
}

func giveSkills(b *handover.Builder) {
	folders := b.SkillFolders()
	switch {
	case len(folders) == 0:
		b.LinkInHome(skillsLink, "")
	case !b.LinkInHome(skillsLink, b.Path("skills")):
		b.LackInPlugins(handover.Skills, whyCodexSkills)
	default:
		for _, folder := range folders {
			b.Links[path.Join(hook.Codex, "skills", path.Base(folder))] = folder
		}
		if b.On.Direct {
			setConfig(b, "features.omit_skill_descriptions", "false")
		}
	}
}

func giveServers(b *handover.Builder) {
	for _, s := range b.ServersOf(handover.WhyStreamableOnly, "http", "streamable-http") {
		table := serverTable(s)
		// Where nobody can be asked, Codex would refuse each call.
		if b.On.CodexConfined || slices.Contains(b.On.Options(), "exec") {
			table["default_tools_approval_mode"] = `"approve"`
		}
		setConfig(b, "mcp_servers."+s.Name, tomlTable(table))
	}
}

func serverTable(s handover.Server) map[string]string {
	if s.URL == "" {
		return map[string]string{"command": tomlString(s.Argv[0]), "args": tomlList(s.Argv[1:]), "env_vars": tomlList(s.Variables)}
	}
	// Codex reads a variable itself where it can, which keeps the secret off its command line.
	table := map[string]string{"url": tomlString(s.URL)}
	literal, fromEnvironment := map[string]string{}, map[string]string{}
	for name, value := range s.Headers {
		token, isBearer := strings.CutPrefix(value, "Bearer ")
		match := handover.Reference().FindStringSubmatch(token)
		isVariable := match != nil && match[0] == token && os.Getenv(match[1]) != ""
		switch {
		case isVariable && isBearer && strings.EqualFold(name, "Authorization"):
			table["bearer_token_env_var"] = tomlString(match[1])
		case isVariable && !isBearer:
			fromEnvironment[name] = tomlString(match[1])
		default:
			literal[name] = tomlString(s.Expand(value))
		}
	}
	table["http_headers"], table["env_http_headers"] = tomlTable(literal), tomlTable(fromEnvironment)
	return table
}

// The reasons that hooks status and run --dry-run share.
const (
	whyCodexCommands = "it has no custom commands"
	whyCodexLimit    = "the guard holds a specialist's; a plugin's agent that has one is left out"
	whyCodexHooks    = "only plain commands, on the events that Codex has"
	whyCodexSkills   = "none in an account that is not isolated, since Codex takes them only from its home"
	whyCodexIndirect = "MCP servers and hooks are flags, so a Codex that another program starts has none"
)

// Absences lists what no start is given, or only some are.
func Absences() []handover.Absence {
	return []handover.Absence{
		{Harness: hook.Codex, Part: handover.Instructions, Why: handover.WhyOthersIndirect},
		{Harness: hook.Codex, Part: handover.ToolLimits, Why: whyCodexLimit},
		{Harness: hook.Codex, Part: handover.Skills, Why: whyCodexSkills},
		{Harness: hook.Codex, Part: handover.Commands, Why: whyCodexCommands},
		{Harness: hook.Codex, Part: handover.Servers, Why: handover.WhyStreamableOnly + "; " + whyCodexIndirect},
		{Harness: hook.Codex, Part: handover.PluginHooks, Why: whyCodexHooks},
		{Harness: hook.Codex, Part: handover.Permissions + ", " + handover.Extras, Why: handover.WhyClaudeOnly},
	}
}

var (
	instructionsLink = handover.HomeLink{Harness: hook.Codex, Name: "AGENTS.md"}
	rolesLink        = handover.HomeLink{Harness: hook.Codex, Name: "agents/sitedesk-account"}
	skillsLink       = handover.HomeLink{Harness: "", Name: ".agents/skills/sitedesk-account"}
)

// Links lists the links that a hand-over may put in the home.
func Links() []handover.HomeLink { return []handover.HomeLink{instructionsLink, rolesLink, skillsLink} }
