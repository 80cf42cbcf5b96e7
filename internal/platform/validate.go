package platform

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/agentsmd"
	"github.com/sitedesk/sitedesk-account/internal/format/markdown"
	"github.com/sitedesk/sitedesk-account/internal/format/schema"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/planner/settings"
	"github.com/sitedesk/sitedesk-account/internal/planner/specialists"
)

// validate looks at the parts that the directory has, above all for the signs
// of a copy that stopped half-way.
func (l *loader) validate(p *Platform) {
	pair := p.texts.Settings
	if len(l.faults) == 0 && p.schema == nil && p.admin == "" && len(p.texts.Specialists) == 0 && len(p.plugin) == 0 && pair == (settings.Pair{}) {
		l.refuse(".", "it holds no template and no plugin", "name the directory that holds templates/ and plugins/")
	}
	if p.schema != nil {
		l.fail(schemaFile, p.schema.Check())
		for _, kind := range [...]schema.FenceKind{schema.Allowed, schema.Denied} {
			if len(p.schema.Rows(kind)) == 0 {
				l.refuse(schemaFile, "it has no "+kind.String()+" fence with rows", "add one, or "+cureCopy)
			}
		}
	}
	_, err := agentsmd.Parse(p.admin)
	l.fail(adminFile, err)
	for _, name := range slices.Sorted(maps.Keys(p.texts.Specialists)) {
		file := specialists.PathIn(specialistsDir, name)
		l.fail(file, agentsmd.CheckName(name))
		s, _, _ := text.Decode(p.texts.Specialists[name])
		if front := markdown.ReadFrontmatter(s); front.Line > 0 && !front.Closed {
			l.fail(file, &text.Error{Line: 1, Cause: "its frontmatter is never closed", Cure: "add a line of --- below it, or " + cureCopy})
		}
	}
	if pair.Contract != "" && pair.Defaults != "" {
		for _, defect := range settings.Lint(pair.Contract, pair.Defaults) {
			l.fail(settingsDir+"/"+defect.File, &text.Error{Line: defect.Line, Cause: defect.Message})
		}
	}
}

// checkClaims refuses two owners of one name, and a claim on a denied one.
func (l *loader) checkClaims(p *Platform) {
	owners := map[string]string{}
	for _, row := range p.schema.Rows(schema.Denied) {
		owners[strings.ToLower(row.Name)] = "the schema's " + schema.Denied.String() + " fence"
	}
	for _, plugin := range p.plugin {
		for _, e := range slices.Concat(plugin.Dirs, plugin.Files) {
			key, side := strings.ToLower(e.Name), fmt.Sprintf("the plugin %q", plugin.Name)
			if other, taken := owners[key]; taken {
				l.refuse(ownedPath(plugin.Name), fmt.Sprintf("%q is claimed by both %s and %s", e.Name, side, other), "give it another name in one of them")
			}
			owners[key] = side
		}
	}
}
