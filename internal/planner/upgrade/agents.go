package upgrade

import (
	"maps"
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/agentsmd"
	"github.com/sitedesk/sitedesk-account/internal/format/merge"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/planner/specialists"
	"github.com/sitedesk/sitedesk-account/internal/platform"
)

func isAgentFile(key string) bool { return strings.HasPrefix(key, "agents/") }

// agentFiles merges the files under templates/agents/, and reports or prunes those that have gone.
func (p *pass) agentFiles() {
	templates := p.Platform.Texts().Agents
	for _, key := range slices.Sorted(maps.Keys(templates)) {
		p.agentFile(key, templates[key])
	}
	former := slices.AppendSeq(p.bases.keys(), maps.Keys(p.Base.Agents))
	slices.Sort(former)
	for _, key := range slices.Compact(former) {
		if _, still := templates[key]; !still && isAgentFile(key) && key != specialists.RoutingFile &&
			p.dropped(key, key, p.Base.Agents[key], "file") {
			p.bases.set(key, "")
		}
	}
}

func (p *pass) agentFile(key, template string) {
	ours, exists, err := p.d.Read(key)
	isAdmin, base := key == specialists.RoutingFile, p.base(key, p.Base.Agents[key])
	// The built-in file stands in for a platform that has none, and never replaces a platform's.
	builtIn := isAdmin && p.Platform.Lacks(platform.AdminFile)
	switch {
	case isAdmin && err != nil:
		return // reconciling the routing lines reports it
	case exists && builtIn && !p.Platform.IsBuiltIn() && base != "" && base != template && !p.bases.Files[key].BuiltIn:
		return
	case exists && err == nil && base == "" && p.Side != merge.Ours:
		result, err := p.Cache.merge(key, "", ours, template, merge.Report)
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

// mergeAdmin leaves the routing lines out of the comparison.
func mergeAdmin(base, ours, theirs string, side merge.Side) (merge.Result, error) {
	return merge.Around(base, ours, theirs, side, func(raw string) ([]merge.Item, error) {
		file, err := agentsmd.Parse(raw)
		if err != nil {
			return nil, err
		}
		items := make([]merge.Item, len(file.Lines))
		for i, line := range file.Lines {
			items[i] = merge.Item{
				First: line.Number,
				Last:  line.Number + strings.Count(strings.TrimSuffix(file.Entry(i).Text, "\n"), "\n"),
			}
		}
		return items, nil
	})
}
