package reconcile_test

import (
	"context"
	"fmt"
	"log"

	"github.com/sitedesk/sitedesk-account/reconcile"
	"github.com/sitedesk/sitedesk-account/templates"
)

func ExampleRoot() {
	platform, err := templates.Load("../e2e/testdata/platform")
	if err != nil {
		log.Fatal(err)
	}
	opts := reconcile.Options{Platform: platform}
	opts.DryRun = true
	opts.Report = func(r reconcile.Result) {
		fmt.Println(r.Account, r.Changes[0].Path, r.Changes[0].Why)
	}
	summary, err := reconcile.Root(context.Background(), "../e2e/testdata/accounts", opts)
	fmt.Println(summary.Changed, "would change,", summary.Failed, "failed", err)
	// Output:
	// 1a2b3c4d-no-fence SCHEMA.md [deny-fence regions]
	// 5e6f7a8b-stale-line SCHEMA.md [deny-fence regions]
	// 9c0d1e2f-broken-store SCHEMA.md [deny-fence regions]
	// 3 would change, 0 failed <nil>
}
