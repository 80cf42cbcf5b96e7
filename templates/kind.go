package templates

import (
	"path"
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/merge"
	"github.com/sitedesk/sitedesk-account/internal/format/placeholder"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/settings"
	"github.com/sitedesk/sitedesk-account/internal/specialist"
)

// Kind is a sort of file that a platform gives to accounts. It says how such a
// file is found, checked, merged, compared and named.
type Kind struct {
	Name string // of all such files, in a summary
	Noun string // of one, in a finding

	// source is the template's path in a platform, and target the file's in an
	// account. Both end in a slash for a folder of such files.
	source, target string
	// accepts, if set, chooses among the paths below that folder.
	accepts func(name string) bool

	// Required files are in every account. The built-in platform stands in for a
	// missing template, as StandIn says, and a file that was deleted is restored.
	Required bool
	StandIn  StandIn
	// Verbatim files arrive as they are: empty, binary, executable or named with a dot.
	// A template of any other kind must be text, and not empty.
	Verbatim bool
	// Switchable files can be disabled and renamed, and have routing lines.
	Switchable bool
	// Paired files are merged together, in a step of their own.
	Paired bool
	// LeftWithoutBase is for files that the older scripts and operators wrote freely.
	// One that has no base and differs from its template stays, with no conflict.
	LeftWithoutBase bool

	// blankIsAbsent is for a file that lifts every rule if it is emptied by accident.
	blankIsAbsent bool

	merge func(base, ours, theirs string, side merge.Side) (merge.Result, error)
	// same, if set, replaces merge.Same.
	same func(base, ours string) bool
	// check, if set, reports the defects of one template.
	check func(l *loader, source, data string)
	// checkValues, if set, refuses the placeholders that stand where this kind takes no value.
	checkValues func(*placeholder.Template) error
}

// StandIn says what the built-in template does to a file that came from a platform.
type StandIn int

// The ways of standing in.
const (
	StandInMerges  StandIn = iota // it is merged like any other template
	StandInYields                 // the file stays as it is
	StandInRefused                // the account fails
)

// kinds lists every kind, in the order in which an account's files are written.
// The first that matches a path counts. Routing lines are written with
// AGENTS.md, so it comes after the specialists that they lead to.
var kinds = []*Kind{
	{
		Name: layout.SchemaFile, Noun: "schema", source: schemaSource, target: layout.SchemaFile,
		Required: true, StandIn: StandInRefused, blankIsAbsent: true,
		merge: merge.Schema, same: sameSchema, checkValues: refuseValuesInFences,
	},
	{
		Name: "specialists", Noun: "specialist", source: specialistsDir + "/", target: specialist.LiveDir + "/",
		accepts: isSpecialistFile, Switchable: true,
		merge: merge.Any, check: (*loader).checkSpecialist, checkValues: refuseValuesInName,
	},
	{
		Name: "agents' files", Noun: "file", source: adminSource, target: specialist.RoutingFile,
		Required: true, StandIn: StandInYields, LeftWithoutBase: true,
		merge: mergeAdmin, same: sameAdmin, check: (*loader).checkAdmin, checkValues: refuseValuesInRoutingNames,
	},
	{
		Name: "agents' files", Noun: "file", source: agentsDir + "/", target: "agents/",
		Verbatim: true, LeftWithoutBase: true,
		merge: merge.Any,
	},
	{
		Name: "settings", Noun: "contract", source: contractSource, target: settings.ContractPath,
		Required: true, StandIn: StandInRefused, Paired: true,
		merge: settings.MergeContract, checkValues: refuseAllValues,
	},
	{
		Name: "settings", Noun: "file of defaults", source: defaultsSource, target: settings.DefaultsPath,
		Required: true, Paired: true,
		merge: settings.MergeDefaults,
	},
}

func isSpecialistFile(name string) bool {
	_, ok := specialist.NameOf(name)
	return ok && path.Dir(name) == "."
}

// KindNames lists the kinds' names, in the order in which an account's files are written.
func KindNames() (names []string) {
	for _, k := range kinds {
		if !slices.Contains(names, k.Name) {
			names = append(names, k.Name)
		}
	}
	return names
}

// KindOf returns the kind of the file at a path in an account, or nil if no
// template can have that path.
func KindOf(file string) *Kind {
	for _, k := range kinds {
		if k.matches(k.target, file) {
			return k
		}
	}
	return nil
}

// kindOfSource is KindOf for a path in a platform.
func kindOfSource(source string) *Kind {
	for _, k := range kinds {
		if k.matches(k.source, source) {
			return k
		}
	}
	return nil
}

func (k *Kind) matches(place, name string) bool {
	if !strings.HasSuffix(place, "/") {
		return name == place
	}
	rest, below := strings.CutPrefix(name, place)
	return below && rest != "" && layout.ValidPath(name) && (k.accepts == nil || k.accepts(rest))
}

// SourceOf returns where a platform has the template of an account's file, or "".
func SourceOf(file string) string {
	k := KindOf(file)
	if k == nil {
		return ""
	}
	return k.source + strings.TrimPrefix(file, k.target)
}

// RequiredFiles lists the paths that every account has.
func RequiredFiles() (files []string) {
	for _, k := range kinds {
		if k.Required {
			files = append(files, k.target)
		}
	}
	return files
}

// SortPaths puts paths of templates' files in the order of writing: by kind, and then by name.
func SortPaths(files []string) {
	slices.Sort(files)
	rank := make(map[string]int, len(files))
	for _, file := range files {
		rank[file] = slices.Index(kinds, KindOf(file))
	}
	slices.SortStableFunc(files, func(a, b string) int { return rank[a] - rank[b] })
}

// Folder is the folder of an account that holds the files of this kind.
func (k *Kind) Folder() string { return path.Dir(k.target) }

// CountsAsAbsent reports whether a file that holds this is as good as missing.
func (k *Kind) CountsAsAbsent(raw string) bool {
	if !k.blankIsAbsent {
		return false
	}
	decoded, _, err := text.Decode(raw)
	return err == nil && strings.TrimSpace(decoded) == ""
}

// Merge brings the changes from base to theirs into ours. An empty base is none.
func (k *Kind) Merge(base, ours, theirs string, side merge.Side) (merge.Result, error) {
	return k.merge(base, ours, theirs, side)
}

// Same reports whether a file holds no edit of its base. What reconcile writes
// in it is no edit, and neither are its encoding and line ends.
func (k *Kind) Same(base, ours string) bool {
	if k.same != nil {
		return k.same(base, ours)
	}
	return merge.Same(base, ours)
}
