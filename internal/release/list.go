package release

import (
	"context"
	"errors"
	"time"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
)

// PlatformName tells a platform from others.
type PlatformName struct {
	Release string `json:"release"`
	Version string `json:"version,omitempty"`
}

// ListedRelease is a release in a root's store.
type ListedRelease struct {
	PlatformName
	Time       time.Time      `json:"time"`     // when it was stored
	Accounts   int            `json:"accounts"` // that are on it
	Current    bool           `json:"current"`
	RollingOut bool           `json:"rollingOut"` // an open rollout is bringing it
	Withdrawn  bool           `json:"withdrawn"`
	Failed     bool           `json:"failed"`          // its verification failed, and has not passed since
	Error      string         `json:"error,omitempty"` // why it cannot be loaded
	Code       text.ErrorCode `json:"code,omitempty"`
}

// Listing is the releases of a root, oldest first.
type Listing struct {
	Releases []ListedRelease `json:"releases"`
	Others   int             `json:"others"` // accounts that are on none of them
	Error    string          `json:"error,omitempty"`
	Code     text.ErrorCode  `json:"code,omitempty"`
}

// List loads each stored release, and counts its accounts. With an
// error, the list has what could still be read.
func List(ctx context.Context, rootDir string) (Listing, error) {
	at := Open(rootDir)
	stored, listErr := at.List()
	index, indexErr := at.Index()
	survey, surveyErr := at.Survey(ctx, NewCache())
	errs := []error{listErr, indexErr, surveyErr}
	if len(stored)+len(survey) == 0 {
		errs = append(errs, &text.Error{
			File:  at.Dir,
			Cause: "it holds no account and no release",
			Cure:  "name the directory that holds the accounts",
			Code:  text.CodeNoAccounts,
		})
	}
	accounts := map[string]int{}
	for _, a := range survey {
		accounts[a.On()]++
	}
	list := Listing{Releases: []ListedRelease{}, Others: len(survey)}
	var plugins PluginChecks
	for _, s := range stored {
		r := ListedRelease{
			PlatformName: PlatformName{Release: s.ID},
			Time:         s.Time.UTC().Truncate(time.Second),
			Accounts:     accounts[s.ID],
			Current:      s.ID == index.Current(),
			RollingOut:   index.IsRollingOut(s.ID),
			Withdrawn:    index.IsWithdrawn(s.ID),
			Failed:       index.HasFailed(s.ID),
		}
		if p, err := plugins.Load(at, s.ID); err != nil {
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
