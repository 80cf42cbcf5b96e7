package guard

import (
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/markdown"
	"github.com/sitedesk/sitedesk-account/internal/specialist"
)

// ToolLimit is what a specialist's frontmatter lets it use, in Claude Code's names for tools.
type ToolLimit struct {
	specialist          string
	limited             bool // only the allowed tools may be used
	allowed, disallowed []string
}

// ToolLimit reads the limit of a live specialist. Any other subagent has none.
func (g *Guard) ToolLimit(subagent string) ToolLimit {
	if g.own == nil || subagent == "" {
		return ToolLimit{}
	}
	name, routed := strings.CutPrefix(subagent, routingPrefix)
	if routed && !g.own.hasLive(name) {
		return ToolLimit{specialist: name, limited: true} // losing its file must not lift its limit
	}
	return NewToolLimit(name, g.own.frontmatter(specialist.LiveDir, name))
}

// IsDefinition reports whether a path, which may be relative, leads to the file that a specialist's limit is read from.
func (g *Guard) IsDefinition(limit ToolLimit, name string) bool {
	return limit.Limits() &&
		g.disk.Real(g.abs(name)) == g.disk.Real(g.own.dir+"/"+specialist.PathIn(specialist.LiveDir, limit.specialist))
}

// NewToolLimit reads the limit in a subagent's frontmatter.
func NewToolLimit(name string, front markdown.Frontmatter) ToolLimit {
	limit := ToolLimit{specialist: name}
	limit.allowed, limit.limited = front.List("tools")
	limit.disallowed, _ = front.List("disallowedTools")
	return limit
}

// Limits reports whether any tool is withheld.
func (l ToolLimit) Limits() bool { return l.limitsByList() || len(l.disallowed) > 0 }

// LimitsServers reports whether any tool of an MCP server is withheld.
func (l ToolLimit) LimitsServers() bool {
	return l.limitsByList() || slices.ContainsFunc(l.disallowed, func(entry string) bool {
		return strings.HasPrefix(entry, "mcp__") || coversTool(entry, "mcp__")
	})
}

func (l ToolLimit) limitsByList() bool { return l.limited && !slices.Contains(l.allowed, "*") }

// Allows reports whether the specialist may use any of these tools. A rule for a part
// of a tool, such as "Bash(git:*)", cannot be held: it grants nothing, and forbids the whole.
func (l ToolLimit) Allows(tools ...string) bool {
	return slices.ContainsFunc(tools, func(tool string) bool {
		granted := slices.ContainsFunc(l.allowed, func(entry string) bool { return coversTool(entry, tool) })
		forbidden := slices.ContainsFunc(l.disallowed, func(entry string) bool {
			whole, _, _ := strings.Cut(entry, "(")
			return coversTool(whole, tool)
		})
		return (granted || !l.limited) && !forbidden
	})
}

// Forbids reports whether disallowedTools names one of these tools.
func (l ToolLimit) Forbids(tools ...string) bool {
	unlimited := ToolLimit{disallowed: l.disallowed}
	return slices.ContainsFunc(tools, func(tool string) bool { return !unlimited.Allows(tool) })
}

// coversTool also takes "*", "mcp__SERVER" and "mcp__SERVER__*".
func coversTool(entry, tool string) bool {
	if prefix, wildcard := strings.CutSuffix(entry, "*"); wildcard {
		return strings.HasPrefix(tool, prefix)
	}
	return entry == tool || strings.HasPrefix(entry, "mcp__") && strings.HasPrefix(tool, entry+"__")
}

// Block is the decision for a tool that the specialist may not use.
func (l ToolLimit) Block(tool, cure string) Decision {
	return Decision{Path: specialist.PathIn(specialist.LiveDir, l.specialist)}.block(ToolNotGranted, 0,
		"the specialist "+l.specialist+" is not given "+tool, cure)
}
