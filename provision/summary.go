package provision

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/harness"
	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/settings"
	"github.com/sitedesk/sitedesk-account/internal/specialist"
)

// Upgraded is what an upgrade or a rollback of a root came to.
type Upgraded struct {
	plan.Summary
	Parts                               map[string]int // accounts in which each of UpgradeParts changed
	Conflicts, Dropped, Stale, Stranded plan.Sample
	MadePrivate, NeedRun, TakenBack     plan.Sample // of the defaults
	Program                             string      // how to call this program later
	Wrote                               bool        // there is something to take back
	RolledBack                          *Upgraded   // the second half of an upgrade with RollbackOnFailure
}

// UpgradeParts are the parts of an account, in the order of a summary.
var UpgradeParts = []string{layout.SchemaFile, "specialists", "routing lines", "settings", "hooks"}

// UpgradeAndTally is Upgrade with a tally of what changed and what needs a decision.
func UpgradeAndTally(ctx context.Context, root string, opts Options) (done Upgraded, err error) {
	var back Upgraded
	opts.Report = done.tally(opts.Report, opts.Preview())
	opts.ReportRollback = back.tally(opts.ReportRollback, false)
	done.Summary, err = Upgrade(ctx, root, opts)
	done.Program = lastingName(root, opts.Program)
	if done.Rollback != nil {
		back.Summary, back.Program = *done.Rollback, done.Program
		done.RolledBack = &back
	}
	return done, err
}

// RollbackAndTally is Rollback with the same tally.
func RollbackAndTally(ctx context.Context, root string, opts RollbackOptions) (done Upgraded, err error) {
	opts.Report = done.tally(opts.Report, opts.Preview())
	done.Summary, err = Rollback(ctx, root, opts)
	done.Program = lastingName(root, opts.Program)
	return done, err
}

// tally returns a report that counts each result, and then passes it on.
func (u *Upgraded) tally(report func(plan.Result), preview bool) func(plan.Result) {
	u.Parts = map[string]int{}
	inAccount := func(c plan.Change) bool { return filepath.IsLocal(c.Path) }
	return func(r plan.Result) {
		u.add(r)
		u.Wrote = u.Wrote || !preview && slices.ContainsFunc(r.Changes, inAccount)
		if report != nil {
			report(r)
		}
	}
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
	u.Conflicts.AddIf(has(plan.Conflict), r.Account)
	u.Dropped.AddIf(has(plan.Dropped), r.Account)
	u.MadePrivate.AddIf(wasMadePrivate(r), r.Account)
	u.NeedRun.AddIf(r.Defaults == plan.DefaultsNeedRun, r.Account)
	u.TakenBack.AddIf(r.Defaults == plan.DefaultsTakenBack, r.Account)
	u.Stale.AddIf(r.NotRefreshed, r.Account)
	u.Stranded.AddIf(r.Stranded, r.Account)
}

func partOf(name string) string {
	switch base := path.Base(name); {
	case name == layout.SchemaFile:
		return name
	case strings.HasPrefix(name, "specialists/"):
		return "specialists"
	case name == specialist.RoutingFile:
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
	if _, err := os.Stat(harness.CopyIn(root)); err == nil && strings.Contains(program, "/node_modules/") {
		return harness.CopyIn(root)
	}
	return "sitedesk-account"
}
