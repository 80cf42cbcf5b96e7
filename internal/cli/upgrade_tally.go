package cli

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/planner/settings"
	"github.com/sitedesk/sitedesk-account/internal/planner/specialists"
)

// upgradeTally gathers the closing summary: what changed, and what needs a decision.
type upgradeTally struct {
	wrote                     bool
	parts                     map[string]int // accounts in which each part changed
	conflicts, dropped, stale someAccounts
}

// The parts of an account, in the order of the summary.
var upgradeParts = []string{plan.SchemaFile, "specialists", "routing lines", "settings", "hooks"}

func partOf(name string) string {
	switch base := path.Base(name); {
	case name == plan.SchemaFile:
		return name
	case strings.HasPrefix(name, "specialists/"):
		return "specialists"
	case name == specialists.RoutingFile:
		return "routing lines"
	case base == settings.ContractFile || base == settings.DefaultsFile:
		return "settings"
	case base == "settings.json":
		return "hooks"
	}
	return ""
}

func (t *upgradeTally) add(r plan.Result) {
	if t.parts == nil {
		t.parts = map[string]int{}
	}
	for _, part := range upgradeParts {
		if slices.ContainsFunc(r.Changes, func(c plan.Change) bool { return partOf(c.Path) == part }) {
			t.parts[part]++
		}
	}
	t.wrote = t.wrote || slices.ContainsFunc(r.Changes, func(c plan.Change) bool { return !strings.HasPrefix(c.Path, "../") })
	has := func(kind plan.Kind) bool {
		return slices.ContainsFunc(r.Findings, func(f plan.Finding) bool { return f.Kind == kind })
	}
	t.conflicts.addIf(has(plan.Conflict), r.Account)
	t.dropped.addIf(has(plan.Dropped), r.Account)
	t.stale.addIf(r.Note != "" && r.Outcome != plan.Skipped, r.Account)
}

func (t *upgradeTally) print(rep *report) {
	var changed []string
	for _, part := range upgradeParts {
		if n := t.parts[part]; n > 0 {
			changed = append(changed, fmt.Sprintf("%s in %d", part, n))
		}
	}
	if len(changed) > 0 {
		rep.say("Changes: %s.", strings.Join(changed, ", "))
	}
	t.conflicts.say(rep, "Conflicts", "The operator's text stayed: edit the lines that the log names, or run again with --base, --overwrite or --keep-edits.")
	t.dropped.say(rep, "Dropped specialists", "Keep them, or run again with --prune.")
	t.stale.say(rep, "Templates not refreshed", "Run again with --platform.")
}

// someAccounts counts accounts and remembers the first few.
type someAccounts struct {
	n     int
	first []string
}

func (s *someAccounts) addIf(holds bool, name string) {
	const shown = 3
	if !holds {
		return
	}
	if s.n++; s.n <= shown {
		s.first = append(s.first, text.Printable(name))
	} else if s.n == shown+1 {
		s.first = append(s.first, "...")
	}
}

func (s *someAccounts) say(rep *report, what, cure string) {
	if s.n > 0 {
		rep.say("%s in %s (%s). %s", what, count(s.n, "account"), strings.Join(s.first, ", "), cure)
	}
}
