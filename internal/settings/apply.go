package settings

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/format/yamledit"
)

// Replacement is the decision about a whole new settings file.
type Replacement struct {
	Decision
	Keys        []string // those whose values differ, sorted
	Unconfirmed []string // those of them that are guarded and were not confirmed
}

// Apply decides on replacing the settings file, as a settings page does for a
// person. Each guarded key that Check would list must be in confirmed.
func (f Files) Apply(proposed File, confirmed []string) (r Replacement, err error) {
	c, err := f.Contract.contract()
	if err != nil {
		r.Warnings = append(r.Warnings, err)
	}
	defaults, defaultsErr := f.Defaults.document()
	before, beforeErr := f.Values.optional().document()
	after, afterErr := proposed.document()
	if err := cmp.Or(defaultsErr, beforeErr, afterErr); err != nil {
		return r, err
	}
	edits := c.edits(before.Root, after.Root)
	// This is what a command prints that has failed. A file of comments may be saved again.
	if after.Empty && (len(edits) > 0 || strings.TrimSpace(after.Source) == "") {
		return r, &text.Error{
			File:  proposed.Name,
			Cause: "it is empty, so nothing was saved",
			Cure:  "check the command that made it; to return every setting to its default, give {}",
			Code:  text.CodeInvalidFile,
		}
	}
	r.Keys = sortedKeys(edits)
	r.Subject = strings.Join(r.Keys, ", ")
	r.Unconfirmed = slices.DeleteFunc(guardedKeys(edits), func(key string) bool { return slices.Contains(confirmed, key) })
	if len(r.Unconfirmed) > 0 {
		return r, &text.Error{
			File: proposed.Name, Cause: "it changes " + text.Count(len(r.Unconfirmed), "guarded setting") + " without confirmation",
			Cure: "have a person confirm each, then repeat the call with --confirm KEY for each", Code: text.CodeGuarded,
		}
	}
	for _, ch := range edits {
		if err := checkEdit(ch, defaults.Root); err != nil {
			line := after.Root.Get(ch.path[:len(ch.path)-1]...).Line(ch.path[len(ch.path)-1])
			return r, &text.Error{
				File:  proposed.Name,
				Line:  line,
				Cause: err.Error(),
				Cure:  "correct it; nothing was saved",
				Code:  text.CodeInvalidValue,
			}
		}
	}
	r.Warnings = append(r.Warnings, Files{Values: proposed}.valueWarnings("", c, defaults.Root, after.Root)...)
	if proposed.Raw != f.Values.Raw {
		r.Values = &proposed.Raw
	}
	return r, nil
}

// checkEdit holds a changed value to the rules of Set. A wrong value that was
// there before does not stop the save.
func checkEdit(ch change, defaults *yamledit.Value) error {
	if isBlank(ch.to) || len(ch.path) == 0 {
		return nil
	}
	return checkValue(ch.path, ch.to, defaults)
}
