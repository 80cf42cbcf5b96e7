package provision

import (
	"errors"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
)

// refuseRoot keeps a mistyped path from turning the directory of all accounts into one,
// whose schema would then govern every agent below it.
func refuseRoot(d *plan.Draft) error {
	if d.IsAccount() {
		return nil
	}
	entries, err := d.List(".")
	for _, e := range entries {
		if e.Name[0] == '.' {
			continue
		}
		has := func(name string) bool {
			_, exists, err := d.Type(e.Name + "/" + name)
			return exists && err == nil
		}
		if layout.IsAccount(has) {
			return &text.Error{
				File: d.Dir(), Cause: "it is a root: it holds the account " + text.Printable(e.Name),
				Cure: "name a directory inside it, or use upgrade for all its accounts", Code: text.CodeUsage,
			}
		}
	}
	return err
}

func planFolders(d *plan.Draft) error {
	return errors.Join(d.Mkdir(layout.SecretsDir, plan.PrivateDirMode, "layout"), planGit(d))
}
