package pi

import (
	_ "embed"
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/jsonedit"
	"github.com/sitedesk/sitedesk-account/internal/guard/hook"
	"github.com/sitedesk/sitedesk-account/internal/harness/handover"
)

// pi gets everything from one extension, so none of its own files needs to be merged with.

//go:embed handover.js
var handoverScript string

// equipment is what handover.js has as the constant "given".
type equipment struct {
	Instructions string                  `json:"instructions"`
	SkillPaths   []string                `json:"skillPaths,omitempty"`
	PromptPaths  []string                `json:"promptPaths,omitempty"`
	Servers      map[string]serverConfig `json:"servers"`
}

type serverConfig struct {
	Command  string            `json:"command,omitempty"`
	Args     []string          `json:"args,omitempty"`
	URL      string            `json:"url,omitempty"`
	Headers  map[string]string `json:"headers,omitempty"`
	Exposure string            `json:"exposure"`
}

// subcommands start no agent, and must be the first argument.
var subcommands = []string{"install", "remove", "uninstall", "update", "list", "config", "auth", "mcp"}

// Give adds to a hand-over what this harness gets.
func Give(b *handover.Builder) error {
	if len(b.Instructions)+len(b.Plugins) == 0 {
		b.LinkInHome(extensionLink, "")
		return nil
	}
	const name = "handover.js"
	skipsHome := b.On.Direct && b.On.HasFlag("--no-extensions", "-ne", "--agent-dir") != ""
	switch {
	case !skipsHome && b.LinkInHome(extensionLink, b.Path(name)):
	case !b.On.Direct:
		b.Lack(handover.Instructions, "", handover.WhyOthersIndirect)
		return nil
	case len(b.Args) > 0 && slices.Contains(subcommands, b.Args[0]):
		return nil
	default:
		b.AddFlags("--extension", b.Path(name))
	}
	given, err := equipmentOf(b)
	b.AddFile(name, "const given = "+jsonedit.Marshal(given)+";\n\n"+handoverScript)
	return err
}

func equipmentOf(b *handover.Builder) (equipment, error) {
	notes := b.SkillNotes()
	if len(b.Specialists) > 0 {
		notes = append(notes, "You have no subagents here, so do yourself what they say to hand to a specialist.")
		b.Lack(handover.Subagents, "", whyPiSubagents)
	}
	given := equipment{Instructions: b.JoinInstructions(notes...), SkillPaths: b.SkillFolders(), Servers: map[string]serverConfig{}}
	for _, p := range b.Plugins {
		for _, command := range p.Commands {
			template, err := handover.ReadDocument(p, command)
			if err != nil {
				return given, err
			}
			// pi calls a command what its file is called.
			name := strings.ReplaceAll(p.Namespace+":"+command.Name, "/", ":")
			b.AddFile("commands/"+name+".md", template)
			given.PromptPaths = []string{b.Path("commands")}
		}
	}
	for _, s := range b.ServersOf(handover.WhyStreamableOnly, "http", "streamable-http") {
		if s.URL == "" {
			given.Servers[s.Name] = serverConfig{Command: s.Argv[0], Args: s.Argv[1:], Exposure: "direct"}
		} else {
			given.Servers[s.Name] = serverConfig{URL: s.URL, Headers: s.ExpandedHeaders(), Exposure: "direct"}
		}
	}
	b.LackInPlugins(handover.Subagents, whyPiSubagents)
	b.LackInPlugins(handover.PluginHooks, handover.WhyNoHookFormat)
	b.LackInPlugins(handover.Permissions, handover.WhyClaudeOnly)
	b.LackInPlugins(handover.Extras, handover.WhyClaudeOnly)
	return given, nil
}

// whyPiSubagents is a reason that hooks status and run --dry-run share.
const whyPiSubagents = "it has no subagents"

// Absences lists what no start is given, or only some are.
func Absences() []handover.Absence {
	return []handover.Absence{
		{Harness: hook.Pi, Part: handover.Instructions, Why: handover.WhyOthersIndirect},
		{Harness: hook.Pi, Part: handover.Subagents, Why: whyPiSubagents},
		{Harness: hook.Pi, Part: handover.Servers, Why: handover.WhyStreamableOnly},
		{Harness: hook.Pi, Part: handover.PluginHooks, Why: handover.WhyNoHookFormat},
		{Harness: hook.Pi, Part: handover.Permissions + ", " + handover.Extras, Why: handover.WhyClaudeOnly},
	}
}

var extensionLink = handover.HomeLink{Harness: hook.Pi, Name: "extensions/sitedesk-account-handover.js"}

// Links lists the links that a hand-over may put in the home.
func Links() []handover.HomeLink { return []handover.HomeLink{extensionLink} }
