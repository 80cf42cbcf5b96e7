package guard

import (
	"os"
	"path"
)

// isPlaceholder reports an empty mount point of a harness's own sandbox. It
// stands at the top level for as long as any command runs, so the check after
// another command can see it.
func isPlaceholder(name string) bool {
	switch path.Base(name) {
	case ".agents", ".aws", ".codex", ".git": // Codex
	case ".bash_profile",
		".bashrc",
		".claude",
		".gitconfig",
		".gitmodules",
		".idea",
		".mcp.json",
		".profile",
		".ripgreprc",
		".vscode",
		".zprofile",
		".zshrc": // Claude Code
	default:
		return false
	}
	info, err := os.Lstat(name)
	if err == nil && info.IsDir() {
		names, _ := listNames(name)
		return len(names) == 0
	}
	return absent(err) || err == nil && info.Size() == 0
}
