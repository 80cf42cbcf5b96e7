// Command sitedesk-account creates the account directories that AI agents work
// in, keeps them in line with a platform's templates, and guards their writes.
package main

import (
	"os"

	"github.com/sitedesk/sitedesk-account/internal/cli"
)

// version is stamped by the linker in a release build.
var version string

func main() {
	os.Exit(cli.Main(version, os.Args[1:]))
}
