package guard

import (
	"slices"
	"strings"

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
	limit := ToolLimit{specialist: strings.TrimPrefix(subagent, routingPrefix)}
	front := g.own.frontmatter(specialist.LiveDir, limit.specialist)
	limit.allowed, limit.limited = front.List("tools")
	limit.disallowed, _ = front.List("disallowedTools")
	return limit
}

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
