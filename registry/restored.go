package registry

import (
	"github.com/sitedesk/sitedesk-account/internal/plan"
)

// ForgetRestoredLines removes the saved lines of specialists that are routed
// again, which a run that was cut short may have left. The lines must be reconciled.
func ForgetRestoredLines(d *plan.Draft) error {
	r, err := Read(d)
	if err != nil {
		return err
	}
	file, _, err := readRouting(d, "")
	if err != nil {
		return err
	}
	linesOf := indexLines(file)
	for _, name := range r.Live {
		// One that its tier takes away has no line, but is still live if its file could not be removed.
		if len(linesOf[name]) == 0 || r.Store.Names.Has(name) {
			continue
		}
		if err := forgetLines(d, name); err != nil {
			return err
		}
	}
	return nil
}
