package upgrade

import (
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/release"
	"github.com/sitedesk/sitedesk-account/internal/state"
)

// withhold takes away a file that the account's profile does not get. The record keeps it, with its edits and its base.
func (m *accountMerge) withhold(key string) error {
	m.unroute(key)
	file := m.pathOf(key)
	if !m.hasEntry(file) {
		return nil
	}
	ours, _, err := m.readOurs(key, file)
	if err != nil {
		return err
	}
	if entry, _, _ := m.d.Entry(file); entry.Type != 0 {
		return &text.Error{File: file, Cause: "the account's tier does not get it, but it is a link", Cure: "remove it"}
	}
	if err := m.d.Remove(file, "withheld", plan.Main); err != nil {
		return err
	}
	m.record.Update(key, func(f *release.FileRecord) { f.Withheld = m.record.AddText(ours) })
	delete(m.conflicts, key) // Its base has not moved past them, so they come back with it.
	m.reached = true
	return nil
}

// readOurs returns the account's version of a file: the one on disk, or the one that the record has withheld.
func (m *accountMerge) readOurs(key, file string) (ours string, exists bool, err error) {
	ours, exists, err = m.d.Read(file)
	id := m.record.Files[key].Withheld
	if err != nil || id == "" {
		return ours, exists, err
	}
	kept, ok := m.record.Text(id)
	switch {
	case !ok:
		return "", false, &text.Error{
			File: state.TextStoreFile, Cause: "it has lost the withheld " + text.Printable(key),
			Cure: "restore it from a backup", Code: text.CodeDamagedState,
		}
	case exists && ours != kept && !m.holdsTemplate(key, file):
		return "", true, &text.Error{
			File: file, Cause: "the account's records keep another version of it, from when its tier took it away",
			Cure: "move this one elsewhere, and run again",
		}
	}
	return kept, true, nil
}
