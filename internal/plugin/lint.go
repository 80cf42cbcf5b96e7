package plugin

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/markdown"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
)

// Lint reads the plugin's documents. The faults are malformed files and the signs of a copy that stopped
// half-way. The warnings name what a harness would pass over.
func (p *Parts) Lint() (faults, warnings []error) {
	faults = slices.Clone(p.faults)
	var prose strings.Builder
	for i, document := range slices.Concat(p.Skills, p.Commands, p.Agents) {
		body, err := p.Text(document.Path)
		front := markdown.ReadFrontmatter(body)
		prose.WriteString(body)
		switch {
		case err != nil:
			faults = append(faults, err)
		case text.Blank(body):
			faults = append(faults, p.fault(document.Path, "it is empty", cureCopy))
		case front.Line > 0 && !front.Closed:
			faults = append(faults, p.fault(document.Path, "its frontmatter is never closed",
				"add a line of --- below it, or "+cureCopy))
		case i < len(p.Skills) && front.Value("description") == "":
			warnings = append(warnings, p.fault(document.Path, "it has no description, so only Claude Code offers it",
				"add one to its frontmatter"))
		}
	}
	faults = append(faults, p.skillsWithoutFile(prose.String())...)
	return faults, slices.Concat(warnings, p.unreadSkills(), p.misplaced(), Misnamed(p.Dir, p.tree))
}

// skillsWithoutFile refuses a folder among the skills that has no SKILL.md, unless a document names it:
// skills may share a folder of scripts.
func (p *Parts) skillsWithoutFile(prose string) (faults []error) {
	if p.isFile(path.Join(skillsDir, SkillFile)) {
		return nil
	}
	for _, name := range p.children(skillsDir) {
		dir := path.Join(skillsDir, name)
		if name[0] == '.' || !p.isFolder(dir) || p.isFile(path.Join(dir, SkillFile)) {
			continue
		}
		holdsSkills := slices.ContainsFunc(p.withPrefix(dir+"/"), func(e Entry) bool { return path.Base(e.Path) == SkillFile })
		isShared := len(p.children(dir)) > 0 && strings.Contains(prose, name+"/")
		if !holdsSkills && !isShared {
			faults = append(faults, p.fault(path.Join(dir, SkillFile), "it is missing from its folder",
				cureCopy+", or move the folder out of "+skillsDir+"/"))
		}
	}
	return faults
}

// unreadSkills names the skills that lie too deep or too high in the skills' folder.
func (p *Parts) unreadSkills() (warnings []error) {
	skillFolders := map[string]bool{}
	for _, skill := range p.Skills {
		file, _ := p.resolve(skill.Path)
		skillFolders[path.Dir(skill.Path)], skillFolders[path.Dir(file.Path)] = true, true
	}
	inSkill := func(name string) bool {
		for name != "." && !skillFolders[name] {
			name = path.Dir(name)
		}
		return name != "."
	}
	for _, e := range p.withPrefix(skillsDir + "/") {
		name := path.Base(e.Path)
		tooHigh := path.Dir(e.Path) == skillsDir && path.Ext(name) == ".md" && name[0] != '.' && !isReadme(name)
		if (tooHigh || name == SkillFile) && !inSkill(e.Path) {
			warnings = append(warnings, p.fault(e.Path, "Claude Code reads no skill here", "save it as skills/NAME/"+SkillFile))
		}
	}
	return warnings
}

func isReadme(name string) bool { return strings.HasPrefix(strings.ToLower(name), "readme") }

// misplaced names the parts that lie beside the manifest, where Claude Code reads nothing else.
func (p *Parts) misplaced() (warnings []error) {
	for _, name := range p.children(manifestDir) {
		if slices.Contains(markers, name) || name == path.Dir(hooksFile) {
			fault := p.fault(path.Join(manifestDir, name), "nothing reads it here", "move it up, beside "+manifestDir)
			warnings = append(warnings, fault)
		}
	}
	return warnings
}

// meantPart returns the part that people give this name by mistake, or "".
func meantPart(name string) string {
	switch strings.ToLower(name) {
	case "skill", skillsDir:
		return skillsDir
	case "command", commandsDir:
		return commandsDir
	case "agent", agentsDir:
		return agentsDir
	case "hooks.json":
		return hooksFile
	case "mcp.json":
		return serversFile
	case "claude-plugin":
		return manifestDir
	case "skill.md":
		return SkillFile
	}
	return ""
}

// Misnamed warns of each name at the top of a plugin's folder that is meant for a part which the plugin lacks.
func Misnamed(dir string, tree fs.FS) (warnings []error) {
	entries, _ := fs.ReadDir(tree, ".")
	for _, e := range entries {
		right := meantPart(e.Name())
		if right == "" {
			continue
		}
		if _, err := fs.Lstat(tree, right); err != nil {
			warnings = append(warnings, &text.Error{
				File: path.Join(dir, e.Name()), Cause: "no harness reads it", Cure: "the nearest right name is " + right,
			})
		}
	}
	return warnings
}
