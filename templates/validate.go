package templates

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/agentsmd"
	"github.com/sitedesk/sitedesk-account/internal/format/markdown"
	"github.com/sitedesk/sitedesk-account/internal/format/schema"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/guard"
	"github.com/sitedesk/sitedesk-account/internal/settings"
	"github.com/sitedesk/sitedesk-account/internal/specialist"
)

// validate looks above all for the signs of a copy that stopped half-way.
func (l *loader) validate(p *Platform) {
	if p.schema != nil {
		l.fail(schemaSource, p.schema.Check())
		for _, kind := range [...]schema.FenceKind{schema.Allowed, schema.Denied} {
			if len(p.schema.Rows(kind)) == 0 {
				l.refuse(schemaSource, "it has no "+kind.String()+" fence with rows", "add one, or "+cureCopy)
			}
		}
		for _, grant := range guard.NewPolicy(p.schema).Grants() {
			if grant.Refused != "" {
				l.warn(schemaSource, &text.Error{
					Line:  grant.Line,
					Cause: "this " + grant.Fence.String() + " row opens nothing: " + grant.Refused,
					Cure:  "name a narrower, plain path, or delete the row",
				})
			}
		}
	}
	l.checkClaims(p)
	for _, file := range slices.Sorted(maps.Keys(p.entries)) {
		if e := p.entries[file]; e.Kind.check != nil {
			e.Kind.check(l, SourceOf(file), p.sample(file))
		}
	}
	pair := p.texts.Settings
	if !p.lacks(contractSource) && !p.lacks(defaultsSource) {
		for _, defect := range settings.Lint(pair.Contract, pair.Defaults) {
			l.fail(path.Dir(contractSource)+"/"+defect.File, &text.Error{Line: defect.Line, Cause: defect.Message})
		}
	}
}

func (l *loader) checkSpecialist(file, raw string) {
	name, _ := specialist.NameOf(path.Base(file))
	l.fail(file, agentsmd.CheckName(name))
	s, _, _ := text.Decode(raw)
	if front := markdown.ReadFrontmatter(s); front.Line > 0 && !front.Closed {
		cure := "add a line of --- below it, or " + cureCopy
		l.fail(file, &text.Error{Line: 1, Cause: "its frontmatter is never closed", Cure: cure})
		return
	}
	for _, m := range specialist.Misreadings(name, raw) {
		l.warn(file, &text.Error{Line: m.Line, Cause: m.Cause, Cure: m.Cure})
	}
}

// checkClaims refuses two owners of one name, and a claim on a denied one.
func (l *loader) checkClaims(p *Platform) {
	owners := map[string]string{}
	if p.schema != nil && !l.refused[schemaSource] {
		for _, row := range p.schema.Rows(schema.Denied) {
			owners[strings.ToLower(row.Name)] = "the schema's " + schema.Denied.String() + " fence"
		}
	}
	for _, plugin := range p.plugins {
		file := ownedPath(plugin.Name)
		for _, e := range slices.Concat(plugin.Dirs, plugin.Files) {
			key, side := strings.ToLower(e.Name), fmt.Sprintf("the plugin %q", plugin.Name)
			if other, taken := owners[key]; taken {
				l.fail(file, &text.Error{
					Line:  plugin.lines[e.Name],
					Cause: fmt.Sprintf("%q is claimed by both %s and %s", e.Name, side, other),
					Cure:  "give it another name in one of them",
				})
			}
			owners[key] = side
		}
	}
}
