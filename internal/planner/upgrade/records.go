package upgrade

import (
	"maps"
	"slices"

	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/platform"
	"github.com/sitedesk/sitedesk-account/internal/state"
)

const (
	sourceFile    = layout.StateDir + "/source.json"
	templatesFile = layout.StateDir + "/templates.json"
)

// source says where an account's templates came from; "" is not from this tool.
type source string

const (
	fromEmbedded source = "embedded"
	fromPlatform source = "platform"
)

type sourceRecord struct {
	state.Versioned
	Source source `json:"source"`
}

func readSource(d *plan.Draft) (source, error) {
	var record sourceRecord
	err := state.Read(d, sourceFile, &record, "delete it, and run upgrade with --platform")
	return record.Source, err
}

// saveSource goes first, so that a run that is cut short is finished from the same source.
func saveSource(d *plan.Draft, p *platform.Platform) error {
	record := sourceRecord{state.Current(), fromPlatform}
	if p.Dir() == "" {
		record.Source = fromEmbedded
	}
	return d.Write(plan.Put{Path: sourceFile, Data: state.Marshal(record), Why: why, Phase: plan.Early})
}

// bases holds each template as it was last merged into the account, by its path there.
type bases struct {
	state.Versioned
	Files map[string]state.Bytes `json:"files"`

	changed bool
}

func readBases(d *plan.Draft) (bases, error) {
	record := bases{Versioned: state.Current()}
	err := state.Read(d, templatesFile, &record, "restore it from a backup, or delete it and give --base")
	if record.Files == nil {
		record.Files = map[string]state.Bytes{}
	}
	return record, err
}

func (b *bases) keys() []string { return slices.Sorted(maps.Keys(b.Files)) }

// set with no text forgets the key.
func (b *bases) set(key, template string) {
	b.changed = b.changed || string(b.Files[key]) != template
	if b.Files[key] = state.Bytes(template); template == "" {
		delete(b.Files, key)
	}
}

// save goes last: a record that ran ahead of its file would make the old text
// look like the operator's edit.
func (b *bases) save(d *plan.Draft) error {
	if !b.changed {
		return nil
	}
	return d.Write(plan.Put{Path: templatesFile, Data: state.Marshal(b), Why: why, Phase: plan.Late})
}
