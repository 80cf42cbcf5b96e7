package registry_test

import (
	"context"
	"fmt"
	"log"

	"github.com/sitedesk/sitedesk-account/internal/fleet"
	"github.com/sitedesk/sitedesk-account/registry"
)

const sample = "../e2e/testdata/accounts/5e6f7a8b-stale-line"

func ExampleDisable() {
	s, err := registry.Disable(context.Background(), sample, "bookkeeper", registry.Options{Write: fleet.ReadOnly})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(s.Slug, s.Disabled, s.RoutingErr, s.Result.Routing.Withheld)
	// Output: bookkeeper true <nil> [bookkeeper copywriter]
}
