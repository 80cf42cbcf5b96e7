package release

import (
	"errors"
	"os"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/templates"
)

// PlatformDiff is what changes from one platform to another.
type PlatformDiff struct {
	Old         PlatformName           `json:"old"`
	New         PlatformName           `json:"new"`
	Differences []templates.Difference `json:"differences"` // for agents; whatever loosens comes first
	Diff        string                 `json:"diff"`        // of the files
}

// Diff compares two platforms. Each is a directory or, with a root, a release that is stored there.
func Diff(rootDir, older, newer string) (PlatformDiff, error) {
	before, beforeErr := findPlatform(rootDir, older)
	after, afterErr := findPlatform(rootDir, newer)
	if err := errors.Join(beforeErr, afterErr); err != nil {
		return PlatformDiff{}, err
	}
	return PlatformDiff{
		Old: PlatformName{before.ID(), before.Version()}, New: PlatformName{after.ID(), after.Version()},
		Differences: templates.Compare(before, after), Diff: templates.Diff(before, after),
	}, nil
}

func findPlatform(rootDir, name string) (*templates.Platform, error) {
	isRelease := name == Current || IsID(name)
	if isRelease && rootDir != "" {
		root := Open(rootDir)
		stored, err := root.Resolve(name)
		if err != nil {
			return nil, err
		}
		return root.WithContents(stored)
	}
	if _, err := os.Stat(name); isRelease && err != nil {
		return nil, &text.Error{
			File:  name,
			Cause: "there is no such directory",
			Cure:  "give --root for a stored release",
			Code:  text.CodeUsage,
		}
	}
	return templates.Load(name)
}
