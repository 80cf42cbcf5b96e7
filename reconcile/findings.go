package reconcile

import (
	"fmt"
	"slices"

	"github.com/sitedesk/sitedesk-account/internal/format/schema"
	"github.com/sitedesk/sitedesk-account/internal/guard"
	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/privacy"
	"github.com/sitedesk/sitedesk-account/internal/specialist"
	"github.com/sitedesk/sitedesk-account/templates"
)

// reportProfile reports what is amiss in account.json.
func (p *Planner) reportProfile(d *plan.Draft, profile *profile) {
	if profile == nil {
		return
	}
	for _, doubt := range profile.doubts {
		d.Report(plan.ProfileMisread, layout.AccountFile, doubt.Line, doubt.Message)
	}
	if p.platform.IsBuiltIn() || p.mode == FenceOnly { // no plugin is known to be missing
		return
	}
	for _, name := range profile.plugins {
		if p.platform.Plugin(name) == nil {
			message := fmt.Sprintf("it enables the plugin %q, which the platform lacks; the plugin's rows stay", name)
			d.Report(plan.PluginMissing, layout.AccountFile, 0, message)
		}
	}
}

// reportFences reports what is amiss with the fences, and returns their rules.
func reportFences(d *plan.Draft, doc *schema.Doc) *topLevel {
	if i := slices.IndexFunc(doc.Fences, func(f schema.Fence) bool { return f.IsOwn(schema.Declared) }); i >= 0 {
		message := "this declared-files fence stands outside the sitedesk markers; " +
			"its rows count, so switch the older merge off and delete it"
		d.Report(plan.LegacyRegions, layout.SchemaFile, doc.Fences[i].Line, message)
	}
	if kind, line := doc.Inexact(); line > 0 {
		message := "the older scripts would misread the " + kind.String() + " fence; " +
			"write it unindented, in UTF-8 with LF, and with one TAB between columns"
		d.Report(plan.LegacyUnreadable, layout.SchemaFile, line, message)
	}
	if len(doc.Rows(schema.Allowed)) == 0 {
		message := "it has no allowed-top-level fence with rows, so any top-level name may be made; " +
			"copy the fence from the platform's template"
		d.Report(plan.NoAllowedFence, layout.SchemaFile, 0, message)
	}
	return new(topLevelOf(doc))
}

// reportMissingRows names the deny rows of the account's release that its schema lacks.
func reportMissingRows(d *plan.Draft, doc *schema.Doc, release *templates.Platform) {
	has := doc.Lookup(schema.Denied)
	for _, row := range release.Schema().Rows(schema.Denied) {
		if !has(row.Name) {
			message := fmt.Sprintf("it lacks the deny row %q of its release; run reconcile", row.Name)
			d.Report(plan.DenyRowMissing, layout.SchemaFile, 0, message)
		}
	}
}

// topLevel is what a schema says of the account's top level.
type topLevel struct {
	fenced bool
	closed []string        // git's patterns for the names that agents may not write
	known  map[string]bool // the names that are no strays; nil if none is one
}

func topLevelOf(doc *schema.Doc) topLevel {
	top := topLevel{fenced: len(doc.Rows(schema.Denied)) > 0}
	top.closed = privacy.ClosedPatterns(doc)
	if allowed := doc.Rows(schema.Allowed); len(allowed) > 0 {
		names := append(guard.NewPolicy(doc).GrantedNames(), specialist.StoreFile, layout.WorktreeFile, layout.QuarantineDir)
		for _, row := range append(allowed, doc.Rows(schema.Declared)...) {
			names = append(names, row.Name)
		}
		top.known = map[string]bool{}
		for _, name := range names {
			top.known[name] = true
		}
	}
	return top
}

// reportStrays does nothing without a schema that could be read.
func (top *topLevel) reportStrays(d *plan.Draft) {
	if top == nil {
		return
	}
	d.Fenced = top.fenced
	for _, name := range top.strays(d) {
		d.Report(plan.Stray, name, 0, "it is not in the allowed fence; move it, or add its name there")
	}
}

// strays lists the top-level names that have no place in the account, in order.
func (top topLevel) strays(d *plan.Draft) []string {
	entries, err := d.List(".") // also for the temporary files of a killed run
	d.Fail(err)
	var strays []string
	for _, e := range entries {
		if top.known != nil && !top.known[e.Name] {
			strays = append(strays, e.Name)
		}
	}
	slices.Sort(strays)
	return strays
}
