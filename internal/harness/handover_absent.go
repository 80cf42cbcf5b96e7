package harness

import (
	"slices"

	"github.com/sitedesk/sitedesk-account/internal/plugin"
)

// Part is a kind of thing that run hands over.
type Part string

// The parts.
const (
	Instructions Part = "instructions"
	Subagents    Part = "specialists and agents"
	ToolLimits   Part = "tool limits"
	Skills       Part = "skills"
	Commands     Part = "commands"
	Servers      Part = "MCP servers"
	PluginHooks  Part = "plugins' hooks"
	Permissions  Part = "plugins' permissions"
	Extras       Part = "language servers and monitors"
)

// Absence is something that run cannot hand a harness, in whole or in part.
type Absence struct {
	Harness Harness `json:"harness"`
	Part    Part    `json:"part"`
	Name    string  `json:"name,omitempty"` // of the one plugin, skill or agent that it concerns
	Why     string  `json:"why"`
}

// The reasons that hooks status and run --dry-run share.
const (
	whyClaudeOnly      = "only Claude Code reads them"
	whyNoHookFormat    = "it has no hooks of that form"
	whyCodexCommands   = "it has no custom commands"
	whyCodexLimit      = "the guard holds a specialist's; a plugin's agent that has one is left out"
	whyCodexHooks      = "only plain commands, on the events that Codex has"
	whyCodexSkills     = "none in an account that is not isolated, since Codex takes them only from its home"
	whyCodexIndirect   = "MCP servers and hooks are flags, so a Codex that another program starts has none"
	whyOpenCodeLimit   = "a subagent that has one gets no MCP tool, no part of a tool, and Edit only with Write"
	whyPiSubagents     = "it has no subagents"
	whyStreamableOnly  = "none of the types sse and ws"
	whyClaudeIndirect  = "outside isolation, a Claude Code that another program starts gets only the plugins and specialists"
	whyOthersIndirect  = "outside isolation, it gets nothing if another program starts it"
	whyOpenCodeServers = "none of the type ws"
)

// Absences lists what no start of a harness is given, or only some are.
func Absences(harnesses []Harness) []Absence {
	all := []Absence{
		{Harness: Claude, Part: Instructions, Why: whyClaudeIndirect},

		{Harness: Codex, Part: Instructions, Why: whyOthersIndirect},
		{Harness: Codex, Part: ToolLimits, Why: whyCodexLimit},
		{Harness: Codex, Part: Skills, Why: whyCodexSkills},
		{Harness: Codex, Part: Commands, Why: whyCodexCommands},
		{Harness: Codex, Part: Servers, Why: whyStreamableOnly + "; " + whyCodexIndirect},
		{Harness: Codex, Part: PluginHooks, Why: whyCodexHooks},
		{Harness: Codex, Part: Permissions + ", " + Extras, Why: whyClaudeOnly},

		{Harness: OpenCode, Part: ToolLimits, Why: whyOpenCodeLimit},
		{Harness: OpenCode, Part: Skills, Why: "it loads one only with rg on PATH"},
		{Harness: OpenCode, Part: Servers, Why: whyOpenCodeServers},
		{Harness: OpenCode, Part: PluginHooks, Why: whyNoHookFormat},
		{Harness: OpenCode, Part: Permissions + ", " + Extras, Why: whyClaudeOnly},

		{Harness: Pi, Part: Instructions, Why: whyOthersIndirect},
		{Harness: Pi, Part: Subagents, Why: whyPiSubagents},
		{Harness: Pi, Part: Servers, Why: whyStreamableOnly},
		{Harness: Pi, Part: PluginHooks, Why: whyNoHookFormat},
		{Harness: Pi, Part: Permissions + ", " + Extras, Why: whyClaudeOnly},
	}
	return slices.DeleteFunc(all, func(a Absence) bool { return !slices.Contains(harnesses, a.Harness) })
}

// lackInPlugins notes each plugin that has a part which the present harness cannot be given.
func (b *builder) lackInPlugins(part Part, why string) {
	count := func(p *plugin.Parts) int {
		return map[Part]int{
			Subagents: len(p.Agents), Skills: len(p.Skills), Commands: len(p.Commands), Servers: len(p.Servers),
			PluginHooks: len(p.Hooks), Permissions: len(p.Permissions.Lists) + len(p.Permissions.Modes), Extras: len(p.Programs),
		}[part]
	}
	for _, p := range b.Plugins {
		if count(p) > 0 {
			b.lack(part, p.Name, why)
		}
	}
}
