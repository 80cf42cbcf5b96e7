package release

import (
	"path"
	"strings"

	"github.com/sitedesk/sitedesk-account/agentsmd"
	"github.com/sitedesk/sitedesk-account/internal/format/merge"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/settings"
	"github.com/sitedesk/sitedesk-account/internal/specialist"
)

// MergeAdmin leaves the routing lines out of the comparison.
func MergeAdmin(base, ours, theirs string, side merge.Side) (merge.Result, error) {
	return merge.Around(base, ours, theirs, side, func(raw string) ([]merge.Item, error) {
		file, err := agentsmd.Parse(raw)
		if err != nil {
			return nil, err
		}
		items := make([]merge.Item, len(file.Lines))
		for i, line := range file.Lines {
			items[i] = merge.Item{
				First: line.Number,
				Last:  line.Number + strings.Count(strings.TrimSuffix(file.Entry(i).Text, "\n"), "\n"),
			}
		}
		return items, nil
	})
}

// IsBlankText is for SCHEMA.md, whose emptiness is an accident that lifts every rule.
func IsBlankText(raw string) bool {
	decoded, _, err := text.Decode(raw)
	return err == nil && strings.TrimSpace(decoded) == ""
}

func merger(key string) func(base, ours, theirs string, side merge.Side) (merge.Result, error) {
	switch key {
	case layout.SchemaFile:
		return merge.Schema
	case settings.ContractPath:
		return settings.MergeContract
	case settings.DefaultsPath:
		return settings.MergeDefaults
	case specialist.RoutingFile:
		return MergeAdmin
	}
	return merge.Any
}

// SpecialistKey is a specialist's key in the records, wherever it is parked.
func SpecialistKey(name string) string { return specialist.PathIn(specialist.LiveDir, name) }

func SpecialistOf(key string) (string, bool) {
	name, ok := specialist.NameOf(path.Base(key))
	return name, ok && key == SpecialistKey(name)
}

// IsCorePart reports whether a file is one that the built-in platform must never take over.
func IsCorePart(key string) bool { return key == layout.SchemaFile || key == settings.ContractPath }

func HasFile(d *plan.Draft, path string) bool {
	_, exists, _ := d.Read(path)
	return exists
}

// Locate returns the path of the file that a key names, or "" if there is none.
func Locate(d *plan.Draft, key string) string {
	if HasFile(d, key) {
		return key
	}
	name, isSpecialist := SpecialistOf(key)
	if !isSpecialist {
		return ""
	}
	disabled, _ := specialist.DisabledFiles(d) // whoever reads the specialists reports it
	return append(disabled[name], "")[0]
}
