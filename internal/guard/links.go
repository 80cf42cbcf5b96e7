package guard

import (
	"io/fs"
	"path"

	"github.com/sitedesk/sitedesk-account/internal/layout"
)

// foldersThatRun are those in which a harness finds hooks, MCP servers and plugins.
var foldersThatRun = [...]string{
	layout.ClaudeDir + "/agents", layout.ClaudeDir + "/commands", layout.ClaudeDir + "/hooks", layout.ClaudeDir + "/skills",
	".agents", ".codex", ".opencode", ".pi",
}

// LinksThatRun lists the links at or below the folders of an account whose content a
// harness runs outside the sandbox. What such a link leads to must be closed like the folder.
func (d *Disk) LinksThatRun(account string) (links []string) {
	listed := map[string]bool{}
	var visit func(name string)
	visit = func(name string) {
		found := d.probe(name)
		if found.link != "" {
			links = append(links, name)
		}
		if !found.exists || path.Base(name) == "node_modules" || listed[d.Real(name)] {
			return
		}
		listed[d.Real(name)] = true
		// What cannot be listed here cannot be listed by the harness either.
		_, _ = findEntry(name, func(entry string, kind fs.FileMode) bool {
			if kind == fs.ModeDir || kind == fs.ModeSymlink {
				visit(entry)
			}
			return false
		})
	}
	for _, folder := range foldersThatRun {
		visit(account + "/" + folder)
	}
	return links
}

// decideLinkTarget keeps a file tool from what a harness reaches through one of LinksThatRun.
func (g *Guard) decideLinkTarget(a *account, rel string) Decision {
	for _, link := range g.disk.LinksThatRun(a.real) {
		if within(path.Join(a.real, rel), g.disk.Real(link)) {
			shown, _ := Below(link, a.real)
			return Decision{Path: rel}.block(AccountMachinery, 0,
				shown+" leads there, and a harness runs what it holds outside the sandbox", AskOperator)
		}
	}
	return Decision{}
}
