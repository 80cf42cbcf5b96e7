package guard

import (
	"os"
	"path"
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/layout"
)

// Strays is what a command left at the top level that does not belong there.
type Strays struct {
	Found   []Decision
	folders string
}

// StraysSince compares the top level with the snapshot for this id, and uses
// the snapshot up.
func (g *Guard) StraysSince(id string) (Strays, error) {
	if g.own == nil {
		return Strays{}, nil
	}
	before := g.takeSnapshot(id)
	if before == nil {
		return Strays{}, nil
	}
	names, err := listNames(g.own.dir)
	if err != nil {
		return Strays{}, text.InFile(g.own.dir, err)
	}
	slices.Sort(before)
	names = slices.DeleteFunc(names, func(name string) bool {
		_, was := slices.BinarySearch(before, name)
		return was || layout.IsTemp(name)
	})
	if len(names) == 0 {
		return Strays{}, nil
	}
	p, err := g.own.policy()
	if err != nil || !p.Limited() {
		return Strays{}, err
	}
	s := Strays{folders: p.WorkFolders()}
	for _, name := range names {
		d := p.Write(name)
		if p.isStray(name) && !isPlaceholder(g.own.dir+"/"+name) {
			if nameFault(name) != "" {
				d.Reason = BadName
			}
			s.Found = append(s.Found, d)
		}
	}
	return s, nil
}

// Message is what the agent is shown, or "" when there are no strays.
func (s Strays) Message() string {
	if len(s.Found) == 0 {
		return ""
	}
	var out strings.Builder
	for _, d := range s.Found {
		out.WriteString("[fs-guard-bash] stray path=" + text.Printable(d.Path) + " reason=" + string(d.Reason) + "\n")
	}
	out.WriteString("The command ran, and left the above at the top level of the account, where it may not stay. " +
		"Remove it, or move it under one of these: " + text.Printable(s.folders) + ".\n")
	return out.String()
}

// isPlaceholder reports an empty mount point of a harness's own sandbox. It
// stands at the top level for as long as any command runs, so the check after
// another command can see it.
func isPlaceholder(name string) bool {
	switch path.Base(name) {
	case ".agents", ".aws", ".codex", ".git": // Codex
	case ".bash_profile", ".bashrc", ".claude", ".gitconfig", ".gitmodules", ".idea", ".mcp.json",
		".profile", ".ripgreprc", ".vscode", ".zprofile", ".zshrc": // Claude Code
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
