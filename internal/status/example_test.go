package status_test

import (
	"context"
	"fmt"
	"log"

	"github.com/sitedesk/sitedesk-account/internal/status"
)

func ExampleOne() {
	report, err := status.One(context.Background(), "../../e2e/testdata/accounts/5e6f7a8b-stale-line", status.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, s := range report.Specialists {
		fmt.Printf("%s: %s\n", s.Name, s.Status)
	}
	// Output:
	// bookkeeper: ok
	// copywriter: disabled (operator)
	// surveyor: missing file
}
