package registry

import (
	"maps"
	"slices"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/specialist"
)

// knownNames lists the specialists that an account has in any state: with a file in
// some folder, a name in the store, or a routing line.
func knownNames(d *plan.Draft) ([]string, error) {
	r, err := Read(d)
	if err != nil {
		return nil, err
	}
	disabledFiles, err := specialist.DisabledFiles(d)
	names := slices.Concat([]string(r.Live), r.Store.Names, slices.Collect(maps.Keys(disabledFiles)))
	if file, _, err := readRouting(d, ""); err == nil {
		names = append(names, routedNames(file)...)
	}
	return names, err
}

// CheckAccount refuses a directory that is no account, unless it has the specialists of one.
func CheckAccount(d *plan.Draft) error {
	if d.IsAccount() || Present(d) {
		return nil
	}
	return &text.Error{
		File:  d.Dir(),
		Cause: "it is not an account and has no specialists",
		Cure:  "use --all for a root of accounts",
		Code:  text.CodeUnknownAccount,
	}
}
