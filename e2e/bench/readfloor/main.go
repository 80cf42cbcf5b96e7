//go:build linux

// Command readfloor is the least that a pass over a root can do.
//
//	readfloor ROOT
package main

import (
	"os"

	"github.com/sitedesk/sitedesk-account/e2e/bench/floor"
)

func main() {
	floor.Open(os.Args[1]).Each(func(a floor.Account) { a.ReadForPass(nil) })
}
