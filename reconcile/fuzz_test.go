package reconcile_test

import (
	"testing"

	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/plan/plantest"
	"github.com/sitedesk/sitedesk-account/internal/release"
	"github.com/sitedesk/sitedesk-account/internal/specialist"
	"github.com/sitedesk/sitedesk-account/reconcile"
	"github.com/sitedesk/sitedesk-account/templates"
)

// Whatever an account holds, one run does all that runs can do.
func FuzzSecondRunChangesNothing(f *testing.F) {
	from, err := templates.Load("../e2e/testdata/platform")
	if err != nil {
		f.Fatal(err)
	}
	f.Add("```allowed-top-level\na\n```\n", `{"enabledPlugins":["billing","gone"],"buckets":[{"name":"b","purpose":"x"}]}`, "- **specialists:off**: x\n  y\n")
	f.Add("<!-- sitedesk:owned-dirs:start -->\r\n| `x/` | gone | y |\r\n<!-- sitedesk:owned-dirs:end -->", `{"enabledPlugins":["gone"]}`, "# A")
	f.Add("\x0e\x1d\x11\x18\x1c\x19\x1a\x10\x1d\x11\x1b", "{}", "\x16\x0e\x13\x16\x0f")
	f.Add("", "{", "```\n")
	planner := reconcile.New(from, reconcile.NewRows, release.NewCache())
	f.Fuzz(func(t *testing.T, schema, profile, routing string) {
		files := plantest.Files{
			layout.SchemaFile: plantest.Expand(schema, plantest.SchemaPieces...), layout.AccountFile: profile,
			specialist.RoutingFile: plantest.Expand(routing, plantest.RoutingPieces...),
			specialist.StoreFile:   `{"disabled":["off.md"]}`, specialist.PathIn(specialist.LiveDir, "on"): "Does it.\n",
		}
		reconcile := func(d *plan.Draft) { planner.Plan(d, release.Result{}, func(*plan.Draft) {}) }
		first := files.Run(reconcile)
		second := files.Run(reconcile)
		for _, s := range second.Steps {
			t.Fatalf("a second run changes %s from %+v to %+v", s.Path, s.Before, s.After)
		}
		if len(first.Errors) == 0 && (len(second.Errors) > 0 || !first.Fenced) {
			t.Fatalf("a run that succeeded left %q: %v", files, second.Errors)
		}
	})
}
