// Package templates supplies what accounts are made from: a platform directory,
// or the defaults that are built into the program.
package templates

import (
	"embed"
	"io/fs"
	"sync"

	"github.com/sitedesk/sitedesk-account/internal/platform"
)

//go:embed defaults
var embedded embed.FS

// Platform is a validated set of templates and plugins, from Load or Defaults.
// It is read once, and is safe for concurrent use.
type Platform platform.Platform

// Defaults returns the built-in platform: a schema, an admin file, a few
// specialists and a starter set of settings.
func Defaults() *Platform { return defaults() }

var defaults = sync.OnceValue(func() *Platform {
	files, _ := fs.Sub(embedded, "defaults") // it fails only for a malformed name
	p, err := platform.BuiltIn(files)
	if err != nil {
		panic(err)
	}
	return (*Platform)(p)
})

// Load reads and validates a platform directory. The error has a line for each
// fault. A part that the directory lacks comes from Defaults, except specialists
// and plugins.
func Load(dir string) (*Platform, error) {
	p, err := platform.Load(dir, (*platform.Platform)(Defaults()))
	return (*Platform)(p), err
}
