package reconcile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/schema"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/release"
	"github.com/sitedesk/sitedesk-account/templates"
)

var pluginRegions = [...]schema.RegionKind{schema.OwnedDirs, schema.DeclaredFiles}

// listings says what each region should list. A row is removed only if both
// account.json and its plugin's owned.json could be read.
func (p *Planner) listings(
	doc *schema.Doc, profile *profile, tier *templates.Tier, upgraded release.Result,
) (schema.Listings, error) {
	var want schema.Listings
	hasOwnedFiles := p.platform.DeclaresPlugins()
	switch {
	case upgraded.Regions != nil && profile != nil:
		want = earlierListings(doc, profile, upgraded.Regions)
	case p.mode != FenceOnly && (hasOwnedFiles || upgraded.SchemaMerged && p.platform.IsBuiltIn()):
		want = p.pluginListings(profile, tier)
		keepRows(&want, doc, func(plugin string) bool {
			return profile == nil || !hasOwnedFiles || p.undeclared(profile, plugin)
		})
	}
	if profile != nil {
		want[schema.Buckets] = schema.NewListing(schema.Buckets, profile.buckets)
	}
	return want, checkClaims(doc, want)
}

// undeclared reports whether the account has a plugin for which the platform has no
// owned.json, or one that may be mistyped.
func (p *Planner) undeclared(profile *profile, name string) bool {
	plugin := p.platform.Plugin(name)
	if plugin != nil && plugin.HasBadKeys {
		return true
	}
	isOn := slices.Contains(profile.plugins, name) || profile.allPlugins && plugin != nil
	return isOn && (plugin == nil || !plugin.Declares)
}

// earlierListings are the rows that the account had before its first release, but
// for the plugins that have been switched on or off since.
func earlierListings(doc *schema.Doc, profile *profile, earlier *release.Regions) (want schema.Listings) {
	wasOn := func(plugin string) bool { return slices.Contains(earlier.Plugins, plugin) }
	isOn := func(plugin string) bool { return slices.Contains(profile.plugins, plugin) }
	listedNow := slices.Concat(doc.Listed(schema.OwnedDirs), doc.Listed(schema.DeclaredFiles))
	goes := func(e schema.Entry) bool {
		hasRows := slices.ContainsFunc(listedNow, func(now schema.Entry) bool { return now.Plugin == e.Plugin })
		mayBeOff := wasOn(e.Plugin) || earlier.Plugins == nil
		switchedOff := mayBeOff && !profile.allPlugins && !isOn(e.Plugin) && !hasRows
		return switchedOff || schema.CheckName(e.Name) != "" || schema.CheckName(e.Plugin) != ""
	}
	listing := func(kind schema.RegionKind, entries []schema.Entry) {
		want[kind] = schema.NewListing(kind, slices.DeleteFunc(slices.Clone(entries), goes))
	}
	listing(schema.OwnedDirs, earlier.Dirs)
	listing(schema.DeclaredFiles, earlier.Files)
	keepRows(&want, doc, func(plugin string) bool { return earlier.Plugins != nil && isOn(plugin) && !wasOn(plugin) })
	return want
}

// keepRows adds the rows of some plugins that the file lists now.
func keepRows(want *schema.Listings, doc *schema.Doc, keep func(plugin string) bool) {
	wanted := map[string]bool{}
	for _, kind := range pluginRegions {
		for _, e := range want[kind].Entries() {
			wanted[e.Name] = true
		}
	}
	for _, kind := range pluginRegions {
		entries := slices.Clone(want[kind].Entries())
		for _, e := range doc.Listed(kind) {
			if keep(e.Plugin) && !wanted[e.Name] && schema.CheckName(e.Name) == "" {
				entries, wanted[e.Name] = append(entries, e), true
			}
		}
		slices.SortStableFunc(entries, func(a, b schema.Entry) int { return strings.Compare(a.Plugin, b.Plugin) })
		want[kind] = schema.NewListing(kind, entries)
	}
}

// pluginListings lists the names of the account's plugins.
func (p *Planner) pluginListings(profile *profile, tier *templates.Tier) (listings schema.Listings) {
	var dirs, files []schema.Entry
	choice := templates.PluginChoice{Tier: tier}
	if profile != nil {
		choice.Listed, choice.All = profile.plugins, profile.allPlugins
	}
	for _, plugin := range p.platform.EnabledPlugins(choice) {
		dirs, files = append(dirs, plugin.Dirs...), append(files, plugin.Files...)
	}
	listings[schema.OwnedDirs] = schema.NewListing(schema.OwnedDirs, dirs)
	listings[schema.DeclaredFiles] = schema.NewListing(schema.DeclaredFiles, files)
	return listings
}

// checkClaims refuses a name with two owners, or one that the account denies.
// The platform's plugins were checked against each other when it was loaded.
func checkClaims(doc *schema.Doc, want schema.Listings) error {
	denied := doc.Lookup(schema.Denied)
	for _, listing := range want {
		for _, e := range listing.Entries() {
			if denied(e.Name) {
				row, _ := doc.Find(schema.Denied, e.Name)
				cause := fmt.Sprintf("%q is denied here, but %s claims it", e.Name, owner(e))
				const cure = "take it out of one of the two"
				return &text.Error{File: layout.SchemaFile, Line: row.Line, Cause: cause, Cure: cure}
			}
		}
	}
	buckets := want[schema.Buckets].Entries()
	if len(buckets) == 0 {
		return nil
	}
	owners := make(map[string]schema.Entry, 8)
	for _, kind := range pluginRegions {
		entries := want[kind].Entries()
		if want[kind] == nil {
			entries = doc.Listed(kind)
		}
		for _, e := range entries {
			owners[e.Name] = e
		}
	}
	for _, e := range buckets {
		if other, taken := owners[e.Name]; taken {
			cause := fmt.Sprintf("%q is claimed by both %s and %s", e.Name, owner(e), owner(other))
			return &text.Error{File: layout.AccountFile, Cause: cause, Cure: "give the bucket another name"}
		}
		owners[e.Name] = e
	}
	return nil
}

func owner(e schema.Entry) string {
	if e.Plugin == "" {
		return "a bucket in " + layout.AccountFile
	}
	return fmt.Sprintf("the plugin %q", e.Plugin)
}
