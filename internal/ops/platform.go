package ops

import (
	"context"
	"errors"
	"maps"
	"path"
	"path/filepath"
	"slices"

	"github.com/sitedesk/sitedesk-account/internal/account"
	"github.com/sitedesk/sitedesk-account/internal/fleet"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/platform"
	"github.com/sitedesk/sitedesk-account/templates"
)

// starter is what InitPlatform adds to the built-in files.
var starter = platform.Files{
	"templates/release.json": "{\n  \"version\": \"0.1.0\"\n}\n",
	"plugins/example/owned.json": `{
  "dirs": [{"name": "examples", "purpose": "what agents make for the example plugin"}],
  "files": ["example.json"]
}
`,
}

// InitPlatform writes the built-in platform and an example plugin into a
// directory. If a file there has other content, it writes nothing.
func InitPlatform(ctx context.Context, dir string, write Write) plan.Result {
	if dir == "" {
		return fleet.Failure(dir, errors.New("the path is empty; name a directory for the platform"))
	}
	files := (*platform.Platform)(templates.Defaults()).Files().Plain()
	maps.Copy(files, starter)
	// The directory may not exist yet, so the plan starts at the nearest one that does.
	above, marker, err := account.Locate(filepath.Join(dir, "_"))
	if err != nil {
		return fleet.Failure(dir, err)
	}
	opts := write.options("platform init")
	opts.AnyDir, opts.Account.Plain = true, true
	result, _ := fleet.One(ctx, above, opts, fleet.Plain(func(d *plan.Draft) {
		for _, name := range slices.Sorted(maps.Keys(files)) {
			at := path.Join(path.Dir(marker), name)
			if now, exists, _ := d.Read(at); exists && now != files[name] {
				d.Fail(&text.Error{File: at, Cause: "it is there already, with other content", Cure: "name a new directory"})
			}
			d.Fail(d.Write(plan.Put{Path: at, Data: files[name], Why: "init"}))
		}
		if len(d.Errors) > 0 {
			d.Steps = nil
		}
	}))
	return result
}

// PlatformWarnings are the defects of a loaded platform that only the lint objects to.
func PlatformWarnings(p *templates.Platform) []error { return (*platform.Platform)(p).Warnings() }

// PlatformName tells a platform from others.
type PlatformName struct {
	Release string `json:"release"`
	Version string `json:"version,omitempty"`
}

// PlatformDiff is what changes from one platform to another.
type PlatformDiff struct {
	Old         PlatformName          `json:"old"`
	New         PlatformName          `json:"new"`
	Differences []platform.Difference `json:"differences"` // for agents; whatever loosens comes first
	Diff        string                `json:"diff"`        // of the files
}

// DiffPlatforms compares two platforms. Each is a directory or, with a root, a release that is stored there.
func DiffPlatforms(root, older, newer string) (PlatformDiff, error) {
	before, beforeErr := findPlatform(root, older)
	after, afterErr := findPlatform(root, newer)
	if err := errors.Join(beforeErr, afterErr); err != nil {
		return PlatformDiff{}, err
	}
	return PlatformDiff{
		Old: PlatformName{before.ID(), before.Version()}, New: PlatformName{after.ID(), after.Version()},
		Differences: platform.Compare(before, after), Diff: platform.Diff(before, after),
	}, nil
}

func findPlatform(_, name string) (*platform.Platform, error) {
	p, err := templates.Load(name)
	return (*platform.Platform)(p), err
}
