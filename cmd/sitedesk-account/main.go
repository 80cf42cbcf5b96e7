// Command sitedesk-account creates the account directories that AI agents work
// in, keeps them in line with a platform's templates, and guards their writes.
package main

import (
	"os"

	"github.com/sitedesk/sitedesk-account/internal/cli"
	"github.com/sitedesk/sitedesk-account/internal/guard/hook"
)

// version is stamped by the linker in a release build.
var version string

func main() {
	// A hook runs before every tool call of an agent, so it skips the command line's set-up.
	if h, ok := hook.Parse(os.Args[1:]); ok {
		os.Exit(h.Run(os.Stdin, os.Stdout, os.Stderr))
	}
	os.Exit(cli.Main(version, os.Args[1:]))
}
