// Package handover collects what a start must do for a harness to get an account's
// instructions, specialists and plugins. Each harness's package adds its part.
package handover

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/guard/sandbox"
	"github.com/sitedesk/sitedesk-account/internal/harness/cmdline"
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
	cmdline.Start
	Harnesses []string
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

	// UpdateSettings, unless it is nil, brings a harness's settings in the private home in line.
	UpdateSettings func(context.Context) error
}

// Builder makes a Handover.
type Builder struct {
	Handover
	Equipment
	On      Occasion
	harness string // whose turn it is
}

// digestMark stands for the digest in paths until all the files, from which it is made, are known.
const digestMark = "digest-of-the-handed-over-files"

// Make works out how each harness of a start gets the equipment. give has each one's way, by its name.
func Make(e Equipment, on Occasion, give map[string]func(*Builder) error) (Handover, error) {
	b := &Builder{Equipment: e, On: on, Handover: Handover{
		Files: map[string]string{}, Links: map[string]string{}, Home: map[string]string{}, Args: on.Args,
	}}
	for _, b.harness = range on.Harnesses {
		if err := give[b.harness](b); err != nil {
			return Handover{}, err
		}
	}
	b.fillInDigest()
	return b.Handover, nil
}

// fillInDigest names the folder after what it holds. So starts that overlap share one or have one each, and its
// path, which some harnesses put in the prompt, does not defeat the model's cache.
func (b *Builder) fillInDigest() {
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

// Path is where a name of the present harness will lie.
func (b *Builder) Path(name string) string {
	return filepath.Join(b.On.Folders, digestMark, b.harness, name)
}

// AddFile adds a file, and returns its path.
func (b *Builder) AddFile(name, data string) string {
	b.Files[path.Join(b.harness, name)] = data
	return b.Path(name)
}

// AddFlags go before the caller's arguments, so that theirs win and a prompt stays last.
func (b *Builder) AddFlags(flags ...string) { b.Args = slices.Concat(flags, b.Args) }

// IsOurs reports whether a path is one that a hand-over gave, now or to a start that this one descends from.
func (b *Builder) IsOurs(name string) bool { return strings.HasPrefix(name, b.On.Folders+"/") }

// A HomeLink is a name in a harness's folder in the private home, at which a hand-over puts a link.
type HomeLink struct {
	Harness string // "" for the home itself
	Name    string
}

// Path is absolute.
func (l HomeLink) Path() string { return filepath.Join(HomeOf(l.Harness), l.Name) }

// HomeOf is a harness's folder in the home.
func HomeOf(h string) string {
	if h == "" {
		return os.Getenv("HOME")
	}
	dir, _ := sandbox.HarnessDir(h) // It fails only without a HOME, and a private one is always set.
	return dir
}

// LinkInHome plans a link in the private home, or with no target its removal. It reports false, and plans
// nothing, if there is no such home or somebody else's file has the name.
func (b *Builder) LinkInHome(link HomeLink, target string) bool {
	name := link.Path()
	if !b.On.PrivateHome {
		return false
	}
	if _, err := os.Lstat(name); err == nil {
		if present, _ := os.Readlink(name); !b.IsOurs(present) {
			return false
		}
	}
	b.Home[name] = target
	return true
}

// Lack notes something that the present harness is not given.
func (b *Builder) Lack(part Part, name, why string) {
	b.Absent = append(b.Absent, Absence{Harness: b.harness, Part: part, Name: name, Why: why})
}

// Lose is lack for what the harness could have been given, but for this start's circumstances.
func (b *Builder) Lose(part Part, why string) {
	b.Lack(part, "", why)
	b.Warnings = append(b.Warnings, fmt.Sprintf("%s is not given the account's %s: %s", b.harness, part, why))
}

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
