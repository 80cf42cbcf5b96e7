package provision

import (
	"maps"
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/merge"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/specialist"
	"github.com/sitedesk/sitedesk-account/templates"
)

func isAgentFile(key string) bool { return strings.HasPrefix(key, "agents/") }

// agentFiles merges the files under templates/agents/, and reports or prunes those that have gone.
func (p *accountMerge) agentFiles() {
	templates := p.Platform.Texts().Agents
	for _, key := range slices.Sorted(maps.Keys(templates)) {
		p.agentFile(key, templates[key])
	}
	former := slices.AppendSeq(p.bases.Keys(), maps.Keys(p.Base.Agents))
	slices.Sort(former)
	for _, key := range slices.Compact(former) {
		if _, still := templates[key]; !still && isAgentFile(key) && key != specialist.RoutingFile &&
			p.dropped(key, key, p.Base.Agents[key], "file") {
			p.bases.Set(key, "")
		}
	}
}

func (p *accountMerge) agentFile(key, template string) {
	ours, exists, err := p.d.Read(key)
	isAdmin, base := key == specialist.RoutingFile, p.base(key, p.Base.Agents[key])
	// The built-in file stands in for a platform that has none, and never replaces a platform's.
	builtIn := isAdmin && p.Platform.Lacks(templates.AdminFile)
	switch {
	case isAdmin && err != nil:
		return // reconciling the routing lines reports it
	case exists && builtIn && !p.Platform.IsBuiltIn() && base != "" && base != template && !p.bases.Files[key].BuiltIn:
		return
	case exists && err == nil && base == "" && p.Side != merge.Ours:
		result, err := p.Cache.Merge(key, "", ours, template, merge.Report)
		if err == nil && len(result.Conflicts) > 0 {
			if !builtIn || p.Platform.IsBuiltIn() {
				p.d.Note(
					text.Printable(
						key,
					) + " stays as it is, since no earlier template of it is known; give --base to merge it, or --keep-edits to take only later changes",
				)
			}
			return
		}
	}
	p.fileOrLink(key, key, p.Base.Agents[key], template)
	if f, known := p.bases.Files[key]; known && isAdmin {
		f.BuiltIn = builtIn
		p.bases.Files[key] = f
	}
}
