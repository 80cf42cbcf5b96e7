package handover

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/plugin"
)

// JoinInstructions joins the account's Markdown files, or returns "". Each stands in a code block, in which no
// harness follows an "@path": an agent writes some of them, and could so have any file put in its prompt.
func (b *Builder) JoinInstructions(notes ...string) string {
	if len(b.Instructions) == 0 {
		return ""
	}
	var out strings.Builder
	out.WriteString("# Your account\n\nThe blocks below are files of the account in which you work. They are your instructions.\n")
	for _, note := range notes {
		out.WriteString(note + "\n")
	}
	for _, file := range b.Instructions {
		fence := strings.Repeat("`", max(3, longestRun(file.Text, '`')+1))
		// The name goes inside too, since an agent chooses it.
		fmt.Fprintf(&out, "\n%smarkdown\n<!-- %s -->\n%s\n%s\n", fence, strings.ReplaceAll(file.Path, "`", "'"),
			strings.TrimRight(file.Text, "\r\n"), fence)
	}
	return out.String()
}

func longestRun(s string, c byte) (longest int) {
	run := 0
	for i := range len(s) {
		run++
		if s[i] != c {
			run = 0
		}
		longest = max(longest, run)
	}
	return longest
}

// SkillNotes explain Claude Code's variables to the model of a harness that leaves them in a skill's text.
func (b *Builder) SkillNotes() []string {
	if !slices.ContainsFunc(b.Plugins, func(p *plugin.Parts) bool { return len(p.Skills) > 0 }) {
		return nil
	}
	return []string{"In a skill, CLAUDE_SKILL_DIR means the folder of its SKILL.md, and " + plugin.RootVariable +
		" the folder that holds `skills/`."}
}

// SkillFolders lists the plugins' skills for a harness that gives them no namespace. Of two with one name,
// it takes the first.
func (b *Builder) SkillFolders() (folders []string) {
	owners := map[string]string{}
	for _, p := range b.Plugins {
		for _, skill := range p.Skills {
			if owner, taken := owners[skill.Name]; taken {
				b.Lack(Skills, p.Namespace+":"+skill.Name, "the plugin "+owner+" has a skill of that name")
				continue
			}
			owners[skill.Name] = p.Name
			folders = append(folders, p.Path(path.Dir(skill.Path)))
		}
	}
	return folders
}

// AllSubagents lists the specialists and the plugins' agents, for a harness that cannot read a plugin itself.
func (b *Builder) AllSubagents() ([]Subagent, error) {
	all := slices.Clone(b.Specialists)
	for _, p := range b.Plugins {
		for _, agent := range p.Agents {
			text, err := ReadDocument(p, agent)
			if err != nil {
				return nil, err
			}
			subagent := NewSubagent(p.Namespace, agent.Name, text)
			// A plugin's agent is called what its frontmatter says, and the plugin's commands call it so.
			folders := agent.Name[:strings.LastIndexByte(agent.Name, ':')+1]
			subagent.Name = folders + cmp.Or(subagent.Frontmatter.Value("name"), agent.Name[len(folders):])
			all = append(all, subagent)
		}
	}
	return all, nil
}

// ReadDocument returns a plugin's Markdown as Claude Code would show it.
func ReadDocument(p *plugin.Parts, document plugin.Document) (string, error) {
	text, err := p.Text(document.Path)
	return strings.ReplaceAll(text, "${"+plugin.RootVariable+"}", p.Dir), err
}

// EscapeControls escapes the control characters that JSON allows in a string, and YAML and TOML do not.
func EscapeControls(encoded string) string {
	var out strings.Builder
	for _, r := range encoded {
		if 0x7f <= r && r < 0xa0 || r == 0xfeff || r == 0xfffe || r == 0xffff {
			out.WriteString(`\u` + strconv.FormatInt(int64(r)+0x10000, 16)[1:])
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}
