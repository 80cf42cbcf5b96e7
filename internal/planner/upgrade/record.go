package upgrade

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/planner/settings"
	"github.com/sitedesk/sitedesk-account/internal/platform"
	"github.com/sitedesk/sitedesk-account/internal/state"
)

// record is release.json: which release the account is on, how it came there,
// and which of its text is the template's.
type record struct {
	state.Versioned
	position
	// Unfinished lists releases that have reached only some of the files since.
	Unfinished []string   `json:"unfinished,omitempty"`
	Created    bool       `json:"created,omitempty"`  // provision made the account, on its first release
	Previous   []position `json:"previous,omitempty"` // where rollback leads, the latest last
	Left       []string   `json:"left,omitempty"`     // the releases that it was moved off, the latest last

	Files      map[string]fileRecord `json:"files,omitempty"` // by path; a disabled specialist's is its live one
	Own        ownRules              `json:"own,omitzero"`
	Backfilled backfill              `json:"backfilled,omitzero"`

	// What an account had before its first release, for a rollback: the id of each
	// template that format 1 recorded, and the plugins' rows.
	Format1 map[string]string `json:"format1,omitempty"`
	Regions *Regions          `json:"regions,omitempty"`
}

// position is what an account is held to.
type position struct {
	Release string `json:"release,omitempty"`
	Version string `json:"version,omitempty"`
	Source  source `json:"source,omitempty"`
	// Rows lists the platforms that reconcile has taken rows from since, the latest last.
	Rows []string `json:"rows,omitempty"`
}

// own is the release that reconcile holds the account to, or "".
func (p position) own() string {
	if len(p.Rows) > 0 {
		return p.Rows[len(p.Rows)-1]
	}
	return p.Release
}

func (p position) releases() []string { return without(append([]string{p.Release}, p.Rows...), "") }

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

// formerKeys lists the paths that a file had before its renames, the latest last.
func (f fileRecord) formerKeys() []string { return appendLast(f.Earlier, maxPrevious, f.Was) }

// source says where an account's templates came from; "" is not from this tool.
type source string

const (
	fromBuiltIn  source = "embedded"
	fromPlatform source = "platform"
)

func sourceOf(p *platform.Platform) source {
	if p.IsBuiltIn() {
		return fromBuiltIn
	}
	return fromPlatform
}

// How many entries the record's lists keep.
const (
	maxPrevious = 8
	maxRows     = 4
	maxLeft     = 32
	maxHad      = 8
)

const cureRecord = "restore it from a backup, or delete it and run upgrade with --platform and --base"

// readRecord returns an empty record for an account that has none. The result
// is shared with other accounts: change only a clone.
func readRecord(d *plan.Draft, cache Cache) (*record, error) {
	raw, exists, err := d.Read(state.ReleaseFile)
	if !exists || err != nil {
		return &record{}, err
	}
	return cache.record(raw)
}

// parseRecord checks the record as a tenant's input.
func parseRecord(file, raw string) (*record, error) {
	var r record
	if err := state.Unmarshal(file, raw, &r, cureRecord); err != nil {
		return &record{}, err
	}
	damaged := func(cause string) (*record, error) {
		return &record{}, &text.Error{
			File:  file,
			Cause: "this record is damaged: " + cause,
			Cure:  cureRecord,
			Code:  text.CodeDamagedState,
		}
	}
	ids := slices.Concat(r.Left, r.releases(), r.Unfinished)
	for _, p := range r.Previous {
		ids = append(ids, p.releases()...)
	}
	for _, id := range ids {
		if !IsReleaseID(id) {
			return damaged(fmt.Sprintf("%q is not the id of a release", id))
		}
	}
	for _, key := range slices.AppendSeq(slices.Collect(maps.Keys(r.Files)), maps.Keys(r.Format1)) {
		if templatePath(key) == "" {
			return damaged(fmt.Sprintf("%q is not the path of a template", key))
		}
	}
	return &r, nil
}

// IsReleaseID reports whether a text is twelve hex digits.
func IsReleaseID(id string) bool { return len(id) == 12 && strings.Trim(id, "0123456789abcdef") == "" }

// templatePath is where a platform has the template of an account's file, or "".
func templatePath(key string) string {
	_, isSpecialist := specialistOf(key)
	switch {
	case key == layout.SchemaFile:
		return platform.SchemaFile
	case key == settings.ContractPath:
		return platform.ContractFile
	case key == settings.DefaultsPath:
		return platform.DefaultsFile
	case isSpecialist, strings.HasPrefix(key, "agents/") && layout.ValidPath(key):
		return "templates/" + key
	}
	return ""
}

// clone copies Files. Every other list and map is replaced, never changed in place.
func (r *record) clone() record {
	c := *r
	c.Files = maps.Clone(r.Files)
	if c.Files == nil {
		c.Files = map[string]fileRecord{}
	}
	return c
}

func (r *record) marshal() string {
	c := *r
	c.Versioned = state.Current()
	return state.Marshal(c)
}

// moveTo records that the account is now at next.
func (r *record) moveTo(next position, previous []position) {
	r.Left = without(appendLast(r.Left, maxLeft, append(r.releases(), r.Unfinished...)...), next.releases()...)
	r.position, r.Previous, r.Unfinished = next, previous, nil
	if next.Release != "" && !slices.ContainsFunc(previous, func(p position) bool { return p.Release == "" }) {
		r.Format1, r.Regions = nil, nil
	}
}

// upgradeTo is moveTo with the present position as the way back.
func (r *record) upgradeTo(to *platform.Platform) {
	previous := r.Previous
	if r.Release != to.ID() && (r.Release != "" || r.Format1 != nil) {
		previous = slices.DeleteFunc(
			append(slices.Clone(previous), r.position),
			func(p position) bool { return p.Release == to.ID() },
		)
		previous = previous[max(0, len(previous)-maxPrevious):]
	}
	r.moveTo(position{Release: to.ID(), Version: to.Version(), Source: sourceOf(to)}, previous)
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
