package view

import (
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/history"
)

// CloseUndo ends the report of an undo. selected says that flags left accounts out.
func (r *Run) CloseUndo(done history.UndoSummary, selected bool, err error) error {
	r.list.Also("undoes", done.Undoes)
	r.list.Also("notUndone", append([]string{}, done.NotUndone...))
	err = r.Close(done.Summary, err)
	run, where := text.Printable(done.Undoes), ""
	if selected {
		where = " in the chosen accounts"
	}
	switch {
	case len(done.NotUndone) > 0 && done.Accounts > 1:
		verb := "was not"
		if r.write.Preview() {
			verb = "would not be"
		}
		r.Say("Run %s %s taken back in %s: %s.", run, verb, text.Count(len(done.NotUndone), "account"),
			text.Printable(strings.Join(done.NotUndone, ", ")))
	case err != nil:
	case done.Changed == 0:
		r.Say("Nothing of run %s is left to take back%s.", run, where)
	case !r.write.Preview():
		r.Say("Run %s is taken back%s, as run %s. The next reconcile brings fences, regions and routing lines back in line.",
			run, where, done.Run)
	}
	return err
}
