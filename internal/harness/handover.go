package harness

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/guard/sandbox"
	"github.com/sitedesk/sitedesk-account/internal/plugin"
)

// Equipment is what an account has for its agents. The zero value is nothing, as under --plain.
type Equipment struct {
	Account      string // its folder
	Instructions []Instruction
	Specialists  []Subagent
	Plugins      []*plugin.Parts
	Memory       string // a folder in which the agent may keep notes, or ""
}

// Instruction is a Markdown file of the account.
type Instruction struct{ Path, Text string }

// Occasion is the start for which equipment is handed over.
type Occasion struct {
	Start
	Harnesses []Harness
	// Direct is set if the command is the one harness itself, so that it can be given flags.
	Direct bool
	// PrivateHome is set if HOME is the account's own. No other home is written to.
	PrivateHome bool
	// CodexConfined is set if Codex runs in the sandbox, where it asks for no approval.
	CodexConfined bool
	// Folders holds a folder of files for each hand-over. No agent may write there.
	Folders string
}

// Handover is all that must be done for a start to have its equipment. Making one writes nothing.
type Handover struct {
	Digest string            // names its folder, in Occasion.Folders
	Files  map[string]string // by path in that folder
	Links  map[string]string // targets, by path in that folder
	// Home gives the target of each link in the private home, by its absolute path. "" means no link.
	Home     map[string]string
	Args     []string // in place of the start's
	Env      []string // as NAME=VALUE
	Absent   []Absence
	Warnings []string

	claudeHome *claudeAdditions // for the private home's settings.json; nil leaves that alone
}

// builder makes a Handover.
type builder struct {
	Handover
	Equipment
	on      Occasion
	harness Harness // whose turn it is
}

// digestMark stands for the digest in paths until all the files, from which it is made, are known.
const digestMark = "digest-of-the-handed-over-files"

// HandOver works out how each harness of a start gets the equipment.
func HandOver(e Equipment, on Occasion) (Handover, error) {
	b := &builder{Equipment: e, on: on, Handover: Handover{
		Files: map[string]string{}, Links: map[string]string{}, Home: map[string]string{}, Args: on.Args,
	}}
	give := map[Harness]func() error{Claude: b.giveClaude, Codex: b.giveCodex, OpenCode: b.giveOpenCode, Pi: b.givePi}
	for _, b.harness = range on.Harnesses {
		if err := give[b.harness](); err != nil {
			return Handover{}, err
		}
	}
	b.fillInDigest()
	return b.Handover, nil
}

// fillInDigest names the folder after what it holds. So starts that overlap share one or have one each, and its
// path, which some harnesses put in the prompt, does not defeat the model's cache.
func (b *builder) fillInDigest() {
	sum := sha256.New()
	for _, members := range []map[string]string{b.Files, b.Links} {
		for _, name := range slices.Sorted(maps.Keys(members)) {
			fmt.Fprintf(sum, "%q %d %s", name, len(members[name]), members[name])
		}
	}
	b.Digest = fmt.Sprintf("%x", sum.Sum(nil)[:16])
	fill := strings.NewReplacer(digestMark, b.Digest).Replace
	for _, members := range []map[string]string{b.Files, b.Home} {
		for name, value := range members {
			members[name] = fill(value)
		}
	}
	b.Args = slices.Clone(b.Args)
	for _, list := range [][]string{b.Args, b.Env} {
		for i, value := range list {
			list[i] = fill(value)
		}
	}
}

// path is where a name of the present harness will lie.
func (b *builder) path(name string) string {
	return filepath.Join(b.on.Folders, digestMark, string(b.harness), name)
}

// file adds a file, and returns its path.
func (b *builder) file(name, data string) string {
	b.Files[path.Join(string(b.harness), name)] = data
	return b.path(name)
}

// flags go before the caller's arguments, so that theirs win and a prompt stays last.
func (b *builder) flags(flags ...string) { b.Args = slices.Concat(flags, b.Args) }

// isOurs reports whether a path is one that a hand-over gave, now or to a start that this one descends from.
func (b *builder) isOurs(name string) bool { return strings.HasPrefix(name, b.on.Folders+"/") }

// A homeLink is a name in a harness's folder in the private home, at which a hand-over puts a link.
type homeLink struct {
	harness Harness // "" for the home itself
	name    string
}

var (
	claudeRule        = homeLink{Claude, "rules/sitedesk-account.md"}
	codexInstructions = homeLink{Codex, "AGENTS.md"}
	codexRoles        = homeLink{Codex, "agents/sitedesk-account"}
	codexSkills       = homeLink{"", ".agents/skills/sitedesk-account"}
	piExtension       = homeLink{Pi, "extensions/sitedesk-account-handover.js"}
)

// HomeLinks lists the paths of all the links that a hand-over may put in the home.
func HomeLinks() (paths []string) {
	for _, link := range []homeLink{claudeRule, codexInstructions, codexRoles, codexSkills, piExtension} {
		paths = append(paths, link.path())
	}
	return paths
}

func (l homeLink) path() string { return filepath.Join(homeOf(l.harness), l.name) }

// homeOf is a harness's folder in the home.
func homeOf(h Harness) string {
	if h == "" {
		return os.Getenv("HOME")
	}
	dir, _ := sandbox.HarnessDir(string(h)) // It fails only without a HOME, and a private one is always set.
	return dir
}

// linkInHome plans a link in the private home, or with no target its removal. It reports false, and plans
// nothing, if there is no such home or somebody else's file has the name.
func (b *builder) linkInHome(link homeLink, target string) bool {
	name := link.path()
	if !b.on.PrivateHome {
		return false
	}
	if _, err := os.Lstat(name); err == nil {
		if present, _ := os.Readlink(name); !b.isOurs(present) {
			return false
		}
	}
	b.Home[name] = target
	return true
}

// lack notes something that the present harness is not given.
func (b *builder) lack(part Part, name, why string) {
	b.Absent = append(b.Absent, Absence{Harness: b.harness, Part: part, Name: name, Why: why})
}

// lose is lack for what the harness could have been given, but for this start's circumstances.
func (b *builder) lose(part Part, why string) {
	b.lack(part, "", why)
	b.Warnings = append(b.Warnings, fmt.Sprintf("%s is not given the account's %s: %s", b.harness, part, why))
}

// instructions joins the account's Markdown files, or returns "". Each stands in a code block, in which no
// harness follows an "@path": an agent writes some of them, and could so have any file put in its prompt.
func (b *builder) instructions(notes ...string) string {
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

// skillNotes explain Claude Code's variables to the model of a harness that leaves them in a skill's text.
func (b *builder) skillNotes() []string {
	if !slices.ContainsFunc(b.Plugins, func(p *plugin.Parts) bool { return len(p.Skills) > 0 }) {
		return nil
	}
	return []string{"In a skill, CLAUDE_SKILL_DIR means the folder of its SKILL.md, and " + plugin.RootVariable +
		" the folder that holds `skills/`."}
}

// skillFolders lists the plugins' skills for a harness that gives them no namespace. Of two with one name,
// it takes the first.
func (b *builder) skillFolders() (folders []string) {
	owners := map[string]string{}
	for _, p := range b.Plugins {
		for _, skill := range p.Skills {
			if owner, taken := owners[skill.Name]; taken {
				b.lack(Skills, p.Namespace+":"+skill.Name, "the plugin "+owner+" has a skill of that name")
				continue
			}
			owners[skill.Name] = p.Name
			folders = append(folders, p.Path(path.Dir(skill.Path)))
		}
	}
	return folders
}

// subagents lists the specialists and the plugins' agents, for a harness that cannot read a plugin itself.
func (b *builder) subagents() ([]Subagent, error) {
	all := slices.Clone(b.Specialists)
	for _, p := range b.Plugins {
		for _, agent := range p.Agents {
			text, err := readDocument(p, agent)
			if err != nil {
				return nil, err
			}
			subagent := NewSubagent(p.Namespace, agent.Name, text)
			// A plugin's agent is called what its frontmatter says, and the plugin's commands call it so.
			folders := agent.Name[:strings.LastIndexByte(agent.Name, ':')+1]
			subagent.Name = folders + cmp.Or(subagent.front.Value("name"), agent.Name[len(folders):])
			all = append(all, subagent)
		}
	}
	return all, nil
}

// readDocument returns a plugin's Markdown as Claude Code would show it.
func readDocument(p *plugin.Parts, document plugin.Document) (string, error) {
	text, err := p.Text(document.Path)
	return strings.ReplaceAll(text, "${"+plugin.RootVariable+"}", p.Dir), err
}
