package release

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/settings"
	"github.com/sitedesk/sitedesk-account/internal/state"
	"github.com/sitedesk/sitedesk-account/templates"
)

// Record is release.json: which release the account is on, how it came there,
// and which of its text is the template's.
type Record struct {
	state.Versioned
	Position
	// Unfinished lists releases that have reached only some of the files since.
	Unfinished []string   `json:"unfinished,omitempty"`
	Created    bool       `json:"created,omitempty"`  // provision made the account, on its first release
	Previous   []Position `json:"previous,omitempty"` // where rollback leads, the latest last
	Left       []string   `json:"left,omitempty"`     // the releases that it was moved off, the latest last

	Files      map[string]fileRecord `json:"files,omitempty"` // by path; a disabled specialist's is its live one
	Own        OwnRules              `json:"own,omitzero"`
	Backfilled Backfill              `json:"backfilled,omitzero"`

	// What an account had before its first release, for a rollback: the id of each
	// template that format 1 recorded, and the plugins' rows.
	Format1 map[string]string `json:"format1,omitempty"`
	Regions *Regions          `json:"regions,omitempty"`
}

// Position is what an account is held to.
type Position struct {
	Release string `json:"release,omitempty"`
	Version string `json:"version,omitempty"`
	Source  source `json:"source,omitempty"`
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

func (p Position) Releases() []string { return Without(append([]string{p.Release}, p.Rows...), "") }

// fileRecord names texts by their textID.
type fileRecord struct {
	Base    string   `json:"base,omitempty"`    // the template as it was last merged
	Had     []string `json:"had,omitempty"`     // earlier bases; their texts are not kept
	Since   string   `json:"since,omitempty"`   // the release that added the file
	Was     string   `json:"was,omitempty"`     // its path before a release renamed it
	Earlier []string `json:"earlier,omitempty"` // its paths before Was, the latest last
	Twin    string   `json:"twin,omitempty"`    // the disabled specialist whose prompt it arrived with
	BuiltIn bool     `json:"builtIn,omitempty"` // the base is the built-in platform's
}

// FormerKeys lists the paths that a file had before its renames, the latest last.
func (f fileRecord) FormerKeys() []string { return AppendLast(f.Earlier, maxPrevious, f.Was) }

// source says where an account's templates came from; "" is not from this tool.
type source string

const (
	FromBuiltIn  source = "embedded"
	fromPlatform source = "platform"
)

func SourceOf(p *templates.Platform) source {
	if p.IsBuiltIn() {
		return FromBuiltIn
	}
	return fromPlatform
}

// How many entries the record's lists keep.
const (
	maxPrevious   = 8
	MaxUnfinished = 4
	maxLeft       = 32
	maxHad        = 8
)

const cureRecord = "restore it from a backup, or delete it and run upgrade with --platform and --base"

// readRecord returns an empty record for an account that has none. The result
// is shared with other accounts: change only a clone.
func readRecord(d *plan.Draft, cache Cache) (*Record, error) {
	raw, exists, err := d.Read(state.ReleaseFile)
	if !exists || err != nil {
		return &Record{}, err
	}
	return cache.record(raw)
}

// parseRecord checks the record as a tenant's input.
func parseRecord(file, raw string) (*Record, error) {
	var r Record
	if err := state.Unmarshal(file, raw, &r, cureRecord); err != nil {
		return &Record{}, err
	}
	damaged := func(cause string) (*Record, error) {
		return &Record{}, &text.Error{
			File:  file,
			Cause: "this record is damaged: " + cause,
			Cure:  cureRecord,
			Code:  text.CodeDamagedState,
		}
	}
	ids := slices.Concat(r.Left, r.Releases(), r.Unfinished)
	for _, p := range r.Previous {
		ids = append(ids, p.Releases()...)
	}
	for _, id := range ids {
		if !IsID(id) {
			return damaged(fmt.Sprintf("%q is not the id of a release", id))
		}
	}
	for _, key := range slices.AppendSeq(slices.Collect(maps.Keys(r.Files)), maps.Keys(r.Format1)) {
		if TemplatePath(key) == "" {
			return damaged(fmt.Sprintf("%q is not the path of a template", key))
		}
	}
	return &r, nil
}

// IsID reports whether a text is twelve hex digits.
func IsID(id string) bool { return len(id) == 12 && strings.Trim(id, "0123456789abcdef") == "" }

// TemplatePath is where a platform has the template of an account's file, or "".
func TemplatePath(key string) string {
	_, isSpecialist := SpecialistOf(key)
	switch {
	case key == layout.SchemaFile:
		return templates.SchemaFile
	case key == settings.ContractPath:
		return templates.ContractFile
	case key == settings.DefaultsPath:
		return templates.DefaultsFile
	case isSpecialist, strings.HasPrefix(key, "agents/") && layout.ValidPath(key):
		return "templates/" + key
	}
	return ""
}

// Clone copies Files. Every other list and map is replaced, never changed in place.
func (r *Record) Clone() Record {
	c := *r
	c.Files = maps.Clone(r.Files)
	if c.Files == nil {
		c.Files = map[string]fileRecord{}
	}
	return c
}

func (r *Record) Marshal() string {
	c := *r
	c.Versioned = state.Current()
	return state.Marshal(c)
}

// MoveTo records that the account is now at next.
func (r *Record) MoveTo(next Position, previous []Position) {
	r.Left = Without(AppendLast(r.Left, maxLeft, append(r.Releases(), r.Unfinished...)...), next.Releases()...)
	r.Position, r.Previous, r.Unfinished = next, previous, nil
	if next.Release != "" && !slices.ContainsFunc(previous, func(p Position) bool { return p.Release == "" }) {
		r.Format1, r.Regions = nil, nil
	}
}

// UpgradeTo is moveTo with the present position as the way back.
func (r *Record) UpgradeTo(to *templates.Platform) {
	previous := r.Previous
	if r.Release != to.ID() && (r.Release != "" || r.Format1 != nil) {
		previous = slices.DeleteFunc(
			append(slices.Clone(previous), r.Position),
			func(p Position) bool { return p.Release == to.ID() },
		)
		previous = previous[max(0, len(previous)-maxPrevious):]
	}
	r.MoveTo(Position{Release: to.ID(), Version: to.Version(), Source: SourceOf(to)}, previous)
}

// AppendLast returns a new list that ends in the values, holds each once, and
// has at most limit entries. It leaves empty values out.
func AppendLast(list []string, limit int, values ...string) []string {
	for _, v := range Without(values, "") {
		list = append(Without(list, v), v)
	}
	return list[max(0, len(list)-limit):]
}

// Without returns a new list, or nil for an empty one.
func Without(list []string, values ...string) (rest []string) {
	for _, v := range list {
		if !slices.Contains(values, v) {
			rest = append(rest, v)
		}
	}
	return rest
}
