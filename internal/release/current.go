package release

import (
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/templates"
)

// Current is the name that Resolve takes for Index.Current.
const Current = "current"

// Resolve loads the release of an id, or the current one.
func (r *Root) Resolve(name string) (*templates.Platform, error) {
	if name != Current {
		return r.Load(name)
	}
	index, err := r.Index()
	if err != nil {
		return nil, err
	}
	if index.Current() == "" {
		return nil, r.noCurrentRelease()
	}
	return r.Load(index.Current())
}

func (r *Root) noCurrentRelease() error {
	return &text.Error{File: r.Dir, Cause: "it has no current release", Cure: "give --platform", Code: text.CodeUnknownRelease}
}

// ForNewAccount returns the release that an account is created on: the named platform, which
// is refused if the root has left it behind, or for nil the current release.
func (r *Root) ForNewAccount(named *templates.Platform) (*templates.Platform, error) {
	if named != nil {
		return named, r.refuseStale(named.ID())
	}
	index, err := r.Index()
	switch {
	case err != nil:
		return nil, err
	case index.Current() == templates.Defaults().ID():
		return templates.Defaults(), nil
	case index.Current() != "":
		return r.Load(index.Current())
	}
	hasPlatform, err := r.storesPlatform()
	switch {
	case err != nil:
		return nil, err
	case hasPlatform || index.IsRejected(templates.Defaults().ID()):
		return nil, r.noCurrentRelease()
	}
	return templates.Defaults(), nil
}

func (r *Root) refuseStale(id string) error {
	index := r.IndexOrEmpty()
	if !index.IsStale(id) || id == index.Current() {
		return nil
	}
	why := "which this root has been upgraded from"
	if index.IsRejected(id) {
		why = whyRejected(index, id)
	}
	return &text.Error{
		File:  r.Dir,
		Cause: "a new account is not made from release " + id + ", " + why,
		Cure:  "leave out --platform and $SITEDESK_PLATFORM to get the current release; only upgrade moves a root back",
		Code:  text.CodeUnexpectedRelease,
	}
}

// storesPlatform reports whether any stored release is other than the built-in templates.
func (r *Root) storesPlatform() (bool, error) {
	stored, err := r.List()
	for _, release := range stored {
		if release.ID == templates.Defaults().ID() {
			continue
		}
		if p, err := r.Load(release.ID); err != nil || !p.IsBuiltIn() {
			return true, nil
		}
	}
	return false, err
}

// LoadRelease returns a release that a root has stored: one by its id, or Current.
func LoadRelease(dir, name string) (*templates.Platform, error) { return Open(dir).Resolve(name) }
