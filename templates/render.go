package templates

import "strings"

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

// Profile is what an account's files may depend on besides the platform.
type Profile struct {
	Account string            `json:"account,omitempty"`
	Role    string            `json:"role,omitempty"`
	Tier    string            `json:"tier,omitempty"`
	Values  map[string]string `json:"values,omitempty"`
}

// Render gives the files that an account with this profile should have, by
// their paths in the account. The caller must not change the map.
func (p *Platform) Render(Profile) (map[string]Entry, error) { return p.entries, nil }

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
