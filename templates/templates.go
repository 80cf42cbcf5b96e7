// Package templates supplies what accounts are made from: a platform directory,
// or the defaults that are built into the program.
package templates

import (
	"cmp"
	"embed"
	"io/fs"
	"sync"
)

//go:embed defaults
var embedded embed.FS

// Defaults returns the built-in platform: a schema, an admin file, a few
// specialists and a starter set of settings.
func Defaults() *Platform { return defaults() }

var defaults = sync.OnceValue(func() *Platform {
	files, _ := fs.Sub(embedded, "defaults") // it fails only for a malformed name
	p, err := loadBuiltIn(files)
	if err != nil {
		panic(err)
	}
	return p
})

// OrDefaults returns the platform, or for nil the built-in one.
func OrDefaults(p *Platform) *Platform {
	return cmp.Or(p, Defaults())
}
