package templates

import (
	"maps"
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/settings"
	"github.com/sitedesk/sitedesk-account/internal/specialist"
)

// Entry is one file that an account should have.
type Entry struct {
	Data       string
	Executable bool
	Kind       *Kind
	// BuiltIn says that the platform lacks this template, and the built-in one stands in.
	BuiltIn bool
	// Withheld says that the profile does not get this file. An account that has
	// it keeps it in its records, with its edits, until it is wanted again.
	Withheld bool
	// Err says why the file could not be made for the profile. It fails that file alone.
	Err error
}

// Render gives the files that an account with this profile should have, by
// their paths in the account. The caller must not change the map.
func (p *Platform) Render(profile Profile) (map[string]Entry, error) {
	if p.profileErr != nil {
		return nil, p.profileErr
	}
	if !p.DependsOnProfile() {
		return p.entries, nil
	}
	profile = p.Resolve(profile)
	entries, values := maps.Clone(p.entries), profile.allValues()
	for file, template := range p.withValues {
		entry := entries[file]
		entry.Data, entry.Err = fill(file, template, values)
		entries[file] = entry
	}
	for _, name := range profile.Limits.Withheld() {
		file := specialist.PathIn(specialist.LiveDir, name)
		if entry, has := entries[file]; has {
			// A value that only this file needs is not missed.
			entry.Withheld, entry.Err = true, nil
			entries[file] = entry
		}
	}
	entry := entries[settings.DefaultsPath]
	if profile.Limits != nil && len(profile.Limits.Settings) > 0 && entry.Err == nil {
		entry.Data, entry.Err = p.defaultsFor(profile.Limits, entry.Data)
		entries[settings.DefaultsPath] = entry
	}
	return entries, nil
}

// ProfileFiles lists the files whose text may differ between profiles.
func (p *Platform) ProfileFiles() []string {
	files := slices.Collect(maps.Keys(p.withValues))
	if len(p.tiers) > 0 {
		files = append(files, settings.DefaultsPath)
	}
	return files
}

// entriesOf gives each template among a platform's files its path in an account.
func entriesOf(files Files) map[string]Entry {
	entries := map[string]Entry{}
	for name, data := range files {
		source, isBuiltIn := strings.CutPrefix(name, builtIn)
		if k := kindOfSource(source); k != nil {
			file := k.target + strings.TrimPrefix(source, k.source)
			entries[file] = Entry{Data: data, Executable: files.Executable(source), Kind: k, BuiltIn: isBuiltIn}
		}
	}
	return entries
}

// FromEntries is the platform that renders these files, as far as their text and mode go.
func FromEntries(entries map[string]Entry) (*Platform, error) {
	files := Files{}
	for file, e := range entries {
		files[SourceOf(file)] = e.Data
		if e.Executable {
			files.markExecutable(SourceOf(file))
		}
	}
	return FromFiles(files)
}
