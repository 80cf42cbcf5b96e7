package registry

import (
	"github.com/sitedesk/sitedesk-account/internal/plan"
)

// ForgetRestoredLines removes the saved lines of specialists that are routed
// again, which a run that was cut short may have left. The lines must be reconciled.
func ForgetRestoredLines(d *plan.Draft) error {
	r, err := Read(d)
	for _, name := range r.Live {
		if err == nil && !r.Store.Names.Has(name) {
			err = forgetLines(d, name)
		}
	}
	return err
}
