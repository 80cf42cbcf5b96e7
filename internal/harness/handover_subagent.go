package harness

import (
	"cmp"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/markdown"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/guard"
)

// Subagent is a specialist, or an agent of a plugin. Each harness gets a definition that is written anew from it,
// so no key of its frontmatter passes unless it is asked for by name.
type Subagent struct {
	Namespace, Name string
	prompt          string
	front           markdown.Frontmatter
}

// NewSubagent reads the decoded text of a subagent's file.
func NewSubagent(namespace, name, file string) Subagent {
	s := Subagent{Namespace: namespace, Name: name, prompt: file, front: markdown.ReadFrontmatter(file)}
	if s.front.Closed {
		s.prompt = file[s.front.End:]
	}
	s.prompt = strings.TrimLeft(s.prompt, "\r\n")
	if text.Blank(s.prompt) {
		s.prompt = s.description()
	}
	return s
}

// RoutingName is what work is handed to.
func (s Subagent) RoutingName() string { return s.Namespace + ":" + s.Name }

func (s Subagent) description() string {
	return cmp.Or(s.front.Value("description"), "The agent "+s.Name+".")
}

func (s Subagent) toolLimit() guard.ToolLimit { return guard.NewToolLimit(s.Name, s.front) }
