package reconcile_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sitedesk/sitedesk-account/internal/fleet"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/reconcile"
)

// A pass reuses memory and verdicts between accounts. Neither may show.
func TestEachAccountOfAPassIsJudgedByItself(t *testing.T) {
	root := t.TempDir()
	write := func(i int, name, data string) {
		path := filepath.Join(root, fmt.Sprintf("a%02d", i), name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(data), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	pass := func(opts reconcile.Options) (results []reconcile.Result) {
		opts.Jobs, opts.Report = 1, func(r reconcile.Result) { results = append(results, r) }
		if summary, err := reconcile.Root(t.Context(), root, opts); err != nil || summary.Accounts != 12 {
			t.Fatal(summary, err)
		}
		return results
	}
	for i := range 12 {
		write(i, "SCHEMA.md", fmt.Sprintf("Note %d\n\n```allowed-top-level\nSCHEMA.md\naccount.json\nagents\n.claude\n```\n", i))
		write(i, "account.json", "{}")
		write(i, "agents-disabled.json", fmt.Sprintf(`{"disabled":["off%d.md"]}`, i))
		write(i, fmt.Sprint("stray", i), "")
	}
	pass(reconcile.Options{})
	converged, err := os.ReadFile(filepath.Join(root, "a00/SCHEMA.md"))
	if err != nil {
		t.Fatal(err)
	}
	write(5, "account.json", `{"buckets":[{"name":"bids"}]}`)
	write(6, "SCHEMA.md", strings.Replace(string(converged), "\nsecrets\t", "\nsecretz\t", 1))
	write(7, "SCHEMA.md", string(converged)+"<!-- sitedesk:buckets:end -->\n")
	write(8, "account.json", "{")
	want := map[int]plan.Outcome{5: plan.Changed, 6: plan.Changed, 7: plan.Failed, 8: plan.Failed}

	for i, r := range pass(reconcile.Options{Write: fleet.Write{Diff: true}}) {
		outcome, odd := want[i]
		if !odd {
			outcome = plan.Unchanged
		}
		stray := slices.IndexFunc(r.Findings, func(f plan.Finding) bool { return f.Path == fmt.Sprint("stray", i) })
		if r.Outcome != outcome || stray < 0 || r.Routing.Withheld[0] != fmt.Sprint("off", i) || strings.Contains(r.Diff, "mode") {
			t.Errorf("account %d: want %s, got %+v, withheld %q", i, outcome, r, r.Routing.Withheld)
		}
	}
}
