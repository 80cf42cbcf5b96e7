package release

import (
	"maps"
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/state"
	"github.com/sitedesk/sitedesk-account/templates"
)

// Record is release.json without its list of files: which release the account is on, and how it came there.
type Record struct {
	state.Versioned
	Position
	// Profile is the one that the bases were rendered with.
	Profile templates.Profile `json:"profile,omitzero"`
	// ProfileDigest tells whether account.json has changed since. It is empty if no file depends on that.
	ProfileDigest string `json:"profileDigest,omitempty"`
	// Unfinished lists the releases that have reached only some of the files since.
	Unfinished []string `json:"unfinished,omitempty"`
	// Created says that provision made the account, on its first release.
	Created bool `json:"created,omitempty"`
	// Previous lists where rollback leads, the latest last.
	Previous []Position `json:"previous,omitempty"`
	// FormerReleases lists those that the account was moved off, the latest last.
	FormerReleases []string `json:"left,omitempty"`

	OperatorRules OperatorRules `json:"own,omitzero"`
	Backfilled    Backfill      `json:"backfilled,omitzero"`

	// InitialBases and InitialRegions are what the account had before its first
	// release, for a rollback: the id of each template, and the plugins' rows.
	InitialBases   map[string]string `json:"format1,omitempty"`
	InitialRegions *Regions          `json:"regions,omitempty"`
}

// fullRecord is all of release.json. Its files say which of the account's text is the template's.
type fullRecord struct {
	Record
	// Files is by key: a file's path, or for a disabled specialist its live one.
	Files map[string]FileRecord `json:"files,omitempty"`
}

// Position is what an account is held to.
type Position struct {
	Release string `json:"release,omitempty"`
	Version string `json:"version,omitempty"`
	Source  Source `json:"source,omitempty"`
	// Rows lists the platforms that reconcile has taken rows from since, the latest last.
	Rows []string `json:"rows,omitempty"`
}

// HeldTo is the release that reconcile holds the account to, or "".
func (p Position) HeldTo() string {
	if len(p.Rows) > 0 {
		return p.Rows[len(p.Rows)-1]
	}
	return p.Release
}

// Releases lists the release of the account's text, and those of its rows.
func (p Position) Releases() []string { return without(append([]string{p.Release}, p.Rows...), "") }

// WithoutRows returns the position without the rows of these releases.
func (p Position) WithoutRows(ids []string) Position {
	p.Rows = without(p.Rows, ids...)
	return p
}

// FileRecord is what is known of one file. It names texts by their state.TextID.
type FileRecord struct {
	// Base is the rendered template as it was last merged, and Executable its mode.
	Base       string `json:"base,omitempty"`
	Executable bool   `json:"executable,omitempty"`
	// OtherBase is set if an interrupted run may or may not have merged it into the file.
	OtherBase string `json:"otherBase,omitempty"`
	// EarlierBases lets an outdated copy be told from an edit.
	EarlierBases []string `json:"had,omitempty"`
	// Since is the release that added the file.
	Since string `json:"since,omitempty"`
	// RenamedFrom is its key before the last rename, and EarlierKeys those before that, the latest last.
	RenamedFrom string   `json:"was,omitempty"`
	EarlierKeys []string `json:"earlier,omitempty"`
	// Aliases are names that releases say a specialist had before the account got it.
	Aliases []string `json:"aliases,omitempty"`
	// BuiltIn says that the base is the built-in platform's.
	BuiltIn bool `json:"builtIn,omitempty"`
	// Withheld is the file with its edits, while the account's profile does not get it.
	Withheld string `json:"withheld,omitempty"`
	// Pruned says that this tool, and not the operator, removed the file. Its routing line may be left.
	Pruned bool `json:"pruned,omitempty"`
}

// FormerKeys lists the keys that a file had before its renames, the latest last.
func (f FileRecord) FormerKeys() []string {
	return appendLast(f.EarlierKeys, maxPrevious, f.RenamedFrom)
}

// ShouldExist reports whether the account was given the file, so that its absence is the operator's edit.
func (f FileRecord) ShouldExist() bool { return f.Base != "" && f.Withheld == "" && !f.Pruned }

// Source says where an account's templates came from. It is empty if they did not come from this tool.
type Source string

// The sources.
const (
	FromBuiltIn  Source = "embedded"
	fromPlatform Source = "platform"
)

// PositionOf is the position of an account that has been merged with a platform.
func PositionOf(p *templates.Platform) Position {
	at := Position{Release: p.ID(), Version: p.Version(), Source: fromPlatform}
	if p.IsBuiltIn() {
		at.Source = FromBuiltIn
	}
	return at
}

// How many entries the record's lists keep.
const (
	maxPrevious       = 8
	maxUnfinished     = 4
	maxFormerReleases = 32
	maxEarlierBases   = 8
)

// IsID reports whether a text is twelve hex digits.
func IsID(id string) bool { return len(id) == 12 && strings.Trim(id, "0123456789abcdef") == "" }

// Keys lists the recorded files, sorted.
func (r *fullRecord) Keys() []string { return slices.Sorted(maps.Keys(r.Files)) }

// Needs lists the releases that the account is on, or that a rollback would lead to.
func (r *Record) Needs(withdrawn []string) []string {
	ids := slices.Concat(r.Releases(), r.Unfinished)
	for _, p := range slices.Backward(r.Previous) {
		ids = append(ids, p.Releases()...)
		if !slices.Contains(withdrawn, p.Release) {
			break
		}
	}
	return ids
}

// clone copies Files. Every other list and map is replaced, never changed in place.
func (r *fullRecord) clone() fullRecord {
	c := *r
	c.Files = maps.Clone(r.Files)
	if c.Files == nil {
		c.Files = map[string]FileRecord{}
	}
	return c
}

func (r *fullRecord) marshal() string {
	c := *r
	c.Versioned = state.Current()
	return state.Marshal(c)
}

// textIDs returns the texts that the record names.
func (r *fullRecord) textIDs() map[string]bool {
	ids := make(map[string]bool, len(r.Files))
	for _, id := range r.InitialBases {
		ids[id] = true
	}
	for _, f := range r.Files {
		ids[f.Base], ids[f.OtherBase], ids[f.Withheld] = true, true, true
	}
	delete(ids, "")
	return ids
}

// MoveTo records that the account is now at next, and where a rollback leads from there.
func (r *Record) MoveTo(next Position, previous []Position) {
	former := appendLast(r.FormerReleases, maxFormerReleases, append(r.Releases(), r.Unfinished...)...)
	r.FormerReleases = without(former, next.Releases()...)
	r.Position, r.Previous, r.Unfinished = next, previous, nil
	canReachInitial := slices.ContainsFunc(previous, func(p Position) bool { return p.Release == "" })
	if next.Release != "" && !canReachInitial {
		r.InitialBases, r.InitialRegions = nil, nil
	}
}

// UpgradeTo is MoveTo with the present position as the way back.
func (r *Record) UpgradeTo(to *templates.Platform) {
	previous := r.Previous
	if r.Release != to.ID() && (r.Release != "" || r.InitialBases != nil) {
		previous = append(slices.Clone(previous), r.Position)
		previous = slices.DeleteFunc(previous, func(p Position) bool { return p.Release == to.ID() })
		previous = previous[max(0, len(previous)-maxPrevious):]
	}
	r.MoveTo(PositionOf(to), previous)
}

// MarkUnfinished records that releases have reached only some of the files.
func (r *Record) MarkUnfinished(ids ...string) {
	r.Unfinished = without(appendLast(r.Unfinished, maxUnfinished, ids...), r.Release)
}

// appendLast returns a new list that ends in the values, holds each once, and
// has at most limit entries. It leaves empty values out.
func appendLast(list []string, limit int, values ...string) []string {
	for _, v := range without(values, "") {
		list = append(without(list, v), v)
	}
	return list[max(0, len(list)-limit):]
}

// without returns a new list, or nil for an empty one.
func without(list []string, values ...string) (rest []string) {
	for _, v := range list {
		if !slices.Contains(values, v) {
			rest = append(rest, v)
		}
	}
	return rest
}
