package fences

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/schema"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/layout"
)

var pluginRegions = [...]schema.RegionKind{schema.OwnedDirs, schema.DeclaredFiles}

// listings says what each region should list. A row is removed only if both
// account.json and its plugin's owned.json could be read.
func (p *Planner) listings(doc *schema.Doc, profile *profile, fromTemplate bool) (schema.Listings, error) {
	var want schema.Listings
	hasOwnedFiles := p.platform.DeclaresPlugins()
	if hasOwnedFiles || (fromTemplate && p.platform.Dir() == "") {
		want = p.pluginListings(profile)
		if profile == nil || !hasOwnedFiles {
			keepRows(&want, doc, func(string) bool { return true })
		} else if undeclared := p.undeclared(profile); len(undeclared) > 0 {
			keepRows(&want, doc, func(plugin string) bool { return undeclared[plugin] })
		}
	}
	if profile != nil {
		want[schema.Buckets] = schema.NewListing(schema.Buckets, profile.buckets)
	}
	return want, checkClaims(doc, want)
}

// undeclared is the account's plugins for which the platform has no owned.json.
func (p *Planner) undeclared(profile *profile) map[string]bool {
	undeclared := map[string]bool{}
	for _, name := range profile.plugins {
		if plugin := p.platform.Plugin(name); plugin == nil || !plugin.Declares {
			undeclared[name] = true
		}
	}
	for _, plugin := range p.platform.Plugins() {
		if profile.allPlugins && !plugin.Declares {
			undeclared[plugin.Name] = true
		}
	}
	return undeclared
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
func (p *Planner) pluginListings(profile *profile) (listings schema.Listings) {
	var dirs, files []schema.Entry
	for _, plugin := range p.platform.Plugins() {
		if plugin.Always || (profile != nil && (profile.allPlugins || slices.Contains(profile.plugins, plugin.Name))) {
			dirs, files = append(dirs, plugin.Dirs...), append(files, plugin.Files...)
		}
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
				return &text.Error{File: layout.SchemaFile, Line: row.Line, Cause: cause, Cure: "take it out of one of the two"}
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
