package reconcile

import (
	"github.com/sitedesk/sitedesk-account/internal/format/gitignore"
	"github.com/sitedesk/sitedesk-account/internal/format/schema"
	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
)

// keepIgnored has git ignore the names that agents may not write, which a plain
// "git clean" would otherwise erase. It only changes a file that provision or upgrade has begun.
func (top *topLevel) keepIgnored(d *plan.Draft) {
	if top == nil {
		return
	}
	old, _, _ := d.Read(layout.GitExcludeFile) // One that cannot be read has not been begun.
	if !gitignore.Has(old, gitignore.Pattern(layout.ClaudeDir)) {
		return
	}
	if err := d.Write(plan.Put{Path: layout.GitExcludeFile, Data: gitignore.SetBlock(old, top.closed), Why: "git"}); err != nil {
		d.Note(`git does not ignore the declared files, so "git clean" would erase them: ` + err.Error())
	}
}

// ignorePatterns gives the lines for closed names, but for those that every account ignores.
func ignorePatterns(rows []schema.Row) (patterns []string) {
	for _, row := range rows {
		if !layout.IsProtected(row.Name) {
			patterns = append(patterns, gitignore.Pattern(row.Name))
		}
	}
	return patterns
}
