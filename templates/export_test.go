package templates

import (
	"slices"
	"testing"

	"github.com/sitedesk/sitedesk-account/internal/format/merge"
)

// AddChecklists adds a kind of file for the length of a test. This one row is all that a new kind takes.
func AddChecklists(t *testing.T) {
	before := kinds
	t.Cleanup(func() { kinds = before })
	kinds = append(slices.Clip(kinds), &Kind{
		Name: "checklists", Noun: "checklist", source: "templates/checklists/", target: "documents/checklists/",
		merge: merge.Lines,
	})
}
