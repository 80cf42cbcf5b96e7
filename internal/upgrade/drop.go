package upgrade

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/merge"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/release"
	"github.com/sitedesk/sitedesk-account/templates"
)

const whyPrune = "prune"

// drop removes or reports a file that the platform no longer has.
func (m *accountMerge) drop(key string) error {
	kind := templates.KindOf(key)
	if kind.Required || kind.Switchable && !m.goesBack && len(m.Platform.Specialists()) == 0 {
		return nil // a platform with no specialists leaves them to the operator
	}
	recorded, file := m.record.Files[key], m.pathOf(key)
	inTheWay := m.isInTheWay(key)
	goes := m.Prune || inTheWay || recorded.Pruned || slices.Contains(m.leaving, recorded.Since)
	base, hasBase := m.base(key)
	if kept, isWithheld := m.record.Text(recorded.Withheld); isWithheld && !merge.Same(base, kept) {
		return nil // the record has the only copy of its edits
	}
	if !m.hasEntry(file) {
		if !goes {
			return nil
		}
		return m.afterRemoval(key)
	}
	if hasBase && recorded.Base == "" {
		m.record.SetBase(key, base)
	}
	gone := "the platform no longer has this " + kind.Noun
	switch {
	case m.holdsTemplate(key, file) && goes:
		if err := m.d.Remove(file, whyPrune, plan.Main); err != nil {
			return err
		}
		return m.afterRemoval(key)
	case m.holdsTemplate(key, file):
		m.d.Report(plan.Dropped, file, 0, gone+"; --prune removes it")
	case inTheWay:
		return &text.Error{
			File:  file,
			Cause: gone + " and needs its place for another, but it was edited here",
			Cure:  "move it elsewhere, and run again",
		}
	default:
		m.d.Report(plan.Dropped, file, 0, gone+"; it was edited here, so only you can remove it")
	}
	return nil
}

// hasEntry reports whether a file or a link is at a path, or may be. An empty path has none.
func (m *accountMerge) hasEntry(file string) bool {
	if file == "" {
		return false
	}
	entry, exists, err := m.d.Entry(file)
	if err != nil {
		return !m.d.HoldsNoFile(file)
	}
	return exists && !entry.Type.IsDir()
}

// holdsTemplate reports whether a regular file holds its base, an earlier one, or one of these other texts.
func (m *accountMerge) holdsTemplate(key, file string, others ...string) bool {
	entry, exists, _ := m.d.Entry(file)
	ours, _, err := m.d.Read(file)
	if !exists || entry.Type != 0 || err != nil {
		return false
	}
	if base, hasBase := m.base(key); hasBase {
		others = append(others, base)
	}
	isOurs := func(template string) bool { return merge.Same(template, ours) }
	return m.record.IsEarlierBase(key, ours) || slices.ContainsFunc(others, isOurs)
}

// afterRemoval takes away what is left of a dropped file: its record, its routing
// line, and the folders that it leaves empty.
func (m *accountMerge) afterRemoval(key string) error {
	if _, isKnown := m.record.Files[key]; isKnown {
		m.record.Update(key, func(f *release.FileRecord) { f.Pruned = true })
	}
	m.reached = true
	m.unroute(key)
	top := templates.KindOf(key).Folder() + "/"
	for dir := path.Dir(key); strings.HasPrefix(dir, top) && !m.isWantedFolder(dir); dir = path.Dir(dir) {
		entry, _, _ := m.d.Entry(dir)
		if entry.Type != fs.ModeDir {
			continue
		}
		mode, _ := m.d.Perm(dir)
		if err := m.d.Rmdir(dir, mode, whyPrune); err != nil {
			return err
		}
	}
	// Only the record leads the next run to a folder that could not be removed, so it goes last.
	m.removed = append(m.removed, key)
	return nil
}

// isInTheWay reports whether a wanted file needs a dropped one's path as a folder, or one of its folders' paths.
func (m *accountMerge) isInTheWay(key string) bool {
	for dir := path.Dir(key); dir != "."; dir = path.Dir(dir) {
		if _, isWantedFile := m.wanted[dir]; isWantedFile {
			return true
		}
	}
	return m.isWantedFolder(key)
}

func (m *accountMerge) isWantedFolder(name string) bool {
	if m.wantedFolders == nil {
		m.wantedFolders = map[string]bool{}
		for key := range m.wanted {
			for dir := path.Dir(key); !m.wantedFolders[dir]; dir = path.Dir(dir) {
				m.wantedFolders[dir] = true
			}
		}
	}
	return m.wantedFolders[name]
}
