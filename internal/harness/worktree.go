package harness

import (
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/gitindex"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/harness/claude"
	"github.com/sitedesk/sitedesk-account/internal/harness/hookfile"
	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
)

// "claude -w" starts in a new worktree and reads the settings there. It copies
// into it the files that git ignores and that layout.WorktreeFile lists.

const includeLine = "/" + claude.SettingsFile

// IncludeInWorktrees has worktrees of the account's repository get its settings, and so its hooks.
func IncludeInWorktrees(d *plan.Draft) error {
	old, _, err := d.Read(layout.WorktreeFile)
	if err != nil || hasLine(old, includeLine, claude.SettingsFile) {
		return err
	}
	data := text.Splice(old, text.InsertLines(old, len(old), includeLine+"\n"))
	return d.Write(plan.Put{Path: layout.WorktreeFile, Data: data, Why: hookfile.Why})
}

// worktreesHaveHooks is false for settings that are committed, since a worktree
// then has those of the commit, which may be older than the hooks.
func worktreesHaveHooks(d *plan.Draft) bool {
	included, _, _ := d.Read(layout.WorktreeFile)
	ignored, _, _ := d.Read(layout.GitExcludeFile)
	return hasLine(included, includeLine, claude.SettingsFile) && hasLine(ignored, "/"+layout.ClaudeDir) && !mayTrackSettings(d)
}

// mayTrackSettings also holds for an index that cannot be read.
func mayTrackSettings(d *plan.Draft) bool {
	data, exists, _ := d.ReadOnce(layout.GitDir + "/index")
	if !exists {
		return false
	}
	index, err := gitindex.Search(data, claude.SettingsFile)
	if err == nil && !index.Tracks && index.Shared != "" {
		data, _, _ = d.ReadOnce(layout.GitDir + "/sharedindex." + index.Shared)
		index, err = gitindex.Search(data, claude.SettingsFile)
	}
	return err != nil || index.Tracks
}

func hasLine(file string, spellings ...string) bool {
	matches := func(line string) bool { return slices.Contains(spellings, strings.TrimSpace(line)) }
	return slices.ContainsFunc(strings.Split(file, "\n"), matches)
}
