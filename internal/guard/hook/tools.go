package hook

import "strings"

type toolKind uint8

const (
	otherTool toolKind = iota
	fileTool
	patchTool
	shellTool
	backgroundTool // starts a shell command and returns at once
	powerShellTool // a second shell, which the sandbox does not confine
	readTool
	searchTool // takes in all that is below its path
	globTool   // a searchTool whose pattern can lead elsewhere
	dispatchTool
	skillTool
)

// kindOf says what a tool does, and under which key its input has the subject.
func kindOf(harness, tool string) (kind toolKind, key string) {
	switch harness + " " + tool {
	case "claude Write", "claude Edit", "claude MultiEdit":
		return fileTool, "file_path"
	case "claude NotebookEdit":
		return fileTool, "notebook_path"
	case "opencode write", "opencode edit", "opencode multiedit":
		return fileTool, "filePath"
	case "pi write", "pi edit":
		return fileTool, "path"
	case "codex apply_patch":
		return patchTool, "command"
	case "opencode apply_patch", "opencode patch":
		return patchTool, "patchText"
	case "claude Bash", "codex Bash", "opencode bash", "pi bash":
		return shellTool, "command"
	case "claude Monitor":
		return backgroundTool, "command"
	case "claude PowerShell", "pi powershell":
		return powerShellTool, "command"
	case "claude Read":
		return readTool, "file_path"
	case "claude LSP", "opencode read", "opencode lsp":
		return readTool, "filePath"
	case "codex view_image", "pi read", "pi ls":
		return readTool, "path"
	case "claude Grep", "opencode grep", "opencode list", "pi grep":
		return searchTool, "path"
	case "claude Glob", "opencode glob", "pi find":
		return globTool, "path"
	case "claude Agent", "claude Task", "opencode task":
		return dispatchTool, "subagent_type"
	case "claude Skill":
		return skillTool, "skill"
	}
	// Codex puts the tool's namespace, if it has one, before its name.
	if harness == Codex && strings.HasSuffix(tool, "spawn_agent") && !isMCP(tool) {
		return dispatchTool, "agent_type"
	}
	return otherTool, ""
}

func isMCP(tool string) bool { return strings.HasPrefix(tool, "mcp__") }
