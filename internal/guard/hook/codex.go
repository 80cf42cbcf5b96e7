package hook

import (
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/guard"
	"github.com/sitedesk/sitedesk-account/internal/guard/effect"
	"github.com/sitedesk/sitedesk-account/internal/guard/shell"
)

// decideToolLimit holds a specialist to its tools under Codex, which has no such limit of its own.
func (r *response) decideToolLimit(call request) guard.Decision {
	if r.harness != Codex || r.envelope.specialist == "" {
		return guard.Decision{}
	}
	limit, tool := r.guard.ToolLimit(r.envelope.specialist), r.envelope.tool
	var needed []string // any of them will do
	switch {
	case call.kind == shellTool:
		return decideLimitedShell(limit, call.command)
	case slices.ContainsFunc(call.files, func(w effect.Write) bool { return r.guard.IsDefinition(limit, w.Path) }):
		return limit.Block("a way to change its own tools", guard.AskOperator)
	case call.kind == patchTool:
		needed = []string{"Write", "Edit", "MultiEdit"}
	case call.kind == readTool:
		needed = []string{"Read"}
	case call.kind == dispatchTool:
		needed = []string{"Agent", "Task"}
	case isMCP(tool):
		needed = []string{tool}
	}
	if needed == nil || limit.Allows(needed...) && !limit.Forbids(needed...) {
		return guard.Decision{}
	}
	return limit.Block(tool, "Say in your answer what is left to do.")
}

// decideLimitedShell lets a specialist without Bash do what its Read, Grep and Glob
// would, since Codex reads files only through commands.
func decideLimitedShell(limit guard.ToolLimit, command string) guard.Decision {
	if limit.Allows("Bash") {
		return guard.Decision{}
	}
	var programs []string
	if limit.Allows("Read") {
		programs = append(programs, "cat", "head", "tail", "nl", "wc", "sed")
	}
	if limit.Allows("Grep") {
		programs = append(programs, "grep", "rg")
	}
	if limit.Allows("Glob", "LS") {
		programs = append(programs, "ls")
	}
	if programs == nil {
		return limit.Block("a shell", "Say in your answer what is left to do.")
	}
	if shell.OnlyReads(command, programs) {
		return guard.Decision{}
	}
	return limit.Block("a shell", "You may only read, with "+strings.Join(programs, ", ")+
		": no redirect, variable or unquoted pattern, and sed only as sed -n 1,200p FILE.")
}
