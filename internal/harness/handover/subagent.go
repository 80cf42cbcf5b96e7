package handover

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
	Prompt          string
	Frontmatter     markdown.Frontmatter
}

// NewSubagent reads the decoded text of a subagent's file.
func NewSubagent(namespace, name, file string) Subagent {
	s := Subagent{Namespace: namespace, Name: name, Prompt: file, Frontmatter: markdown.ReadFrontmatter(file)}
	if s.Frontmatter.Closed {
		s.Prompt = file[s.Frontmatter.End:]
	}
	s.Prompt = strings.TrimLeft(s.Prompt, "\r\n")
	if text.Blank(s.Prompt) {
		s.Prompt = s.Description()
	}
	return s
}

// RoutingName is what work is handed to.
func (s Subagent) RoutingName() string { return s.Namespace + ":" + s.Name }

// Description is never empty, since harnesses demand one.
func (s Subagent) Description() string {
	return cmp.Or(s.Frontmatter.Value("description"), "The agent "+s.Name+".")
}

// ToolLimit is what its frontmatter allows.
func (s Subagent) ToolLimit() guard.ToolLimit { return guard.NewToolLimit(s.Name, s.Frontmatter) }
