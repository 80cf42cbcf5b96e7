package harness

import (
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/jsonedit"
)

// pi gets everything from one extension, so none of its own files needs to be merged with.

// piEquipment is what scripts/pi-handover.js has as the constant "given".
type piEquipment struct {
	Instructions string              `json:"instructions"`
	SkillPaths   []string            `json:"skillPaths,omitempty"`
	PromptPaths  []string            `json:"promptPaths,omitempty"`
	Servers      map[string]piServer `json:"servers"`
}

type piServer struct {
	Command  string            `json:"command,omitempty"`
	Args     []string          `json:"args,omitempty"`
	URL      string            `json:"url,omitempty"`
	Headers  map[string]string `json:"headers,omitempty"`
	Exposure string            `json:"exposure"`
}

// piSubcommands start no agent, and must be the first argument.
var piSubcommands = []string{"install", "remove", "uninstall", "update", "list", "config", "auth", "mcp"}

func (b *builder) givePi() error {
	if len(b.Instructions)+len(b.Plugins) == 0 {
		b.linkInHome(piExtension, "")
		return nil
	}
	const name = "handover.js"
	skipsHome := b.on.Direct && b.on.hasFlag("--no-extensions", "-ne", "--agent-dir") != ""
	switch {
	case !skipsHome && b.linkInHome(piExtension, b.path(name)):
	case !b.on.Direct:
		b.lack(Instructions, "", whyOthersIndirect)
		return nil
	case len(b.Args) > 0 && slices.Contains(piSubcommands, b.Args[0]):
		return nil
	default:
		b.flags("--extension", b.path(name))
	}
	given, err := b.piEquipment()
	script, _ := scripts.ReadFile("scripts/pi-handover.js") // It is embedded.
	b.file(name, "const given = "+jsonedit.Marshal(given)+";\n\n"+string(script))
	return err
}

func (b *builder) piEquipment() (piEquipment, error) {
	notes := b.skillNotes()
	if len(b.Specialists) > 0 {
		notes = append(notes, "You have no subagents here, so do yourself what they say to hand to a specialist.")
		b.lack(Subagents, "", whyPiSubagents)
	}
	given := piEquipment{Instructions: b.instructions(notes...), SkillPaths: b.skillFolders(), Servers: map[string]piServer{}}
	for _, p := range b.Plugins {
		for _, command := range p.Commands {
			template, err := readDocument(p, command)
			if err != nil {
				return given, err
			}
			// pi calls a command what its file is called.
			name := strings.ReplaceAll(p.Namespace+":"+command.Name, "/", ":")
			b.file("commands/"+name+".md", template)
			given.PromptPaths = []string{b.path("commands")}
		}
	}
	for _, s := range b.servers(whyStreamableOnly, "http", "streamable-http") {
		if s.url == "" {
			given.Servers[s.name] = piServer{Command: s.argv[0], Args: s.argv[1:], Exposure: "direct"}
		} else {
			given.Servers[s.name] = piServer{URL: s.url, Headers: s.expandedHeaders(), Exposure: "direct"}
		}
	}
	b.lackInPlugins(Subagents, whyPiSubagents)
	b.lackInPlugins(PluginHooks, whyNoHookFormat)
	b.lackInPlugins(Permissions, whyClaudeOnly)
	b.lackInPlugins(Extras, whyClaudeOnly)
	return given, nil
}
