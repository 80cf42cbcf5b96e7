package privacy

import (
	"slices"

	"github.com/sitedesk/sitedesk-account/internal/format/gitignore"
	"github.com/sitedesk/sitedesk-account/internal/format/schema"
	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
)

// KeepIgnored has git ignore the names that agents may not write, which a plain "git clean" would
// otherwise erase. Whatever changes the schema calls it. It only changes a file that provision or upgrade has begun.
func KeepIgnored(d *plan.Draft, closedPatterns []string) {
	old, _, _ := d.Read(layout.GitExcludeFile) // One that cannot be read has not been begun.
	if !gitignore.Has(old, gitignore.Pattern(layout.ClaudeDir)) {
		return
	}
	err := d.Write(plan.Put{Path: layout.GitExcludeFile, Data: gitignore.SetBlock(old, closedPatterns), Why: "git"})
	d.DoWithout(err, `git does not ignore the declared files, so "git clean" would erase them`)
}

// ClosedPatterns gives git's lines for the names that a schema closes, but for those that every account ignores.
func ClosedPatterns(doc *schema.Doc) (patterns []string) {
	for _, row := range slices.Concat(doc.Rows(schema.Denied), doc.Rows(schema.Declared)) {
		if !layout.IsProtected(row.Name) {
			patterns = append(patterns, gitignore.Pattern(row.Name))
		}
	}
	return patterns
}
