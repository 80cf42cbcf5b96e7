package handover

import (
	"fmt"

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
	Harness string `json:"harness"`
	Part    Part   `json:"part"`
	Name    string `json:"name,omitempty"` // of the one plugin, skill or agent that it concerns
	Why     string `json:"why"`
}

// The reasons that hooks status and run --dry-run share.
const (
	WhyClaudeOnly     = "only Claude Code reads them"
	WhyNoHookFormat   = "it has no hooks of that form"
	WhyStreamableOnly = "none of the types sse and ws"
	WhyOthersIndirect = "outside isolation, it gets nothing if another program starts it"
)

// Lack notes something that the present harness is not given.
func (b *Builder) Lack(part Part, name, why string) {
	b.Absent = append(b.Absent, Absence{Harness: b.harness, Part: part, Name: name, Why: why})
}

// Lose is Lack for what the harness could have been given, but for this start's circumstances.
func (b *Builder) Lose(part Part, why string) {
	b.Lack(part, "", why)
	b.Warnings = append(b.Warnings, fmt.Sprintf("%s is not given the account's %s: %s", b.harness, part, why))
}

// LackInPlugins notes each plugin that has a part which the present harness cannot be given.
func (b *Builder) LackInPlugins(part Part, why string) {
	count := func(p *plugin.Parts) int {
		return map[Part]int{
			Subagents: len(p.Agents), Skills: len(p.Skills), Commands: len(p.Commands), Servers: len(p.Servers),
			PluginHooks: len(p.Hooks), Permissions: len(p.Permissions.Lists) + len(p.Permissions.Modes), Extras: len(p.Programs),
		}[part]
	}
	for _, p := range b.Plugins {
		if count(p) > 0 {
			b.Lack(part, p.Name, why)
		}
	}
}
