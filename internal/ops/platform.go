package ops

import (
	"context"
	"errors"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"github.com/sitedesk/sitedesk-account/internal/account"
	"github.com/sitedesk/sitedesk-account/internal/fileio"
	"github.com/sitedesk/sitedesk-account/internal/fleet"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/planner/upgrade"
	"github.com/sitedesk/sitedesk-account/internal/platform"
	"github.com/sitedesk/sitedesk-account/internal/root"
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
func InitPlatform(ctx context.Context, dir string, write fleet.Write) plan.Result {
	if dir == "" {
		return fleet.Failure(dir, text.WithCode(text.CodeUsage, errors.New("the path is empty; name a directory for the platform")))
	}
	files := (*platform.Platform)(templates.Defaults()).Files().Plain()
	maps.Copy(files, starter)
	// The directory may not exist yet, so the plan starts at the nearest one that does.
	above, marker, err := account.Locate(filepath.Join(dir, "_"))
	if err != nil {
		abs, _ := filepath.Abs(dir)
		return fleet.Failure(abs, fileio.Fault(abs, "make", errors.Unwrap(err)))
	}
	opts := write.As("platform init")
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
func DiffPlatforms(rootDir, older, newer string) (PlatformDiff, error) {
	before, beforeErr := findPlatform(rootDir, older)
	after, afterErr := findPlatform(rootDir, newer)
	if err := errors.Join(beforeErr, afterErr); err != nil {
		return PlatformDiff{}, err
	}
	return PlatformDiff{
		Old: PlatformName{before.ID(), before.Version()}, New: PlatformName{after.ID(), after.Version()},
		Differences: platform.Compare(before, after), Diff: platform.Diff(before, after),
	}, nil
}

func findPlatform(rootDir, name string) (*platform.Platform, error) {
	isRelease := name == root.Current || IsReleaseID(name)
	if isRelease && rootDir != "" {
		return root.Open(rootDir).Resolve(name)
	}
	if _, err := os.Stat(name); isRelease && err != nil {
		return nil, &text.Error{
			File:  name,
			Cause: "there is no such directory",
			Cure:  "give --root for a stored release",
			Code:  text.CodeUsage,
		}
	}
	p, err := templates.Load(name)
	return (*platform.Platform)(p), err
}

// StoredRelease is a release in a root's store.
type StoredRelease struct {
	PlatformName
	Time       time.Time      `json:"time"`     // when it was stored
	Accounts   int            `json:"accounts"` // that are on it
	Current    bool           `json:"current"`
	RollingOut bool           `json:"rollingOut"` // an open rollout is bringing it
	Withdrawn  bool           `json:"withdrawn"`
	Error      string         `json:"error,omitempty"` // why it cannot be loaded
	Code       text.ErrorCode `json:"code,omitempty"`
}

// ReleaseList is the releases of a root, oldest first.
type ReleaseList struct {
	Releases []StoredRelease `json:"releases"`
	Others   int             `json:"others"` // accounts that are on none of them
	Error    string          `json:"error,omitempty"`
	Code     text.ErrorCode  `json:"code,omitempty"`
}

// ListReleases loads each stored release, and counts its accounts. With an
// error, the list has what could still be read.
func ListReleases(ctx context.Context, rootDir string) (ReleaseList, error) {
	at := root.Open(rootDir)
	stored, listErr := at.List()
	index, indexErr := at.Index()
	survey, surveyErr := at.Survey(ctx, upgrade.NewCache())
	errs := []error{listErr, indexErr, surveyErr}
	if len(stored)+len(survey) == 0 {
		errs = append(
			errs,
			&text.Error{
				File:  at.Dir,
				Cause: "it holds no account and no release",
				Cure:  "name the directory that holds the accounts",
				Code:  text.CodeNoAccounts,
			},
		)
	}
	accounts := map[string]int{}
	for _, a := range survey {
		accounts[a.On()]++
	}
	list := ReleaseList{Releases: []StoredRelease{}, Others: len(survey)}
	for _, s := range stored {
		r := StoredRelease{
			PlatformName: PlatformName{Release: s.ID},
			Time:         s.Time.UTC().Truncate(time.Second),
			Accounts:     accounts[s.ID],
			Current:      s.ID == index.Current(),
			RollingOut:   index.Rollout != nil && index.Rollout.Release == s.ID,
			Withdrawn:    index.IsWithdrawn(s.ID),
		}
		if p, err := at.Load(s.ID); err != nil {
			r.Error, r.Code, errs = err.Error(), text.CodeOf(err), append(errs, err)
		} else {
			r.Version = p.Version()
		}
		list.Releases, list.Others = append(list.Releases, r), list.Others-r.Accounts
	}
	err := errors.Join(errs...)
	if err != nil {
		list.Error, list.Code = err.Error(), text.CodeOf(err)
	}
	return list, err
}
