package provision_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/sitedesk/sitedesk-account/provision"
)

func Example() {
	root, _ := os.MkdirTemp("", "accounts")
	defer os.RemoveAll(root)
	ctx := context.Background()

	// Set Options.Program to a sitedesk-account binary to have the guard installed.
	result, err := provision.Account(ctx, filepath.Join(root, "acme"), provision.Profile{Tier: "pro"}, provision.Options{})
	if err != nil {
		log.Print(err)
		return
	}
	fmt.Println(result.Account, result.Outcome, result.Findings[0].Kind)

	summary, err := provision.Upgrade(ctx, root, provision.Options{Prune: true})
	fmt.Println(summary.Unchanged, "unchanged", err)
	// Output:
	// acme changed guard-unregistered
	// 1 unchanged <nil>
}
