package view

import (
	"fmt"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/fleet"
	"github.com/sitedesk/sitedesk-account/internal/format/jsonedit"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/plan"
)

// Run prints a writing command account by account: the log, the diff or the
// JSON document, and at the end the summary.
type Run struct {
	Fold     bool              // show each distinct change of the diffs once
	Quiet    bool              // log only changes, findings and failures
	Findings map[plan.Kind]int // so far

	ui         *Console
	command    string
	write      fleet.Write
	list       *List
	fold       Fold
	rolledBack []plan.Result // for the JSON document
}

// NewRun starts the report of a command, named as it is typed.
func (ui *Console) NewRun(command string, write fleet.Write) *Run {
	return &Run{ui: ui, command: command, write: write, Findings: map[plan.Kind]int{}, list: ui.NewList("accounts")}
}

// Account reports one result.
func (r *Run) Account(result plan.Result) {
	for _, f := range result.Findings {
		r.Findings[f.Kind]++
	}
	if r.Fold {
		r.fold.Add(result)
		result.Diff = ""
		if !r.ui.JSON {
			result.Changes = nil // the folded changes stand for their log lines too
		}
	}
	r.ui.LogResult(r.command, result, r.write.Preview(), r.Quiet || r.Fold)
	r.ui.FlushLog()
	r.name(result.Run)
	r.list.Add(result, func() {
		if result.Diff != "" {
			r.ui.PrintDiff(result.Diff)
			r.ui.Flush()
		}
	})
}

// name puts the run's id at the head of the document.
func (r *Run) name(id string) {
	if r.ui.JSON && !r.list.open {
		r.list.head = `"run":` + jsonedit.Marshal(id) + ","
	}
}

// Close ends the report with the summary and the run's own error. It returns
// the command's error.
func (r *Run) Close(s plan.Summary, err error) error { return r.closeWith(s, s, err) }

// closeWith is Close for a command whose JSON summary has more than the counts.
func (r *Run) closeWith(s plan.Summary, document any, err error) error {
	r.name(s.Run)
	var folded []FoldedChange
	if r.Fold {
		folded = r.fold.Changes()
		r.list.Also("folded", folded)
	}
	r.list.Close(document, err, func() {
		r.ui.printFolded(folded)
		if s.Accounts > 0 && (!r.Quiet || s.Unchanged < s.Accounts) {
			r.Say("%s", r.summary(s))
		}
	})
	if err == nil && s.Failed > 0 {
		err = fmt.Errorf("%d of %s failed; the log above gives each cause", s.Failed, text.Count(s.Accounts, "account"))
	}
	return err
}

// CloseOne is Close for a run on one account, whose failure is in the log already.
func (r *Run) CloseOne(result plan.Result, err error) error {
	summary := plan.Summary{Run: result.Run}
	plan.Count(&summary, result.Outcome)
	if result.Err != nil {
		err = nil
	}
	return r.Close(summary, err)
}

// CloseWithUndo is Close, and after a run that changed a root's accounts, the command that takes it back.
func (r *Run) CloseWithUndo(w fleet.Walk, s plan.Summary, err error) error {
	err = r.Close(s, err)
	if w.All && s.Changed > 0 && !r.write.Preview() {
		r.Say("To take this run back: %s", undoCall(Program, w.Paths[0], s.Run))
	}
	return err
}

// Say prints a sentence of the result, but not into a diff or a JSON document.
func (r *Run) Say(format string, args ...any) {
	if r.ui.JSON || (r.write.Diff && !r.Fold) {
		r.ui.Hint(format, args...)
		r.ui.FlushLog()
		return
	}
	r.ui.Printf(format+"\n", args...)
}

// sayBesideDiff is Say for a sentence that goes to the log even when the diff is folded.
func (r *Run) sayBesideDiff(format string, args ...any) {
	if r.write.Diff {
		r.ui.Hint(format, args...)
		return
	}
	r.Say(format, args...)
}

func (r *Run) summary(s plan.Summary) string {
	changed := "changed"
	if r.write.Preview() {
		changed = "would change"
	}
	line := fmt.Sprintf("%s: %d %s, %d unchanged, %d skipped, %d failed",
		text.Count(s.Accounts, "account"), s.Changed, changed, s.Unchanged, s.Skipped, s.Failed)
	if found := kindCounts(r.Findings); found != "" {
		line += "; findings: " + found
	}
	return line
}

func kindCounts(findings map[plan.Kind]int) string {
	var parts []string
	for _, kind := range plan.Kinds() {
		if n := findings[kind]; n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, kind))
		}
	}
	return strings.Join(parts, ", ")
}
