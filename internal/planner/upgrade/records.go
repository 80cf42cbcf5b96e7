package upgrade

import (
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

var currentFormat = state.Current()

func readSource(d *plan.Draft) (source, error) {
	var record sourceRecord
	err := state.Read(d, sourceFile, &record, "delete it, and run upgrade with --platform")
	return record.Source, err
}

// saveSource goes first, so that a run that is cut short is finished from the same source.
func saveSource(d *plan.Draft, p *platform.Platform) error {
	record := sourceRecord{currentFormat, fromPlatform}
	if p.Dir() == "" {
		record.Source = fromEmbedded
	}
	return d.Write(plan.Put{Path: sourceFile, Data: state.Marshal(record), Why: why, Phase: plan.Early})
}

// lastWritten holds each template as it was last merged into the account.
type lastWritten struct {
	state.Versioned
	Files map[string]state.Bytes `json:"files"`

	changed bool
}

func readLastWritten(d *plan.Draft) (lastWritten, error) {
	record := lastWritten{Versioned: currentFormat}
	err := state.Read(d, templatesFile, &record, "restore it from a backup, or delete it and give --base")
	if record.Files == nil {
		record.Files = map[string]state.Bytes{}
	}
	return record, err
}

// set with no text forgets the key.
func (w *lastWritten) set(key, template string) {
	w.changed = w.changed || string(w.Files[key]) != template
	if w.Files[key] = state.Bytes(template); template == "" {
		delete(w.Files, key)
	}
}

// save goes last: a record that ran ahead of its file would make the old text
// look like the operator's edit.
func (w *lastWritten) save(d *plan.Draft) error {
	if !w.changed {
		return nil
	}
	return d.Write(plan.Put{Path: templatesFile, Data: state.Marshal(w), Why: why, Phase: plan.Late})
}
