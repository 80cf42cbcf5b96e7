package provision

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/state"
)

// mend gives a damaged account its missing files back, as this tool last wrote
// them. Templates alone would lose its role, its settings and what was disabled.
func mend(d *plan.Draft) error {
	if d.CheckDamage() == nil {
		return nil
	}
	names, err := state.History(d)
	last := map[string]*plan.File{} // nil for what a run removed
	for _, name := range names {
		record, err := state.ReadRecord(d, name)
		if err != nil {
			d.Note("a run's files were not restored: " + err.Error())
			continue
		}
		for _, s := range record.Steps {
			if s.Op != plan.Mkdir && s.Op != plan.Rmdir && s.Op != plan.Chmod && !layout.IsState(s.Path) {
				last[s.From], last[s.Path] = nil, s.After
			}
		}
	}
	for _, path := range slices.Sorted(maps.Keys(last)) {
		if file := last[path]; file != nil && restorable(path) {
			if _, exists, _ := d.Type(path); !exists {
				err = errors.Join(err, d.Write(plan.Put{Path: path, Data: file.Data, Mode: file.Mode, Why: "mend"}))
			}
		}
	}
	if last[layout.AccountFile] == nil {
		d.Note("it was damaged, and no kept run has its account.json: " +
			"check its role, tier, plugins, settings and disabled specialists")
	} else {
		d.Note("it was damaged, and its files are back as this tool last wrote them; " +
			"what was edited by hand after that is not")
	}
	return err
}

// restorable leaves out the repository, which planGit makes whole or not at all.
func restorable(path string) bool { return !strings.HasPrefix(path, layout.GitDir+"/") }
