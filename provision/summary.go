package provision

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/harness"
	"github.com/sitedesk/sitedesk-account/internal/harness/hookfile"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/release"
	"github.com/sitedesk/sitedesk-account/internal/specialist"
	"github.com/sitedesk/sitedesk-account/registry"
	"github.com/sitedesk/sitedesk-account/templates"
)

// Upgraded is what an upgrade or a rollback of a root came to.
type Upgraded struct {
	plan.Summary
	Parts                           map[string]int // accounts in which each of UpgradeParts changed
	Conflicts, Stale, Stranded      plan.Sample
	Dropped                         map[string]*plan.Sample // accounts that keep a dropped file, by its kind
	MadePrivate, NeedRun, TakenBack plan.Sample             // of the defaults
	Program                         string                  // how to call this program later
	Wrote                           bool                    // there is something to take back
	RolledBack                      *Upgraded               // the second half of an upgrade with RollbackOnFailure
}

// The parts of an account that are no kind of file.
const (
	partRouting = "routing lines"
	partHooks   = "hooks"
)

// UpgradeParts lists the parts of an account, in the order of a summary.
func UpgradeParts() []string {
	parts := templates.KindNames()
	parts = slices.Insert(parts, slices.Index(parts, kindName(specialist.RoutingFile)), partRouting)
	return append(parts, partHooks)
}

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
	u.Parts, u.Dropped = map[string]int{}, map[string]*plan.Sample{}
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
	changed, dropped := map[string]bool{}, map[string]bool{}
	for _, c := range r.Changes {
		for _, why := range c.Why {
			changed[partOf(c.Path, why)] = true
		}
	}
	for part := range changed {
		u.Parts[part]++
	}
	for _, f := range r.Findings {
		if f.Kind == plan.Dropped {
			dropped[kindName(f.Path)] = true
		}
	}
	for name := range dropped {
		u.Dropped[name] = cmp.Or(u.Dropped[name], new(plan.Sample))
		u.Dropped[name].AddIf(true, r.Account)
	}
	has := func(kind plan.Kind) bool {
		return slices.ContainsFunc(r.Findings, func(f plan.Finding) bool { return f.Kind == kind })
	}
	u.Conflicts.AddIf(has(plan.Conflict), r.Account)
	u.MadePrivate.AddIf(wasMadePrivate(r), r.Account)
	u.NeedRun.AddIf(r.Defaults == plan.DefaultsNeedRun, r.Account)
	u.TakenBack.AddIf(r.Defaults == plan.DefaultsTakenBack, r.Account)
	u.Stale.AddIf(r.NotRefreshed, r.Account)
	u.Stranded.AddIf(r.Stranded, r.Account)
}

// partOf names what a change is to, by its path and one of its reasons. It is "" for anything else.
func partOf(path, why string) string {
	switch {
	case path == specialist.RoutingFile && why == registry.WhyRouting:
		return partRouting
	case kindName(path) != "":
		return kindName(path)
	case filepath.IsLocal(path) && why == hookfile.Why:
		return partHooks
	}
	return ""
}

// kindName is the name of the kind of a file, or "" if it has no template.
func kindName(path string) string {
	if kind := templates.KindOf(release.KeyOf(path)); kind != nil {
		return kind.Name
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
