package ops

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/planner/hooks"
	"github.com/sitedesk/sitedesk-account/internal/planner/settings"
	"github.com/sitedesk/sitedesk-account/internal/planner/specialists"
	"github.com/sitedesk/sitedesk-account/provision"
	"github.com/sitedesk/sitedesk-account/reconcile"
)

// Upgraded is what an upgrade or a rollback of a root came to.
type Upgraded struct {
	plan.Summary
	Parts                               map[string]int // accounts in which each of UpgradeParts changed
	Conflicts, Dropped, Stale, Stranded Sample
	Program                             string // how to call this program later
	Wrote                               bool   // there is something to take back
}

// UpgradeParts are the parts of an account, in the order of a summary.
var UpgradeParts = []string{layout.SchemaFile, "specialists", "routing lines", "settings", "hooks"}

// Upgrade is provision.Upgrade with a tally of what changed and what needs a decision.
func Upgrade(ctx context.Context, root string, opts provision.Options) (Upgraded, error) {
	return tally(root, &opts.Options, func() (plan.Summary, error) { return provision.Upgrade(ctx, root, opts) })
}

// Rollback is provision.Rollback with the same tally.
func Rollback(ctx context.Context, root string, opts provision.RollbackOptions) (Upgraded, error) {
	return tally(root, &opts.Options, func() (plan.Summary, error) { return provision.Rollback(ctx, root, opts) })
}

func tally(root string, opts *reconcile.Options, run func() (plan.Summary, error)) (done Upgraded, err error) {
	done.Parts = map[string]int{}
	report := opts.Report
	opts.Report = func(r plan.Result) {
		done.add(r)
		done.Wrote = done.Wrote ||
			!opts.DryRun && !opts.Diff && slices.ContainsFunc(r.Changes, func(c plan.Change) bool { return filepath.IsLocal(c.Path) })
		report(r)
	}
	done.Summary, err = run()
	done.Program = lastingName(root, opts.Program)
	return done, err
}

func (u *Upgraded) add(r plan.Result) {
	for _, part := range UpgradeParts {
		if slices.ContainsFunc(r.Changes, func(c plan.Change) bool { return partOf(c.Path) == part }) {
			u.Parts[part]++
		}
	}
	has := func(kind plan.Kind) bool {
		return slices.ContainsFunc(r.Findings, func(f plan.Finding) bool { return f.Kind == kind })
	}
	u.Conflicts.addIf(has(plan.Conflict), r.Account)
	u.Dropped.addIf(has(plan.Dropped), r.Account)
	u.Stale.addIf(r.NotRefreshed, r.Account)
	u.Stranded.addIf(r.Stranded, r.Account)
}

func partOf(name string) string {
	switch base := path.Base(name); {
	case name == layout.SchemaFile:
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

// lastingName is how to call the program later. Under npx it is on PATH only
// for this run, but its copy in the root stays.
func lastingName(root, program string) string {
	if _, err := os.Stat(hooks.CopyIn(root)); err == nil && strings.Contains(program, "/node_modules/") {
		return hooks.CopyIn(root)
	}
	return "sitedesk-account"
}

// Sample counts accounts and remembers the first few.
type Sample struct {
	Count int      `json:"count"`
	First []string `json:"first"`
}

func (s *Sample) addIf(holds bool, account string) {
	const remembered = 3
	if holds {
		s.Count++
		if s.Count <= remembered {
			s.First = append(s.First, account)
		}
	}
}
