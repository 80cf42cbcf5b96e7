package handover

import (
	"cmp"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/plugin"
)

// Server is a plugin's MCP server for a harness that does not know Claude Code's variables.
type Server struct {
	Name string

	Argv      []string // of a local one
	Variables []string // those of the environment that it uses

	URL     string            // of a remote one, expanded
	Headers map[string]string // as the plugin has them
	Expand  func(string) string
}

// Reference matches ${NAME} and ${NAME:-DEFAULT}. It is compiled late, since the guard links this package.
var Reference = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\$\{([A-Za-z_][A-Za-z0-9_]*)(?::-([^}]*))?\}`)
})

// pluginVariables are those that Claude Code sets for a plugin's programs.
func (b *Builder) pluginVariables(p *plugin.Parts) map[string]string {
	return map[string]string{
		plugin.RootVariable:  p.Dir,
		"CLAUDE_PROJECT_DIR": b.Account,
		pluginDataVariable:   b.On.Folders + "-data/" + p.Name,
	}
}

const pluginDataVariable = "CLAUDE_PLUGIN_DATA"

// Preamble is shell code that gives a plugin's program those variables.
func (b *Builder) Preamble(p *plugin.Parts) string {
	variables := b.pluginVariables(p)
	code := "export"
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		code += " " + name + "=" + text.ShellQuote(variables[name])
	}
	return code + `; [ -d "$` + pluginDataVariable + `" ] || mkdir -p "$` + pluginDataVariable + `"; `
}

// shellWord quotes a value so that a shell expands its references, and nothing else. So no secret
// of the environment is written into a file or a command line.
func shellWord(value string) string {
	var word strings.Builder
	end := 0
	for _, match := range Reference().FindAllStringSubmatchIndex(value, -1) {
		if match[0] > end {
			word.WriteString(text.ShellQuote(value[end:match[0]]))
		}
		word.WriteString(`"${` + value[match[2]:match[3]])
		if match[4] >= 0 {
			word.WriteString(":-" + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "$", `\$`, "`", "\\`").Replace(value[match[4]:match[5]]))
		}
		word.WriteString(`}"`)
		end = match[1]
	}
	if end < len(value) || end == 0 {
		word.WriteString(text.ShellQuote(value[end:]))
	}
	return word.String()
}

// ShellWords is a command for a shell.
func ShellWords(program string, args []string) string {
	words := []string{shellWord(program)}
	for _, arg := range args {
		words = append(words, shellWord(arg))
	}
	return strings.Join(words, " ")
}

// ServersOf lists the plugins' MCP servers, but for the remote ones of a type that the present harness lacks.
func (b *Builder) ServersOf(why string, types ...string) (all []Server) {
	taken := map[string]bool{}
	for _, p := range b.Plugins {
		for _, given := range p.Servers {
			// The harnesses take only these characters, and some make no difference between "-" and "_".
			name := strings.Map(wordCharacter, p.Namespace+"_"+given.Name)
			switch {
			case given.Command == "" && !slices.Contains(types, cmp.Or(given.Type, "http")):
				b.Lack(Servers, p.Namespace+":"+given.Name, why)
			case taken[name]:
				b.Lack(Servers, p.Namespace+":"+given.Name, "another has the name "+name)
			case given.Command == "":
				all = append(all, b.remoteServer(name, p, given))
			default:
				all = append(all, b.localServer(name, p, given))
			}
			taken[name] = true
		}
	}
	return all
}

func wordCharacter(r rune) rune {
	if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' {
		return r
	}
	return '_'
}

func (b *Builder) localServer(name string, p *plugin.Parts, given plugin.Server) Server {
	code := b.Preamble(p)
	if given.Cwd != "" {
		code += "cd " + shellWord(given.Cwd) + " || exit; "
	}
	// The words are expanded first, so that none sees a variable which env sets.
	code += "set -- " + ShellWords(given.Command, given.Args) + "; "
	for _, key := range slices.Sorted(maps.Keys(given.Env)) {
		code += "export " + text.ShellQuote(key) + "=" + shellWord(given.Env[key]) + "; "
	}
	s := Server{Name: name, Argv: []string{"/bin/sh", "-c", code + `exec "$@"`}}
	own := b.pluginVariables(p)
	for _, match := range Reference().FindAllStringSubmatch(given.Raw, -1) {
		if own[match[1]] == "" && !slices.Contains(s.Variables, match[1]) {
			s.Variables = append(s.Variables, match[1])
		}
	}
	return s
}

func (b *Builder) remoteServer(name string, p *plugin.Parts, given plugin.Server) Server {
	own := b.pluginVariables(p)
	expand := func(value string) string {
		return Reference().ReplaceAllStringFunc(value, func(whole string) string {
			match := Reference().FindStringSubmatch(whole)
			return cmp.Or(own[match[1]], os.Getenv(match[1]), match[2])
		})
	}
	return Server{Name: name, URL: expand(given.URL), Headers: given.Headers, Expand: expand}
}

// ExpandedHeaders gives a remote server's headers with their variables filled in.
func (s Server) ExpandedHeaders() map[string]string {
	headers := map[string]string{}
	for name, value := range s.Headers {
		headers[name] = s.Expand(value)
	}
	return headers
}
