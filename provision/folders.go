package provision

import (
	"errors"

	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
)

func planFolders(d *plan.Draft) error {
	return errors.Join(d.Mkdir(layout.SecretsDir, plan.PrivateDirMode, "layout"), planGit(d))
}
