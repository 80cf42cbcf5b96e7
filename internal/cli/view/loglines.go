package view

import (
	"fmt"
	"path"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/plan"
)

// LogResult logs all that a run did to one account and noticed there.
func (ui *Console) LogResult(command string, r plan.Result, preview, quiet bool) {
	// A person at a terminal wants no lines for an account in which nothing happened.
	if r.Outcome == plan.Unchanged && ui.Err.Terminal && r.Note == "" {
		quiet = true
	}
	if quiet && r.Outcome == plan.Unchanged && len(r.Findings) == 0 {
		return
	}
	tag := "  [" + strings.ReplaceAll(command, " ", "-") + "]"
	if quiet && r.Created {
		r.Changes = []plan.Change{{Path: ".", Op: plan.Create, Why: []string{"account"}}}
	}
	ui.LogChanges(tag, r, preview)
	if r.Routing != nil && !quiet {
		ui.logRouting(r)
	}
	ui.LogFindings(r.Account, r.Findings)
	if r.Note != "" {
		ui.Log(tag, "outcome", string(r.Outcome), "account", r.Account, "note", r.Note)
	}
	for cause := range strings.Lines(r.Error) {
		ui.Log(tag, "outcome", string(r.Outcome), "account", r.Account, "reason", strings.TrimSuffix(cause, "\n"))
	}
}

// LogChanges logs a line for each change.
func (ui *Console) LogChanges(tag string, r plan.Result, preview bool) {
	parents := map[string]bool{}
	for _, c := range r.Changes {
		parents[path.Dir(c.Path)] = true
	}
	for _, c := range r.Changes {
		// A directory goes without saying when something is made inside it.
		if c.Op == plan.Mkdir && parents[c.Path] {
			continue
		}
		line := []any{"op", string(c.Op), "account", r.Account, "path", c.Path}
		if c.From != "" {
			line = append(line, "from", c.From)
		}
		line = append(line, "why", strings.Join(c.Why, ","))
		if preview {
			line = append(line, "dry-run", true)
		}
		ui.Log(tag, line...)
	}
}

// loggedFindings is how many findings of one kind an account gets lines for. An
// agent can make any number of strays, which must neither flood the log nor hide other kinds.
const loggedFindings = 20

// LogFindings logs a line for each finding, and for those over the cap a count.
func (ui *Console) LogFindings(account string, findings []plan.Finding) {
	counts := map[plan.Kind]int{}
	var capped []plan.Kind
	for _, f := range findings {
		counts[f.Kind]++
		if counts[f.Kind] > loggedFindings {
			if counts[f.Kind] == loggedFindings+1 {
				capped = append(capped, f.Kind)
			}
			continue
		}
		line := []any{"op", string(f.Kind), "account", account, "path", f.Path}
		if f.Line > 0 {
			line = append(line, "line", f.Line)
		}
		ui.Log("  [finding]", append(line, "message", f.Message)...)
	}
	for _, kind := range capped {
		more := counts[kind] - loggedFindings
		message := fmt.Sprintf("%d more of this kind; --json lists them all", more)
		ui.Log("  [finding]", "op", string(kind), "account", account, "more", more, "message", message)
	}
}

// logRouting writes the two lines that the platform's log readers match byte for byte.
func (ui *Console) logRouting(r plan.Result) {
	withheld := strings.Join(r.Routing.Withheld, ",")
	if r.Routing.StoreUnreadable {
		withheld = "store-unreadable"
	} else if withheld == "" {
		withheld = "none"
	}
	ui.Log("  [admin-bootstrap] AGENTS.md",
		"specialists", r.Routing.Specialists, "appended", r.Routing.Appended, "existing", r.Routing.Existing)
	ui.Log("  [agents-md]", "op", "specialist-lines", "account", shortName(r.Account), "kept", r.Routing.Kept, "withheld", withheld)
}

// shortName is the first eight characters of an account's name.
func shortName(account string) string {
	n := 0
	for i := range account {
		n++
		if n > 8 {
			return account[:i]
		}
	}
	return account
}
