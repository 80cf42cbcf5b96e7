package cli

import (
	"fmt"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/jsonedit"
	"github.com/sitedesk/sitedesk-account/internal/plan"
)

// report prints a run account by account, so that its size does not matter:
// the log, the diff or the JSON document, and at the end the summary.
type report struct {
	ui       *console
	command  string
	flags    *writeFlags
	quiet    bool // log only changes, findings and failures
	findings map[plan.Kind]int
	list     jsonList
}

func (ui *console) newReport(command string, flags *writeFlags) *report {
	return &report{ui: ui, command: command, flags: flags, findings: map[plan.Kind]int{}, list: jsonList{ui: ui}}
}

// account reports one result.
func (r *report) account(result plan.Result) {
	for _, f := range result.Findings {
		r.findings[f.Kind]++
	}
	r.ui.logResult(r.command, result, r.flags.preview(), r.quiet)
	r.ui.flushLog()
	switch {
	case r.flags.json:
		r.list.add(runHead(result.Run), result)
	case result.Diff != "":
		r.ui.printDiff(result.Diff)
		r.ui.flush()
	}
}

func runHead(run string) string { return `"run":` + jsonedit.Marshal(run) + "," }

// close ends the report with the summary and the run's own error, and returns
// what the command should.
func (r *report) close(summary plan.Summary, err error) error {
	uneventful := summary.Unchanged == summary.Accounts
	switch {
	case r.flags.json:
		r.list.close(runHead(summary.Run), summary, err)
	case summary.Accounts > 0 && (!r.quiet || !uneventful):
		r.say("%s", r.summary(summary))
	}
	if err == nil && summary.Failed > 0 {
		err = fmt.Errorf("%d of %s failed; the log above gives each cause", summary.Failed, count(summary.Accounts, "account"))
	}
	return err
}

// closeOne is close for a run on one account, whose failure is in the log already.
func (r *report) closeOne(result plan.Result, err error) error {
	summary := plan.Summary{Run: result.Run}
	if plan.Count(&summary, result.Outcome); result.Err != nil {
		err = nil
	}
	return r.close(summary, err)
}

// say prints a sentence of the result, but not into a diff or a JSON document.
func (r *report) say(format string, args ...any) {
	if r.flags.json || r.flags.diff {
		r.ui.hint(format, args...)
		r.ui.flushLog()
		return
	}
	r.ui.printf(format+"\n", args...)
}

func (r *report) summary(s plan.Summary) string {
	changed := "changed"
	if r.flags.preview() {
		changed = "would change"
	}
	line := fmt.Sprintf("%s: %d %s, %d unchanged, %d skipped, %d failed", count(s.Accounts, "account"), s.Changed, changed, s.Unchanged, s.Skipped, s.Failed)
	if found := kindCounts(r.findings); found != "" {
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

// jsonList streams a document with a list of accounts and a summary.
type jsonList struct {
	ui   *console
	open bool
}

// add prints an element. head is the members before the list, each with its comma.
func (l *jsonList) add(head string, element any) {
	if l.open {
		l.ui.printf(",")
	}
	l.start(head)
	l.ui.printf("\n%s", jsonedit.Marshal(element))
}

func (l *jsonList) start(head string) {
	if !l.open {
		l.open, l.ui.wroteJSON = true, true
		l.ui.printf(`{%s"accounts":[`, head)
	}
}

func (l *jsonList) close(head string, summary any, err error) {
	l.start(head)
	l.ui.printf("\n"+`],"summary":%s`, jsonedit.Marshal(summary))
	if err != nil {
		l.ui.printf(`,"error":%s`, jsonedit.Marshal(err.Error()))
	}
	l.ui.printf("}\n")
}
